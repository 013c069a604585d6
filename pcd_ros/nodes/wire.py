"""Generated message types by name, and the QoS of our topics."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, LivelinessPolicy, QoSProfile, ReliabilityPolicy

from pcd_ros.errors import InputError
from pcd_ros.outputs.topics import ENVELOPE_LIFETIME

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
SENSOR = QoSProfile(
    depth=10, reliability=ReliabilityPolicy.BEST_EFFORT
)  # a second of clouds, or a third of a second of video
BUSY_SENSOR = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)  # a second of tf or odometry
RELIABLE = QoSProfile(depth=100)  # half a second of six cameras' reports
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED_NEWEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATCHED_BRIEFLY = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL, lifespan=Duration(seconds=1))
# Liveliness is asserted by publishing, so that a hung node loses it as a dead one does.
ENVELOPE = QoSProfile(
    depth=1,
    deadline=Duration(seconds=ENVELOPE_LIFETIME),
    liveliness=LivelinessPolicy.MANUAL_BY_TOPIC,
    liveliness_lease_duration=Duration(seconds=ENVELOPE_LIFETIME),
)


def ros_type(type_name: str) -> Any:
    """The generated class of a type such as sensor_msgs/msg/Image."""
    package, _, name = type_name.split("/")
    try:
        return getattr(import_module(f"{package}.msg"), name)
    except (ImportError, AttributeError):
        raise InputError(f"the message type {type_name} is not installed") from None


def is_latched(publishers: Sequence[Any]) -> bool:
    """Whether a latched subscription suits all of a topic's publishers. Only such a one gets what was sent before."""
    offers = {(each.qos_profile.durability, each.qos_profile.reliability) for each in publishers}
    return offers == {(LATCHED.durability, LATCHED.reliability)}


def is_installed(type_name: str) -> bool:
    """Whether `ros_type` finds a type."""
    with suppress(InputError):
        return bool(ros_type(type_name))
    return False


def filled(message: Any, fields: Mapping[str, Any]) -> Any:
    """A generated message with these fields. Each value takes its field's type: rclpy sends an int as a float of 0."""
    for name, value in fields.items():
        old = getattr(message, name)
        setattr(message, name, filled(old, value) if isinstance(value, Mapping) else type(old)(value))
    return message
