"""Patches: things as one viewpoint has them, by bearing and slope. Image boxes and 3D boxes can be compared so."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from pcd_ros.compiled import Record, array_of, inner, kernel
from pcd_ros.scoring.camera.occlusion import span_of
from pcd_ros.scoring.camera.projection import Boxes3D
from pcd_ros.world.geometry import half_extents, length, pair, unit
from pcd_ros.world.lidar.clusters import OWN_MARGIN

AGREES = 0.3  # the agreement from which two patches may be of one object

SHAPE = [
    ("right", np.float64),  # the bearings of its edges in the view frame
    ("left", np.float64),
    ("bottom", np.float64),  # and their heights over its distance
    ("top", np.float64),
    ("centre", np.complex128),  # its likeliest place in the view frame
    ("near", np.float64),  # m from the viewpoint, between which all of it lies
    ("far", np.float64),
]
OF_DETECTIONS = [
    ("label", np.int64),  # its class, by number
    ("confidence", np.float64),
    ("cut", np.bool_),  # by the image's border
    ("identity", np.int64),  # the same from frame to frame
    ("seen", np.float64),
    ("support", np.float64),  # s for which it has been confident
    ("state", np.int64),
    ("farthest", np.float64),  # m
]
PATCH = np.dtype([*SHAPE, *OF_DETECTIONS], align=True)
Patches = Annotated[np.ndarray, array_of(PATCH)]
OpenPatches = Annotated[np.ndarray, array_of(PATCH, writable=True)]


@kernel
def patches_of(solids: Boxes3D) -> np.ndarray:
    """The shapes of 3D boxes."""
    patches = np.zeros(len(solids), PATCH)
    for at, solid in enumerate(solids):
        patch, centre, sides = patches[at], solid["centre"], pair(solid["sides"])
        depth = half_extents(solid["heading"], sides, unit(centre))[0]
        face = max(length(centre) - depth, OWN_MARGIN)
        patch["right"], patch["left"] = span_of(centre, solid["heading"], sides)
        patch["bottom"], patch["top"] = solid["ground"] / face, (solid["ground"] + solid["height"]) / face
        patch["centre"], patch["near"], patch["far"] = centre, face - OWN_MARGIN, length(centre) + depth + OWN_MARGIN
    return patches


@inner
def agreement(one: Record, other: Record) -> float:
    """From 0 to 1: like their IoU, but whether one lies higher is left out, since that goes with the pitch."""
    shared = min(one["left"], other["left"]) - max(one["right"], other["right"])
    if shared <= 0:
        return 0.0
    first, second = one["top"] - one["bottom"], other["top"] - other["bottom"]
    spanned = max(one["left"], other["left"]) - min(one["right"], other["right"])
    return shared / spanned * min(first, second) / max(first, second)


@kernel
def agreements(some: Patches, others: Patches) -> np.ndarray:
    """(N, M) of each with each; 0 where it is under AGREES."""
    table = np.zeros((len(some), len(others)))
    for row, one in enumerate(some):
        for column, other in enumerate(others):
            value = agreement(one, other)
            table[row, column] = value if value >= AGREES else 0.0
    return table
