"""Generated traffic and the real sample tables, as samples and as envelopes."""

from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.timing import DATA
from benchmarks.traffic import stream
from pcd_ros.envelope.table import TableEnvelope
from pcd_ros.envelope.types import Envelope
from pcd_ros.recordings.tables import read_samples
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings


def traffic(
    seed: int, seconds: float, reach: Callable[[np.ndarray], np.ndarray], width: float = 15.0, arrivals: float = 0.7
) -> Samples:
    """`reach` maps times to the distance at which half of the frames have half quality."""
    time, track, distance, quality = stream(seed, seconds, reach, arrivals, width).T
    return Samples.of(distance, quality, time=time, track=track)


def steady(reach: float) -> Callable[[np.ndarray], np.ndarray]:
    """A reach that never changes."""
    return lambda time: np.full(len(time), reach)


def real_tables() -> Iterator[tuple[str, Samples]]:
    """The output of three real detectors, by name."""
    for path in sorted((DATA / "series").glob("*.csv")):
        yield path.stem, read_samples(path)


def envelopes(samples: Samples, seconds: float, settings: Settings | None = None) -> Iterator[Envelope]:
    """One for each tenth of a second from 0, as `pcd replay` makes them of a table in time order."""
    table = TableEnvelope(settings or Settings(), 0.0)
    ends = samples.scored_at.searchsorted(np.arange(round(seconds * 10) + 1) / 10 - 0.05)
    for tick in range(len(ends) - 1):
        if ends[tick + 1] > ends[tick]:
            table.add_report(QualityReport(tick / 10, samples[ends[tick] : ends[tick + 1]]), tick / 10)
        yield table.stage.update(tick / 10)
