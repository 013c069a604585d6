"""Sightings as whole road users of a kind, ready to be projected into the image."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from pcd_ros.compiled import Integers, Matrix, array_of, kernel
from pcd_ros.scoring.camera.occlusion import Occluders, hidden_share
from pcd_ros.scoring.camera.sightings import Sightings
from pcd_ros.scoring.camera.view import Placement, put_in_camera
from pcd_ros.world.geometry import along, bearing_of, distance_to_box, store
from pcd_ros.world.kinds import KindTable
from pcd_ros.world.tracking.size import completed

PARTLY_HIDDEN = 0.4  # of an object's box; up to this it is evidence
MOST_HIDDEN = 1 - PARTLY_HIDDEN  # and up to this it gives a sample

BOX_3D = np.dtype(
    [
        ("centre", np.complex128),  # in the view frame
        ("heading", np.complex128),
        ("sides", np.float64, 2),
        ("height", np.float64),
        ("ground", np.float64),  # z under it
        ("is_whole", np.bool_),  # its source gave its whole size
        ("slack", np.float64),  # m by which its place may be off
        ("distance", np.float64),  # from base_frame
        ("bearing", np.float64),
        ("hidden", np.float64),  # the share of it
    ],
    align=True,
)
Boxes3D = Annotated[np.ndarray, array_of(BOX_3D)]


@kernel
def complete(
    sightings: Sightings,
    rows: Integers,
    kind: Integers,
    kinds: KindTable,
    occluders: Occluders,
    camera: Placement,
    camera_from_view: Matrix,
) -> tuple[np.ndarray, np.ndarray]:
    """The 3D boxes of these rows as these kinds, and their (N, 8, 3) corners in the camera's frame."""
    boxes, corners = np.zeros(len(rows), BOX_3D), np.empty((len(rows), 8, 3))
    base = along(-camera.origin, camera.facing)
    for at, box in enumerate(boxes):
        each = sightings[rows[at]]
        shift, sides, height = completed(each, each["outline"], kinds[kind[at]])
        centre, heading = each["centre"] + shift, each["heading"]
        box["centre"], box["heading"], box["height"] = centre, heading, height
        box["ground"], box["is_whole"], box["slack"] = each["ground"], each["is_whole"], each["slack"]
        store(box["sides"], sides)
        # If the stamps are off, a late detector looks the same as a late LiDAR. The nearer reading is the safe one.
        box["distance"] = min(
            distance_to_box(centre - base, heading, sides),
            distance_to_box(each["stamped"] + shift - base, heading, sides),
        )
        in_base = camera.origin + centre * camera.facing
        box["bearing"] = bearing_of(in_base.real, in_base.imag)
        box["hidden"] = hidden_share(occluders, each, each["swept"] + shift, sides, height)
        for corner in range(8):  # its three bits say which end of each axis
            first = sides[0] if corner & 1 else -sides[0]
            second = sides[1] if corner & 2 else -sides[1]
            place, z = centre + complex(first, second) / 2 * heading, each["ground"] + height * (corner >> 2)
            put_in_camera(corners[at, corner], place, z, camera_from_view)
    return boxes, corners
