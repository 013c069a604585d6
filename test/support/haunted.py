"""Replays whose quality reports are given a known place and known ghosts."""

import math
from dataclasses import replace

import pytest
from support.bags import EPOCH
from support.recorded_misses import CAMERA, RATE, replayed

from pcd_ros.ghosts import Ghost
from pcd_ros.pipeline import Scoring
from pcd_ros.scoring.types import WGS84

SPEED = 10.0  # m/s, to the north
START = (8.4, 49.0)  # longitude and latitude
BOX = (100.0, 20.0, 140.0, 60.0)


def haunted(bag, out, every=0, frame=WGS84, **settings):
    """A ghost of four frames begins `every` so many seconds, 20 m ahead. Every second one is in the path, and surer."""
    pass_on = Scoring._reported

    def changed(report):
        elapsed = max(report.stamp - EPOCH, 0)
        place = (START[0], START[1] + SPEED * elapsed / 111_195) if frame == WGS84 else (0.0, SPEED * elapsed)
        number, step = divmod(round(elapsed * RATE), every * RATE) if every else (0, math.inf)
        near = number % 2 == 0
        ghost = Ghost(
            report.stamp, CAMERA, number, "vehicle", 0.85 if near else 0.55, 20.0, 0.0 if near else 6.0, near, BOX
        )
        refuted = (ghost,) if report.is_frame and step < 4 else ()
        return replace(report, speed=SPEED, place_frame=frame, place=(*place, math.pi / 2), refuted=refuted)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Scoring, "_reported", lambda self, reports, now: pass_on(self, map(changed, reports), now))
        return replayed(bag, out, **settings)
