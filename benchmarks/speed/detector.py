"""The default detector from an image to boxes, against the same weights run plainly in onnxruntime.

Both sides share the scaling of the image and the selection of boxes, so a ratio is that of the network alone at best.
"""

from collections.abc import Iterator
from functools import partial

import cv2

from benchmarks.timing import Timing, median_ms, pcd_ms
from pcd_ros.detector.providers import choose_provider
from pcd_ros.detector.stage import DetectorStage
from pcd_ros.sensors.types import Frame
from pcd_ros.settings import Settings
from pcd_ros.simulation.varied_frames import varied_frames

SIZES = ((1242, 375), (1920, 1080))


def stage(**detector):
    return DetectorStage(Settings(detector=detector))


def rows(feature, ours, peer, theirs, repeats):
    street = next(varied_frames())
    for width, height in SIZES:
        frame = Frame(0.0, "camera", cv2.resize(street, (width, height)))
        our_ms, their_ms = (median_ms(partial(each.detect, frame), repeats) for each in (ours, theirs))
        yield Timing(feature, "Python", f"{width} x {height}", our_ms, peer, their_ms)


def measure() -> Iterator[Timing]:
    if choose_provider(Settings().detector)[0] != "cpu":
        ours, plain = stage(provider="cuda"), stage(provider="cuda")
        plain.graphs = None
        yield from rows("Detector on a GPU", ours, "fp16 with no CUDA graph", plain, 300)

    cv2.setNumThreads(1)
    ours, exact = (stage(provider="cpu", threads=1, precision=precision) for precision in ("int8", "fp32"))
    yield from rows("Detector on one core", ours, "fp32 in onnxruntime", exact, 7)

    fetch = partial(pcd_ms, "model", "fetch")
    yield Timing("pcd model fetch, with all in the cache", "CLI", "default model", median_ms(fetch, 3))
