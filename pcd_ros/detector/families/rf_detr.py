"""Roboflow's RF-DETR as its `export()` writes it: boxes in `dets`, logits in `labels`, and perhaps masks.

MMDeploy uses the same two names, but its `labels` hold one class id for each box.
"""

import numpy as np

from pcd_ros.detector.families.coco import COCO_91
from pcd_ros.detector.pixels import IMAGENET_MEAN, IMAGENET_STD, Preprocessing, Size
from pcd_ros.detector.signature import (
    Candidates,
    ModelFile,
    Patch,
    Signature,
    Tensors,
    corners,
    require_labels,
    sigmoid,
)
from pcd_ros.errors import InputError

DESCRIPTION = "rfdetr_inference"  # the metadata of newer exports


def recognise(model: ModelFile, labels: tuple[str, ...]) -> Signature | None:
    if len(model.inputs) != 1 or not model.outputs.keys() >= {"dets", "labels"}:
        return None
    if len(model.outputs["labels"].shape) != 3:
        return None
    ((image, port),), described = model.inputs.items(), model.description(DESCRIPTION)
    if "keypoints" in model.outputs or not port.image_size:
        raise InputError("it is an RF-DETR for keypoints or of no fixed size, which is not supported")
    names = {} if labels else described.get("class_id_to_name", {})
    labels = labels or tuple(names.get(str(index), "-") for index in range(max(map(int, names), default=-1) + 1))
    labels = labels or COCO_91
    masks = next((name for name in model.outputs if name not in ("dets", "labels")), None)  # older exports number it

    def decode(outputs: Tensors, size: Size) -> Candidates:
        logits = outputs["labels"][0, :, : len(labels) if names else None]  # the head may end in ids without a name
        require_labels(logits.shape[1], labels)
        box, scores = corners(outputs["dets"][0].astype(float)) * (size * 2), sigmoid(logits)
        if masks is None:
            return Candidates(box, scores)
        values, whole = outputs[masks][0], np.array([0, 0, *size])
        return Candidates(box, scores, mask=lambda row: Patch(values[row].astype(np.float32), whole))

    mean = tuple(255 * value for value in described.get("means", ())) or IMAGENET_MEAN
    std = tuple(255 * value for value in described.get("stds", ())) or IMAGENET_STD
    antialias = described.get("resize_antialias", True)  # as the releases that wrote no metadata did
    expected = Preprocessing(port.image_size, port.dtype, mean=mean, std=std, antialias=antialias)
    return Signature("RF-DETR", image, expected, labels, decode)
