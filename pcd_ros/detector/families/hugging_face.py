"""The DETR family as transformers has it: `logits` and `pred_boxes`. The default model is one of them."""

from typing import Any

import numpy as np

from pcd_ros.detector.families.coco import COCO_80, COCO_91
from pcd_ros.detector.families.rt_detr import TRAINED_SIZE
from pcd_ros.detector.pixels import IMAGENET_MEAN, IMAGENET_STD, UNIT_RANGE, Preprocessing, Size
from pcd_ros.detector.signature import Candidates, ModelFile, Port, Signature, Tensors, corners, require_labels, sigmoid
from pcd_ros.errors import InputError

CONFIG = "config.json"
PREPROCESSOR = "preprocessor_config.json"
MASK = "pixel_mask"


def recognise(model: ModelFile, labels: tuple[str, ...]) -> Signature | None:
    images = [name for name in model.inputs if name != MASK]
    if len(images) != 1 or not model.outputs.keys() >= {"logits", "pred_boxes"}:
        return None
    port, logits = model.inputs[images[0]], model.outputs["logits"].shape
    is_coco_80 = logits[-1:] == (len(COCO_80),)
    by_id = model.description(CONFIG).get("id2label", {})
    labels = labels or tuple(by_id.get(str(index), "") for index in range(max(map(int, by_id), default=-1) + 1))
    labels = labels or (COCO_80 if is_coco_80 else COCO_91)

    if port.dtype is np.uint8:  # our own graph, which normalises for itself
        if port.shape[1:] != (None, None, 3):
            raise InputError("a DETR with a uint8 input must take BGR pixels as (1, height, width, 3) of any size")
        expected = Preprocessing(None, np.uint8, rgb=False, antialias=True)
    else:
        # Undescribed, one with COCO's 80 classes is an RT-DETR or D-FINE; all the older ones have 91.
        real_time = {"do_normalize": False, "size": dict(zip(("width", "height"), TRAINED_SIZE, strict=True))}
        expected = preprocessing(model.description(PREPROCESSOR) or (real_time if is_coco_80 else {}), port)

    def decode(outputs: Tensors, size: Size) -> Candidates:
        logits, box = outputs["logits"][0].astype(float), corners(outputs["pred_boxes"][0].astype(float)) * (size * 2)
        if logits.shape[1] == len(labels) + 1:  # a softmax, whose last class is "no object"
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            return Candidates(box, (odds / odds.sum(axis=1, keepdims=True))[:, :-1], exclusive=True)
        require_labels(logits.shape[1], labels)
        return Candidates(box, sigmoid(logits))

    def mask(size: Size) -> Tensors:
        if MASK not in model.inputs:
            return {}
        width, height = Port((1, *model.inputs[MASK].shape), np.int64).image_size or size
        return {MASK: np.ones((1, height, width), model.inputs[MASK].dtype)}

    return Signature("DETR", images[0], expected, labels, decode, mask)


def preprocessing(processor: dict[str, Any], port: Port) -> Preprocessing:
    """What a checkpoint's preprocessor_config.json asks for. What it leaves out is as in DETR."""
    size = processor.get("size")
    trained_size = (size["width"], size["height"]) if isinstance(size, dict) and "width" in size else None
    mean: tuple[float, ...] = (0.0, 0.0, 0.0)
    std: tuple[float, ...] = UNIT_RANGE
    if processor.get("do_normalize", True):
        mean = tuple(255 * value for value in processor.get("image_mean", ())) or IMAGENET_MEAN
        std = tuple(255 * value for value in processor.get("image_std", ())) or IMAGENET_STD
    return Preprocessing(port.image_size or trained_size, port.dtype, mean=mean, std=std, antialias=True)
