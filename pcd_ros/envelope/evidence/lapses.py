"""How long a detector keeps a tracker waiting, since its poor frames come in runs."""

from __future__ import annotations

import numpy as np

from pcd_ros.envelope.evidence.rows import DISTANCE, QUALITY, TIME

WORST = 0.1  # share of the moments, those with the longest waits, over which the wait is averaged
LONGEST_FRAME = 0.5  # s that a frame stands for; after a longer gap the object was hidden, or its frames were thinned
LONGEST_LAPSE = 2.0  # s; what is missed for longer is a matter for the range


def lapse(evidence: np.ndarray, objects: np.ndarray, quality: float, within: float) -> float:
    """The seconds for which an object within a range goes without a good frame, at the worst of its moments.

    The evidence is in order. An object counts once, and not at all if it was never found: no wait would find it.
    """
    good = evidence[QUALITY] > quality
    counts = (evidence[DISTANCE] <= within) & (np.bincount(objects, good) > 0)[objects] & np.isfinite(evidence[TIME])
    if (good | ~counts).all():
        return 0.0
    good, objects, time = good[counts], objects[counts], evidence[TIME, counts]
    begins = np.diff(objects, prepend=-1) != 0
    waited = (np.diff(time, prepend=time[0]).clip(0, LONGEST_FRAME) * ~(good | begins)).cumsum()
    lapses = (waited - np.maximum.accumulate(waited * (good | begins)))[~good].clip(max=LONGEST_LAPSE)
    longest_first = (-lapses).argsort()
    weight = 1 / np.bincount(objects)[objects[~good]][longest_first] / (WORST * np.count_nonzero(begins))
    return float(np.diff(weight.cumsum().clip(max=1), prepend=0) @ lapses[longest_first])
