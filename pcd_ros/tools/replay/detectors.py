"""The detector on several frames at once. A replay has the next frames already, which a vehicle has not."""

from __future__ import annotations

import copy
import hashlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue

from pcd_ros.detector.stage import DetectorStage
from pcd_ros.messages import Packet
from pcd_ros.sensors.types import Detections
from pcd_ros.settings import Settings
from pcd_ros.steps import Shot
from pcd_ros.timing import Timings
from pcd_ros.tools.replay.detection_cache import DetectionCache

MAX_LANES = 4  # beyond these, the other stages cannot keep up, and each lane gets more threads


class Detectors:
    """Lanes that each take the next frame. One thread for each frame uses the cores better than all for one frame."""

    def __init__(self, settings: Settings, cache: DetectionCache, timings: Timings, cores: int = 0) -> None:
        cores = cores or len(os.sched_getaffinity(0))
        threads = settings.detector.threads or max(cores // MAX_LANES, 1)
        self._settings = settings.model_copy(
            update={"detector": settings.detector.model_copy(update={"threads": threads})}
        )
        self.stage = DetectorStage(self._settings)
        self.identity = self.stage.identity
        on_cpu = self.stage.provider == "CPUExecutionProvider"
        lanes = min(max(cores // threads, 1), MAX_LANES) if on_cpu else 1
        self.lookahead = 5 * lanes  # about a second of work
        self.reused = self.inferred = 0  # frames
        self._cache, self._timings = cache, timings
        self._threads = ThreadPoolExecutor(lanes, "inference")
        self._idle: SimpleQueue[DetectorStage] = SimpleQueue()
        self._idle.put(self.stage)
        depends_on = {"classes": True, "detector": True, "inputs": {"image_bits"}}
        recipe = settings.model_dump_json(include=depends_on, exclude={"detector": {"threads", "model"}})  # type: ignore[arg-type]
        self._recipe = f"{self.identity} {self.stage.provider} {recipe}"

    def submit(self, packet: Packet, shot: Shot) -> Callable[[], Detections]:
        """Start on a frame. The result waits for its detections."""
        digest = hashlib.sha256(f"{self._recipe} {shot.view}".encode())
        digest.update(packet.raw)
        digest.update(shot.frame.bgr[::32, ::32].tobytes())  # a video's frame depends on the packets before it too
        key = digest.digest()
        if (stored := self._cache.get(key, shot.frame)) is not None:
            self.reused += 1
            return lambda: stored
        self.inferred += 1
        job = self._threads.submit(self._detect, shot)

        def wait() -> Detections:
            found, timing_ms = job.result()
            self._cache.put(key, found)
            for step, ms in timing_ms.items():
                self._timings.add(step, ms)
            return found

        return wait

    def close(self) -> None:
        """Drop the frames that have not been started."""
        self._threads.shutdown(cancel_futures=True)

    def _detect(self, shot: Shot) -> tuple[Detections, dict[str, float]]:
        try:
            stage = self._idle.get_nowait()
        except Empty:
            # Copies share the loaded model, and with it any threads of its own.
            stage = copy.copy(self.stage) if self._settings.detector.threads == 1 else DetectorStage(self._settings)
        found = stage.detect(shot.frame, shot.view), dict(stage.timing_ms)
        self._idle.put(stage)
        return found
