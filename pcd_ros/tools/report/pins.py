"""Incidents and ghosts at their places, for the map and for GeoJSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pcd_ros.outputs.history import History
from pcd_ros.settings import Settings
from pcd_ros.tools.replay.ghost_table import Ghosts
from pcd_ros.tools.report.drive_tables import title_of
from pcd_ros.tools.report.risk import tracker_of
from pcd_ros.tools.report.route import Pin, place_at
from pcd_ros.tools.report.text_table import duration


def incident_pins(incidents: Sequence[dict[str, Any]], history: History) -> Iterator[Pin]:
    """Where the vehicle was at each."""
    for number, each in enumerate(incidents, 1):
        if (place := place_at(history, int(history.time.searchsorted(each["time"])))) is not None:
            facts = {
                "kind": "incident",
                "incident": title_of(each).lower(),
                "time": each["time"],
                "cause": each["cause"],
            }
            facts |= dict(zip(("range_before", "assured_range"), each["assured_range"], strict=True))
            title = f"{title_of(each)} at {duration(each['time'] - history.time[0])}: {each['cause']}"
            yield Pin(place, facts, title, f"incident-{number}")


def ghost_pins(ghosts: Ghosts | None, history: History, settings: Settings) -> Iterator[Pin]:
    """Where each seemed to stand. Those that would make the vehicle brake come first."""
    if ghosts is None or history.place is None:
        return
    braking, firsts = ghosts.braked_for(tracker_of(settings)), ghosts.firsts()
    for kind, of_kind in (("braking ghost", braking), ("ghost", firsts[~np.isin(firsts.number, braking.number)])):
        for camera in np.unique(of_kind.camera).tolist():
            rows = of_kind[of_kind.camera == camera]
            for at, tick in enumerate(history.ticks_of(camera, rows.time).tolist()):
                if (place := place_at(history, tick, complex(rows.x[at], rows.y[at]))) is not None:
                    facts = {"kind": kind, "ghost": int(rows.number[at]), "time": rows.time[at], "camera": camera}
                    facts |= {"class": str(rows.class_name[at]), "confidence": rows.confidence[at]}
                    yield Pin(
                        place, facts, f"A false {facts['class']} at {duration(history.time[tick] - history.time[0])}"
                    )
