"""What obeying the limit would have cost on the recorded route, as the `cost` of summary.json."""

from __future__ import annotations

from typing import Any

import numpy as np

from pcd_ros.causes import Cause
from pcd_ros.envelope.braking import STANDING
from pcd_ros.envelope.types import TOP_RULE, Status
from pcd_ros.outputs.history import History
from pcd_ros.outputs.topics import ENVELOPE_RATE
from pcd_ros.settings import Settings
from pcd_ros.tools.report.planner import metres_driven, runs_of
from pcd_ros.tools.report.risk import braking_of

# The limits that are only the margin of the bound, which more objects of the same kind would narrow.
WANT_OF_EVIDENCE = (Cause.TOO_FEW_OBJECTS, Cause.TOO_FEW_FARTHER, Cause.NOT_SHOWN, Cause.UNRELIABLE_FARTHER)


def cost_of_obeying(history: History, settings: Settings) -> dict[str, Any] | None:
    """None unless the vehicle is known to have moved."""
    metres = metres_driven(history)
    if not metres.any():
        return None
    with_evidence = np.maximum(history.top_speed, _limit_with_evidence(history, settings))
    return _cost(metres, history.top_speed) | {"with_evidence": _cost(metres, with_evidence)}


def _cost(metres: np.ndarray, limit: np.ndarray) -> dict[str, Any]:
    """Each tick's stretch is driven no faster than its limit. Under a limit of 0 it would not be driven at all."""
    held = limit < STANDING
    extra = float(np.maximum(metres[~held] / limit[~held] - 1 / ENVELOPE_RATE, 0).sum())
    return {
        "extra_seconds": round(extra, 1),
        "extra_share": round(extra * ENVELOPE_RATE / max(int((~held).sum()), 1), 4),
        "stops": sum(bool(metres[first:end].any()) for first, end in runs_of(held).tolist()),
        "barred_metres": round(float(metres[held].sum()), 1),
        "barred_share": round(float(metres[held].sum() / metres.sum()), 4),
    }


def _limit_with_evidence(history: History, settings: Settings) -> np.ndarray:
    """(T,) the limit that the PCD would give where only evidence was wanting, and else 0.

    Until a class has a range its PCD rests on too little, so the drive's last one stands in.
    """
    columns = [history.names.index((name, TOP_RULE)) for name in settings.required()]
    pcd, sound = history.pcd[:, columns], np.flatnonzero(history.top_status != Status.FAULT)
    if not len(sound):
        return np.zeros(len(pcd))
    ranges = np.where(history.assured_range[:, columns] > 0, pcd, pcd[sound[-1]]).min(axis=1)
    wanting = np.array([each.cause in WANT_OF_EVIDENCE for each in history.explanation])
    distinct, which = np.unique(ranges.round(1) * wanting, return_inverse=True)
    return np.array([*map(braking_of(settings).max_speed, distinct.tolist())])[which]
