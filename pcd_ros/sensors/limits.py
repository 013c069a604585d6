"""How large an input may be. Each limit is several times what the largest sensors of its kind send."""

from pcd_ros.errors import InputError

MAX_PIXELS = 64_000_000  # automotive cameras reach 17 million
MAX_POINTS = 5_000_000  # a 128-beam LiDAR with two returns gives 0.5 million a sweep
MAX_SCAN_RANGES = 20_000  # a safety scanner gives 2,750
MAX_RADAR_RETURNS = 200_000  # an imaging radar gives 30,000 a cycle
MAX_OBJECTS = 5_000  # detections, 3D boxes, references or radar tracks in a message; detectors keep 100 to 900
MAX_FRAMES = 5_000  # in the tf tree; a vehicle has under 200
MAX_MESSAGE_BYTES = 1 << 30  # also one chunk of a bag; the largest image allowed is half of it


def require_at_most(count: int, limit: int, what: str) -> None:
    """Refuse `count` of `what` past `limit`. Call it before the memory for them is taken."""
    if count > limit:
        raise InputError(f"more than the limit of {limit:,} {what}")
