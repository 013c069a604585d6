"""The settings' faults in a recording."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from pcd_ros.messages import Packet
from pcd_ros.recordings.bag import Bag
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.settings import Settings


def with_faults(
    bag: Bag, settings: Settings, roles: Mapping[str, Role], cameras: Sequence[CameraTopics]
) -> Iterator[Packet]:
    """The packets of these topics."""
    if not settings.faults:
        return bag.packets(roles)
    from pcd_ros.simulation.faults import inject  # brings in the simulator, which takes a tenth of a short replay

    return inject(bag.packets(roles), settings, roles, cameras)
