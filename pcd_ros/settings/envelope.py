"""The rolling model, the profile and the vehicle's braking."""

from __future__ import annotations

from os.path import realpath

from pydantic import Field, model_validator

from pcd_ros.settings.group import Group


class EnvelopeSettings(Group):
    """The rolling model, the profile and the vehicle's braking."""

    profile: str = ""
    """Path of a profile to start from."""
    growing_profile: str = ""
    """Path of a profile that the nodes start from, add each drive to, and make if need be. Replays leave it alone."""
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
    confirm_hits: int = Field(3, ge=1)
    """Good frames, within `confirm_frames`, that the vehicle's tracker needs to confirm an object."""
    confirm_frames: int = Field(5, ge=1)
    """The frames within which it needs them."""
    creep_speed: float = Field(0.0, ge=0)
    """m/s at which the vehicle may go on without a range, as far as point clouds show the path to be free."""

    @model_validator(mode="after")
    def _one_file_has_one_use(self) -> EnvelopeSettings:
        if self.profile and self.growing_profile and realpath(self.profile) == realpath(self.growing_profile):
            raise ValueError("profile and growing_profile name one file; growing_profile alone also starts from it")
        return self

    @model_validator(mode="after")
    def _hits_fit_in_their_frames(self) -> EnvelopeSettings:
        if self.confirm_hits > self.confirm_frames:
            raise ValueError(f"confirm_hits is {self.confirm_hits}, but confirm_frames only {self.confirm_frames}")
        return self
