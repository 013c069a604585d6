"""What quantising costs, judged without labels: the float model's confident detections are the objects."""

from collections.abc import Iterator, Sequence

import numpy as np

from pcd_ros import assignment, boxes
from pcd_ros.detector.stage import DetectorStage
from pcd_ros.sensors.types import Frame

CONFIDENT = 0.5
SAME_BOX = 0.5  # IoU, as for AP50


def describe_cost(exact: DetectorStage, quantised: DetectorStage, frames: Sequence[Frame]) -> Iterator[str]:
    """Lines that compare the two models on frames that were not used for calibration."""
    rows, times = [], []
    for frame in frames:
        before, after = exact.detect(frame), quantised.detect(frame)
        times.append((exact.timing_ms["inference"], quantised.timing_ms["inference"]))
        sure = before.confidence >= CONFIDENT
        overlap = boxes.iou(before.box[sure], after.box) * (before.class_name[sure, None] == after.class_name)
        for row, column in enumerate(assignment.match(overlap * after.confidence)):
            found = (overlap[row, column], after.confidence[column]) if column >= 0 else (0, 0)
            rows.append((before.confidence[sure][row], *found))

    slow, fast = np.median(times, axis=0)
    yield f"Inference on this CPU: fp32 {slow:.0f} ms, int8 {fast:.0f} ms."
    if not rows:
        yield f"The cost in quality is unknown: fp32 is sure of no object in the {len(frames)} frames held back."
        return
    confidence, iou, new_confidence = np.array(rows).T
    yield f"Cost in quality, on the {len(rows)} objects that fp32 is sure of in {len(frames)} frames held back:"
    yield f"  found again      {np.mean(iou >= SAME_BOX):.1%}"
    yield f"  IoU with fp32    {iou.mean():.3f}"
    yield f"  mean confidence  {confidence.mean():.3f} -> {new_confidence.mean():.3f}"
    yield f"  mean quality     {confidence.mean():.3f} -> {np.mean(iou * new_confidence):.3f}"
    yield "That takes fp32's boxes as true, and so overstates the loss; `pcd replay --labels` gives the real one."
