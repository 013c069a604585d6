"""Whether the candidate has significantly more ghosts.

One bush can give a burst of ghosts, so single ones are no independent evidence. Both runs passed the same places at the
same times, so each stretch of the drive is one pair, and is tested as an object is.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pcd_ros.metric.encounters import Tracker
from pcd_ros.tools.compare.verdict import BETTER, SAME, WORSE, Verdict, chance_of_total
from pcd_ros.tools.replay.ghost_table import Ghosts

STRETCH = 3.0  # s, in which a vehicle passes one thing
LEVEL = 0.01  # of each of the two tests, which with the classes' 3 % makes 5 % at most
KINDS = {"ghosts": "ghosts", "braking": "ghosts to brake for"}


@dataclass(frozen=True)
class GhostChanges:
    """By the keys of KINDS, the counts of both runs."""

    baseline: dict[str, int]
    candidate: dict[str, int]
    verdict: Verdict


def ghost_changes(baseline: Ghosts, candidate: Ghosts, tracker: Tracker) -> GhostChanges:
    """Of the same part of one drive."""
    before, after = (
        {"ghosts": each.firsts().time, "braking": each.braked_for(tracker).time} for each in (baseline, candidate)
    )
    found: dict[str, list[str]] = {WORSE: [], BETTER: []}
    for kind, title in KINDS.items():
        more = len(after[kind]) - len(before[kind])
        stretch = np.unique(np.append(before[kind], after[kind]) // STRETCH, return_inverse=True)[1]
        gains = np.bincount(stretch, np.repeat([-1.0, 1.0], [len(before[kind]), len(after[kind])]))
        if more and 0.5 ** np.count_nonzero(gains) <= LEVEL and chance_of_total(gains * np.sign(more)) <= LEVEL:
            outcome, verb = (WORSE, "rose") if more > 0 else (BETTER, "fell")
            found[outcome].append(f"{title} {verb} from {len(before[kind]):,} to {len(after[kind]):,}")
    outcome = WORSE if found[WORSE] else BETTER if found[BETTER] else SAME
    counts = ({kind: len(times) for kind, times in each.items()} for each in (before, after))
    return GhostChanges(
        next(counts), next(counts), Verdict(outcome, "; ".join(found[WORSE] + found[BETTER]) or "within chance")
    )
