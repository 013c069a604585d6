"""The reference objects that stand in for labels."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from pcd_ros.settings.group import Group


class ReferenceSettings(Group):
    """The reference objects that stand in for labels."""

    max_range: float = Field(250.0, ge=10, le=500)
    """Metres. LiDAR and radar returns beyond it are ignored. Your own image boxes are taken to reach this far."""
    path_width: float = Field(2.2, gt=0, le=50)
    """Metres that the vehicle needs. What reaches into a path this wide undetected limits the range to its distance."""
    sizes: dict[str, Annotated[tuple[PositiveFloat, ...], Field(min_length=3, max_length=3)]] = {}
    """By class, the length, width and height in metres of a class whose labels are no known kind of road user."""
