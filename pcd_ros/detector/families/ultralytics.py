"""Ultralytics YOLO, detection and segmentation: `output0`, and for masks the prototypes in `output1`."""

import ast

import numpy as np

from pcd_ros.detector.families.coco import COCO_80
from pcd_ros.detector.families.yolox import grids_of
from pcd_ros.detector.pixels import UNIT_RANGE, Fit, Preprocessing, Size
from pcd_ros.detector.signature import Candidates, ModelFile, Patch, Signature, Tensors, corners, scores_by_label
from pcd_ros.errors import InputError

TRAINED_SIZE = (640, 640)
ANCHORS = 3  # of YOLOv5 and YOLOv7, in each cell


def recognise(model: ModelFile, labels: tuple[str, ...]) -> Signature | None:
    if model.inputs.keys() != {"images"}:
        return None
    name = "output" if _is_early_v5(model) else "output0"
    if name not in model.outputs:
        return None
    port, metadata = model.inputs["images"], model.metadata
    if metadata.get("task", "detect") not in ("detect", "segment"):
        raise InputError(f"it is an Ultralytics model for the task {metadata['task']}, not detect or segment")
    if "rtdetr" in (metadata.get("head", "") + metadata.get("description", "")).lower().replace("-", ""):
        raise InputError("it is Ultralytics' own RT-DETR, which is not supported; use its authors' export")
    names = ast.literal_eval(metadata.get("names", "()"))  # the exporter writes Python's repr
    labels = labels or tuple(map(str, names.values() if isinstance(names, dict) else names)) or COCO_80
    trained_size = tuple(ast.literal_eval(metadata["imgsz"])[::-1]) if "imgsz" in metadata else TRAINED_SIZE
    is_v5 = name == "output" or ("names" in metadata and "task" not in metadata)

    def decode(outputs: Tensors, size: Size) -> Candidates:
        table, prototypes = outputs[name][0], outputs.get("output1") if name == "output0" else None
        count, weights = len(labels), 0 if prototypes is None else prototypes.shape[1]
        if len(table) == 4 + count + weights:  # YOLOv8 and later: a column for each anchor
            table = table.T
            box, scores = corners(table), table[:, 4 : 4 + count]
        elif table.shape[1] == 6 + weights and not is_v5:  # final rows, with nms=True or from an end-to-end head
            box, scores = table[:, :4], scores_by_label(table[:, 5], table[:, 4], count)
        elif table.shape[1] == 5 + count + weights:  # YOLOv5: a row for each anchor, with an objectness
            box, scores = corners(table), table[:, 4:5] * table[:, 5 : 5 + count]
        else:
            raise InputError(f"{name} of shape {table.shape} does not fit {count} labels; set detector.labels")
        if prototypes is None:
            return Candidates(box, scores)

        def mask(row: int) -> Patch:
            logits = np.tensordot(table[row, -weights:].astype(np.float32), prototypes[0], axes=1)
            return Patch(logits, np.array([0, 0, *size]))

        return Candidates(box, scores, mask=mask)

    preprocessing = Preprocessing(port.image_size or trained_size, port.dtype, Fit.CENTRE, std=UNIT_RANGE)
    return Signature("Ultralytics YOLO", "images", preprocessing, labels, decode)


def _is_early_v5(model: ModelFile) -> bool:
    """Older YOLOv5 and YOLOv7 have YOLOX's names. They have a row for each anchor, where it has one for each cell."""
    size, table = model.inputs["images"].image_size, model.outputs.get("output")
    if not size or not table or len(table.shape) != 3:
        return False
    return table.shape[1] in [ANCHORS * cells for cells in grids_of(size)]
