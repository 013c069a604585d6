"""The process environment of the nodes: large messages arrive whole and quickly, and a respawn is known as one."""

import uuid
from collections.abc import Mapping

from pcd_ros.resources import share

RUN = "PCD_RUN"  # set by whoever respawns the nodes, to a value that is new at each deliberate start
PROFILE, FAST_DDS_2_PROFILE = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
WITH_FAST_DDS_2 = ("humble", "iron", "jazzy")
# glibc would map and unmap each frame's buffer, and the page faults cost more than the transport.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
# The matrices here are small: more BLAS threads would only spin on cores that the detector needs.
THREADS = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}


def tuned(environment: Mapping[str, str]) -> dict[str, str]:
    """`environment` with our DDS profiles and allocator settings, wherever it has none of its own."""
    config = share() / "config"
    result = ALLOCATOR | THREADS | {"CYCLONEDDS_URI": f"file://{config / 'cyclonedds.xml'}"} | dict(environment)
    if PROFILE not in environment and FAST_DDS_2_PROFILE not in environment:
        name = FAST_DDS_2_PROFILE if environment.get("ROS_DISTRO") in WITH_FAST_DDS_2 else PROFILE
        result[name] = str(config / "fastdds.xml")
    # On Humble this variable only adds a loopback transport, and leaves a profile's own open on every interface.
    if environment.get("ROS_LOCALHOST_ONLY") == "1":
        for name in (PROFILE, FAST_DDS_2_PROFILE):
            if result.get(name) == str(config / "fastdds.xml"):
                result[name] = str(config / "fastdds_localhost.xml")
    return result


def of_a_run(environment: Mapping[str, str]) -> dict[str, str]:
    """`environment` for the nodes of one launch. An empty PCD_RUN stays, so that a debugger can hold a node."""
    return tuned(environment) | {RUN: "" if environment.get(RUN) == "" else uuid.uuid4().hex}
