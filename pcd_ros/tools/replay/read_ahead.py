"""A recording through the pipeline, read far enough ahead that the detector always has its next frames."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pcd_ros.messages import Packet
from pcd_ros.pipeline import Decoded, Event, Scoring

if TYPE_CHECKING:
    from pcd_ros.tools.replay.detectors import Detectors

MAX_PACKETS = 200  # read ahead, which bounds memory when the cameras are silent


def run_ahead(
    pipeline: Scoring, packets: Iterable[Packet], detectors: Detectors | None, end: float = -math.inf
) -> Iterator[Event]:
    """The events of `pipeline.run`, while the detector works on later frames. A tick still knows only its past."""
    for item in _delayed(map(pipeline.decode, packets), detectors.lookahead if detectors else 0):
        yield from pipeline.take(item)
    yield from pipeline.advance(end)
    yield from pipeline.finish()


def _delayed(items: Iterable[Decoded], frames: int) -> Iterator[Decoded]:
    waiting: deque[Decoded] = deque()
    started = 0  # frames among them
    for item in items:
        waiting.append(item)
        started += item.answer is not None
        while waiting and (started >= frames or len(waiting) > MAX_PACKETS):
            started -= waiting[0].answer is not None
            yield waiting.popleft()
    yield from waiting
