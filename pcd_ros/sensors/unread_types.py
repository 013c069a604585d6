"""Types that hold a range sensor's data in a form that is not read, and what to do about each."""

from collections.abc import Collection
from pathlib import PurePosixPath

from pcd_ros.sensors.topic_names import namespace

_DECODE = "run the driver's decoder, which turns these packets into PointCloud2"
_REMEDIES = {
    "MultiEchoLaserScan": "publish its first echo as LaserScan",
    "PointCloud": "publish it as PointCloud2",
    **dict.fromkeys(("VelodyneScan", "PandarScan", "PacketMsg", "NebulaPackets"), _DECODE),
}


def what_it_is(type_name: str) -> str:
    """A type's name, with how to convert it where that is known."""
    remedy = _REMEDIES.get(type_name.rpartition("/")[2])
    return f"a {type_name} ({remedy})" if remedy else f"a {type_name}"


def unread_sensors(types: dict[str, str], read: Collection[str]) -> dict[str, str]:
    """By topic, why a sensor goes unused."""
    return {
        topic: f"it is {what_it_is(type_name)}"
        for topic, type_name in sorted(types.items())
        if type_name.rpartition("/")[2] in _REMEDIES and not is_another_form(topic, read)
    }


def is_another_form(topic: str, read: Collection[str]) -> bool:
    """A topic beside or below one that is `read` is taken to be of the same sensor."""
    return any(namespace(topic) in (namespace(each), PurePosixPath(each)) for each in read)
