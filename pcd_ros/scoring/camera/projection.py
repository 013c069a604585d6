"""Sightings as whole road users of a kind, ready to be projected into the image."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from pcd_ros.compiled import Integers, Matrix, array_of, kernel
from pcd_ros.scoring.camera.occlusion import Occluders, hidden_share
from pcd_ros.scoring.camera.sightings import Sightings
from pcd_ros.world.geometry import bearing_of, distance_to_box
from pcd_ros.world.kinds import KindTable
from pcd_ros.world.tracking.tracks import completed

# Shares of an object's box. Up to the first it is evidence. One that is hidden by more than the second gives no sample.
PARTLY_HIDDEN, MOST_HIDDEN = 0.4, 0.6

BOX_3D = np.dtype(
    [
        ("centre", np.complex128),  # in the view frame
        ("heading", np.complex128),
        ("sides", np.complex128),
        ("height", np.float64),
        ("distance", np.float64),  # from base_frame
        ("bearing", np.float64),
        ("hidden", np.float64),  # the share of it
    ]
)
Boxes3D = Annotated[np.ndarray, array_of(BOX_3D)]


@kernel
def complete(
    sightings: Sightings, rows: Integers, kind: Integers, kinds: KindTable, occluders: Occluders,
    camera: complex, facing: complex, camera_from_view: Matrix,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    """The 3D boxes of these rows as these kinds, and their (N, 8, 3) corners in the camera's frame."""
    boxes, corners = np.zeros(len(rows), BOX_3D), np.empty((len(rows), 8, 3))
    base = -camera * facing.conjugate()
    for at, box in enumerate(boxes):
        each = sightings[rows[at]]
        shift, sides, height = completed(each, kinds[kind[at]])
        centre, heading = each["centre"] + shift, each["heading"]
        box["centre"], box["heading"], box["sides"], box["height"] = centre, heading, sides, height
        # If the stamps are off, a late detector looks the same as a late LiDAR. The nearer reading is the safe one.
        box["distance"] = min(
            distance_to_box(centre - base, heading, sides),
            distance_to_box(each["stamped"] + shift - base, heading, sides),
        )
        in_base = camera + centre * facing
        box["bearing"] = bearing_of(in_base.real, in_base.imag)
        box["hidden"] = hidden_share(
            occluders, each["id"], each["swept"] + shift, heading, sides, each["ground"], height
        )
        for corner in range(8):
            place = (
                centre + complex(sides.real * ((corner & 1) - 0.5), sides.imag * ((corner >> 1 & 1) - 0.5)) * heading
            )
            z = each["ground"] + height * (corner >> 2)
            for axis in range(3):
                turn = camera_from_view[axis]
                corners[at, corner, axis] = turn[0] * place.real + turn[1] * place.imag + turn[2] * z
    return boxes, corners
