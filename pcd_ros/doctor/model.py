"""Checks that the detector loads and runs, and where."""

import time
from collections.abc import Iterator

from pcd_ros.detector.stage import DetectorStage
from pcd_ros.doctor.findings import Finding, Level
from pcd_ros.errors import InputError, one_line
from pcd_ros.sensors.types import Frame
from pcd_ros.settings import Settings

_SLOW = 1.0  # s a frame; the stopping distance grows by twice this much driving


def check_model(settings: Settings, frames: list[Frame]) -> Iterator[Finding]:
    """Load the model as the detector node would, and try it on the last of `frames`."""
    if settings.inputs.detections:
        yield Finding(
            Level.OK, "model", f"none is loaded: detections come from {', '.join(settings.inputs.detections)}"
        )
        return
    try:
        stage = DetectorStage(settings)
        text, seconds = f"{settings.detector.model or 'the default DETR'} runs on {stage.provider}", 0.0
        for frame in frames[-1:]:
            stage.detect(frame)  # the first run also allocates
            start = time.perf_counter()
            stage.detect(frame)
            seconds = time.perf_counter() - start
            text += f", {1e3 * seconds:.0f} ms a frame"
    except (InputError, OSError) as error:
        remedy = "name a working ONNX file with --model, or run `pcd model fetch` where there is a network."
        yield Finding(Level.FAULT, "model", one_line(error), remedy)
        return
    if seconds > _SLOW:
        remedy = "use a GPU or a smaller model, or lower detector.megapixels."
        yield Finding(Level.WARNING, "model", f"{text}, which lowers the speed limit", remedy)
    else:
        yield Finding(Level.OK, "model", text)
