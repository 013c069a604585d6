"""Writes packets as a bag that `ros2 bag play` and Foxglove open."""

from __future__ import annotations

from pathlib import Path
from typing import Final

from rosbags.interfaces import Connection, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import StoragePlugin, Writer, WriterError

from pcd_ros.definitions import candidates, definition_in
from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, nanoseconds

_VERSION: Final = 8  # of the metadata; Humble cannot read the QoS of version 9
_LATCHED = Qos(
    history=QosHistory.KEEP_LAST,
    depth=100,  # static transforms may come in many messages
    reliability=QosReliability.RELIABLE,
    durability=QosDurability.TRANSIENT_LOCAL,
    deadline=QosTime(0, 0),
    lifespan=QosTime(0, 0),
    liveliness=QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=QosTime(0, 0),
    avoid_ros_namespace_conventions=False,
)


class BagWriter:
    """A new MCAP bag in the folder `path`, with its message definitions. It never replaces what is there."""

    def __init__(self, path: Path | str) -> None:
        try:
            self._writer = Writer(path, version=_VERSION, storage_plugin=StoragePlugin.MCAP)
        except WriterError:
            raise InputError(f"{path} exists already; a bag needs a new folder") from None
        self._connections: dict[str, Connection] = {}
        self._definitions: dict[str, str] = {}  # by topic: that of its first packet, which the others must follow

    def __enter__(self) -> BagWriter:
        self._writer.open()
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()

    def write(self, packet: Packet) -> None:
        """Add a packet at its time."""
        if packet.topic not in self._connections:
            qos = [_LATCHED] if packet.topic.endswith("/tf_static") else []
            stores = candidates(packet.type_name, packet.definition)
            if not stores:
                raise InputError(f"{packet.topic}: no definition of {packet.type_name} is known")
            self._connections[packet.topic] = self._writer.add_connection(
                packet.topic, packet.type_name, typestore=stores[0], offered_qos_profiles=qos
            )
            self._definitions[packet.topic] = definition_in(stores[0], packet.type_name)
        if packet.time < 0:
            raise InputError(f"a bag cannot hold the negative time {packet.time}")
        raw = packet.raw_as(self._definitions[packet.topic])
        self._writer.write(self._connections[packet.topic], nanoseconds(packet.time), raw)
