"""Profiles: the evidence of earlier drives, and its files."""

from pcd_ros.envelope.profile.file import load_profile, write_profile
from pcd_ros.envelope.profile.offline import profile_of
from pcd_ros.envelope.profile.saving import require_replaceable, save_profile
from pcd_ros.envelope.profile.stored import Profile, grown, pool

__all__ = [
    "Profile",
    "grown",
    "load_profile",
    "pool",
    "profile_of",
    "require_replaceable",
    "save_profile",
    "write_profile",
]
