"""What goes out on each tick of the envelope's timer."""

from collections.abc import Callable, Iterator
from typing import Any

from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.envelope.types import Envelope, Sector
from pcd_ros.outputs import diagnostics, pack, topics
from pcd_ros.outputs.markers import markers_message

TICKS_PER_SECOND = topics.ENVELOPE_RATE  # the pace of diagnostics, coverage and model
TICKS_PER_MARKERS = 5


class EnvelopeOutputs:
    """The envelope on every tick; the other topics at their own pace, and at once when a status changes."""

    TOPICS = (topics.ENVELOPE, topics.DIAGNOSTICS, topics.COVERAGE, topics.MARKERS, topics.MODEL)

    def __init__(self, stage: EnvelopeStage, node: str, base_frame: str) -> None:
        self.coverage: tuple[Sector, ...] = ()  # as it was last sent
        self._stage, self._node, self._base_frame = stage, node, base_frame
        self._ticks = 0
        self._state: object = None

    def messages(
        self, envelope: Envelope, stamp: float, wanted: Callable[[str], bool] = lambda topic: True
    ) -> Iterator[tuple[str, Any]]:
        """This tick's messages by topic, the envelope first. Pictures that are not `wanted` are not made."""
        yield topics.ENVELOPE, pack.envelope_message(envelope, stamp, self._base_frame)
        state = (envelope.status, envelope.outrunning, len(envelope.warnings))
        changed, self._state = state != self._state, state
        new_second = self._ticks % TICKS_PER_SECOND == 0
        if changed or new_second:
            components = diagnostics.envelope_components(envelope)
            yield topics.DIAGNOSTICS, diagnostics.diagnostics_message(self._node, components, stamp)
            self.coverage = self._stage.coverage()
            yield topics.COVERAGE, pack.coverage_message(self.coverage, stamp, self._base_frame)
        if (changed or self._ticks % TICKS_PER_MARKERS == 0) and wanted(topics.MARKERS):
            yield topics.MARKERS, markers_message(envelope, self.coverage, stamp, self._base_frame)
        if new_second and wanted(topics.MODEL):
            yield topics.MODEL, pack.model_message(self._stage.curves(), stamp, self._base_frame)
        self._ticks += 1
