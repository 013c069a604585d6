"""The rolling model, the profile and the vehicle's braking."""

from pydantic import Field

from pcd_ros.settings.group import Group


class EnvelopeSettings(Group):
    """The rolling model, the profile and the vehicle's braking."""

    profile: str = ""
    """Path of a profile to start from."""
    max_age: float = Field(86400.0, gt=0)
    """Seconds after which a sample of this drive no longer counts. Time spent standing is not counted."""
    bumper_offset: float = Field(4.0, ge=0)
    """Metres from the origin of `base_frame` to the front bumper. The default suits a car's rear axle."""
    reaction_time: float = Field(0.5, ge=0)
    """Seconds from a detection until the brakes act in full."""
    deceleration: float = Field(4.0, gt=0)
    """Braking in m/s² that the vehicle can count on. The default suits a wet road."""
    detector_latency: float = Field(0.1, ge=0)
    """Seconds from an image to its detections. A longer latency that is measured live takes its place."""
    detector_period: float = Field(0.1, ge=0)
    """Seconds between detection frames. A longer period that is measured takes its place."""
