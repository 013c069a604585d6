"""The table of tracks."""

from __future__ import annotations

from enum import IntEnum
from typing import Annotated

import numpy as np

from pcd_ros.compiled import array_of
from pcd_ros.world.kinds import MOST_KINDS, Shape

SETTLED = 3  # hits, after which a track is taken for one object
GATE = 11.0  # squared deviations within which a measurement may be a track's
LOST_AFTER = 0.35  # s for which a track's last measurement still places it
FRAGMENTARY = 0.5  # completeness; any path can be drawn through fragments
FEWEST_POINTS = 6  # as many as a far car gives; fewer may be one reflector, or one beam
OUTLINES = 16
NO_LABEL, OTHER_LABEL = -2, -1  # of a source that names no classes, and of a class that is none of ours


class State(IntEnum):
    """What the range sensors know a track to be. Each source sets it for its own tracks, and no detector does."""

    CLUTTER = 0
    OBSTACLE = 1  # something solid, of no known class
    LIKELY_ROAD_USER = 2  # it counts as one if nothing more is learnt of it; from afar a hedge may look like a car
    ROAD_USER = 3  # for good


# What is needed to place a whole object. Either of a box's two axes may be its length.
BOX = [
    ("id", np.int64),
    ("heading", np.complex128),
    ("sides", np.float64, 2),  # gathered over the track; 0 from radar alone
    ("height", np.float64),  # likewise
    ("unseen_height", np.float64),  # by which it may be higher, between beams
    ("toward", np.float64, 2),  # +1 or -1 for the end of each axis at which the unseen part lies; 0 for both
    ("lengthwise", np.bool_),  # the first axis is its length
    ("is_whole", np.bool_),  # its source gives whole boxes, which need no completion
    ("ground", np.float64),  # z under it
]
FILTER = [
    ("place", np.complex128),  # of the box's centre, on the ground
    ("velocity", np.complex128),
    ("covariance", np.float64, (4, 4)),
    ("outlines", np.float32, (3, OUTLINES)),  # that the size is taken from
    ("latest_sides", np.float64, 2),
    ("sweeps", np.int64),  # in which its size was measured
    ("hits", np.int64),
    ("born", np.float64),
    ("seen", np.float64),  # the stamp at which any sensor last had it
    ("measured", np.float64),  # and at which its size was last measured
    ("completeness", np.float64),  # the share of the last few sweeps that had more than a fragment of it
    ("jumped", np.float64),  # when it last moved as no object can; before that it may have been on another
]
OF_RETURNS = [
    ("points", np.int64),
    ("alignment", np.complex128),  # the recent evidence on heading, to the fourth power: a box has four sides
    ("stands_free", np.bool_),  # nothing nearer touches its edges
    ("looks", np.float32, len(Shape)),  # s of close looks in which it has had each shape
    ("doppler", np.float64),  # radar returns that moved with it, less those that stood still
]
OF_BOXES = [
    ("name", np.int64),  # the source's own id for it, numbered; 0 if it has none
    ("label", np.int64),  # its class, by number
    ("row", np.int64),  # of its last box, in that box's message
    ("rank", np.int64),  # of its last box's score
    ("support", np.float64),  # s of sure boxes, less some for each cycle without one
    ("farthest", np.float64),  # m, of its boxes that were not weak
]
JUDGEMENT = [
    ("state", np.int64),
    ("lost", np.bool_),  # its place is not to be relied on now
    ("well_measured", np.bool_),  # its box can be held against a camera's timing and calibration
    ("moves", np.bool_),  # it has been shown to move over the ground
    ("moving_since", np.float64),
    ("moving_from", np.complex128),
    ("fastest", np.float64),  # m/s, since it began to
    ("in_lane", np.float64),  # s for which its middle has been in our path or close beside it
    ("in_the_way", np.float64),  # m to it, if it reaches into our path or will when we get there; else 0
    ("doubted", np.uint8, MOST_KINDS),  # the kinds that neither its shape nor its speed has shown it to be
    ("fit", np.float32, MOST_KINDS),  # 0 to 1: how well its size and speed suit each kind
    ("kind", np.int64),  # the likeliest
    ("identity", np.int64),  # the same for all tracks of one object
    ("slot", np.int64),  # where its whereabouts are noted; 0 until it is a likely road user
]
TRACK = np.dtype([*BOX, *FILTER, *OF_RETURNS, *OF_BOXES, *JUDGEMENT], align=True)
Tracks = Annotated[np.ndarray, array_of(TRACK)]
OpenTracks = Annotated[np.ndarray, array_of(TRACK, writable=True)]
