"""What the tools hold each encounter against."""

from pydantic import Field

from pcd_ros.settings.group import Group


class RiskSettings(Group):
    """What the tools hold each encounter against. The nodes ignore these."""

    speed_limit: float = Field(0.0, ge=0, le=100)
    """m/s for which an object has to be confirmed in time. 0 takes the limit that the assured range gives."""
    late_share: float = Field(0.01, ge=1e-9, lt=1)
    """The share of objects that may come too late. The tools say how much more driving would show it."""
