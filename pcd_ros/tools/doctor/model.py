"""Checks that the detector loads and runs, and where."""

import time
from collections.abc import Iterator

from pcd_ros.detector.stage import DetectorStage
from pcd_ros.errors import InputError, one_line
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.steps import needs_detector
from pcd_ros.tools.doctor.findings import Finding, Level
from pcd_ros.tools.doctor.survey import Survey

_SLOW = 1.0  # s for a frame of each camera; the stopping distance grows by twice this much driving


def check_model(settings: Settings, survey: Survey) -> Iterator[Finding]:
    """Load the model as the detector node would, and try it on the last frame of the first camera that needs it."""
    cameras = [camera for camera in survey.cameras if not camera.detections]
    if not cameras and (survey.cameras or survey.of(Role.DETECTIONS_3D) or not needs_detector(settings)):
        yield Finding(Level.OK, "model", "none is loaded, because the detections are your own")
        return
    try:
        stage = DetectorStage(settings)
        text, seconds = f"{settings.detector.model or 'the default DETR'} runs on {stage.provider}", 0.0
        for shot in [shot for camera in cameras if (shot := survey.latest(camera.image))][:1]:
            stage.detect(shot.frame, shot.view)  # the first run also allocates
            start = time.perf_counter()
            stage.detect(shot.frame, shot.view)
            seconds = time.perf_counter() - start
            text += f", {1e3 * seconds:.0f} ms a frame"
    except (InputError, OSError) as error:
        remedy = "name a working ONNX file with --model, or run `pcd model fetch` where there is a network."
        yield Finding(Level.FAULT, "model", one_line(error), remedy)
        return
    if seconds * len(cameras) > _SLOW:
        remedy = "use a GPU or a smaller model, or lower detector.megapixels."
        yield Finding(Level.WARNING, "model", f"{text}, which lowers the speed limit", remedy)
    else:
        yield Finding(Level.OK, "model", text)
