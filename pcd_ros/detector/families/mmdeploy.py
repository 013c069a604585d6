"""MMDetection models through MMDeploy: `dets`, `labels` and perhaps `masks`.

Their preprocessing differs from model to model. MMDeploy's --dump-info writes it to pipeline.json.
"""

from typing import Any

import cv2
import numpy as np

from pcd_ros.detector.families.coco import COCO_80
from pcd_ros.detector.pixels import Fit, Preprocessing, Size
from pcd_ros.detector.signature import Candidates, ModelFile, Patch, Port, Signature, Tensors, scores_by_label
from pcd_ros.errors import InputError

PIPELINE = "pipeline.json"
EXAMPLE = (
    '{"pipeline": {"tasks": [{"transforms": [{"type": "Resize", "size": [1333, 800], "keep_ratio": true}, '
    '{"type": "Normalize", "mean": [123.675, 116.28, 103.53], "std": [58.395, 57.12, 57.375], "to_rgb": true}]}]}}'
)
KNOWN_STEPS = {"Resize", "LetterResize", "Pad", "Normalize"}
IDLE_STEPS = {"LoadImageFromFile", "LoadImageFromNDArray", "DefaultFormatBundle", "ImageToTensor", "Collect"}
MASK_THRESHOLD = 0.5
MAX_BOX_MASK = 56  # a mask this small covers its box (Mask R-CNN's have 28 x 28); a larger one covers the input


def recognise(model: ModelFile, labels: tuple[str, ...]) -> Signature | None:
    if len(model.inputs) != 1 or not model.outputs.keys() >= {"dets", "labels"}:
        return None
    ((image, port),), labels = model.inputs.items(), labels or COCO_80

    def decode(outputs: Tensors, size: Size) -> Candidates:
        box, score = outputs["dets"][0, :, :4], outputs["dets"][0, :, 4]
        scores = scores_by_label(outputs["labels"][0], score, len(labels))
        if "masks" not in outputs:
            return Candidates(box, scores)
        masks, whole = outputs["masks"][0], np.array([0, 0, *size])
        covers_box = max(masks.shape[1:]) <= MAX_BOX_MASK and masks.shape[:0:-1] != size
        if not covers_box and (not box.any() or (box == whole).all()):  # SOLO predicts no boxes
            box = _boxes_around(masks, size)

        def mask(row: int) -> Patch:
            return Patch(masks[row].astype(np.float32) - MASK_THRESHOLD, box[row] if covers_box else whole)

        return Candidates(box, scores, mask=mask)

    return Signature("MMDeploy", image, _preprocessing(_steps(model), port), labels, decode)


def _steps(model: ModelFile) -> list[dict[str, Any]]:
    if not (pipeline := model.description(PIPELINE)):
        raise InputError(
            f"it is an MMDeploy model with no {PIPELINE} beside it, so its preprocessing is unknown; export it with "
            f"--dump-info, or write that file from the model's config. A Faster R-CNN's is {EXAMPLE}"
        )
    steps = pipeline["pipeline"]["tasks"][0]["transforms"]
    for step in steps:
        if step["type"] not in KNOWN_STEPS | IDLE_STEPS or "logical_or_val" in step:
            raise InputError(f"the step {step['type']} in its {PIPELINE} is not supported")
    kinds = {step["type"] for step in steps}
    if "Normalize" not in kinds or kinds.isdisjoint({"Resize", "LetterResize"}):
        raise InputError(f"its {PIPELINE} needs a Resize and a Normalize step, as in {EXAMPLE}")
    return steps


def _preprocessing(steps: list[dict[str, Any]], port: Port) -> Preprocessing:
    # The first Pad is the model's own; MMDeploy appends another, to whole strides.
    first = {step["type"]: step for step in reversed(steps)}
    normalise, letter = first["Normalize"], first.get("LetterResize")
    resize, pad = letter or first["Resize"], letter or first.get("Pad", {})
    size = resize["scale"][::-1] if letter else pad.get("size") or resize["size"]
    if letter:
        fit = Fit.CENTRE
    elif not resize.get("keep_ratio"):
        fit = Fit.STRETCH
    else:
        fit = Fit.CORNER if port.image_size or pad.get("size") or pad.get("pad_to_square") else Fit.EDGES
    grey = pad.get("pad_val", {})
    padding = np.broadcast_to(grey.get("img", normalise["mean"]) if isinstance(grey, dict) else grey, 3)
    return Preprocessing(
        port.image_size or (size[0], size[1]),
        port.dtype,
        fit,
        rgb=normalise["to_rgb"],
        mean=tuple(normalise["mean"]),
        std=tuple(normalise["std"]),
        padding=tuple(padding.tolist()),
    )


def _boxes_around(masks: np.ndarray, size: Size) -> np.ndarray:
    box = np.array([cv2.boundingRect((mask > MASK_THRESHOLD).view(np.uint8)) for mask in masks], float).reshape(-1, 4)
    box[:, 2:] += box[:, :2]
    return box * np.tile(np.divide(size, masks.shape[:0:-1]), 2)
