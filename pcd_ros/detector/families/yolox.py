"""YOLOX as Megvii's export_onnx.py writes it: one row of box, objectness and class scores for each grid cell."""

import numpy as np

from pcd_ros.detector.families.coco import COCO_80
from pcd_ros.detector.pixels import Fit, Preprocessing, Size
from pcd_ros.detector.signature import Candidates, ModelFile, Signature, Tensors, corners, require_labels
from pcd_ros.errors import InputError

STRIDES = (8, 16, 32, 64)  # the last only in P6 models
MAX_LOG_SIZE = 16  # a larger size is in pixels: the model was exported with --decode_in_inference


def recognise(model: ModelFile, labels: tuple[str, ...]) -> Signature | None:
    port = model.inputs.get("images")
    if len(model.inputs) != 1 or not port or not port.image_size or model.outputs.keys() != {"output"}:
        return None
    labels, grids = labels or COCO_80, grids_of(port.image_size)

    def decode(outputs: Tensors, size: Size) -> Candidates:
        rows = outputs["output"][0]
        if rows.ndim != 2 or len(rows) not in grids:
            raise InputError(f"its output has shape {rows.shape}, where YOLOX has a row for each of {min(grids)} cells")
        require_labels(rows.shape[1] - 5, labels)
        box = rows[:, :4].astype(np.float32)
        if box[:, 2:].max() <= MAX_LOG_SIZE:
            cell, stride = grids[len(rows)][:, :2], grids[len(rows)][:, 2:]
            box = np.hstack([box[:, :2] + cell, np.exp(box[:, 2:])]) * stride
        return Candidates(corners(box), rows[:, 4:5] * rows[:, 5:])

    preprocessing = Preprocessing(port.image_size, port.dtype, Fit.CORNER, rgb=False)
    return Signature("YOLOX", "images", preprocessing, labels, decode)


def grids_of(size: Size) -> dict[int, np.ndarray]:
    """The cells of all levels, without and with the last, by their number."""
    levels = [_cells(size, stride) for stride in STRIDES]
    return {len(grid): grid for grid in (np.vstack(levels[:-1]), np.vstack(levels))}


def _cells(size: Size, stride: int) -> np.ndarray:
    """(N, 3) column, row and stride of one level's cells, row by row."""
    row, column = np.indices((size[1] // stride, size[0] // stride), np.float32).reshape(2, -1)
    return np.column_stack([column, row, np.full_like(row, stride)])
