"""A packet that stays in its process."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from pcd_ros.messages import Packet, serialize


class Unsent(Packet):
    """It keeps the message that it was made of, and is serialised only if someone reads its bytes."""

    @classmethod
    def of(cls, topic: str, time: float, message: Any) -> Packet:
        """The packet that carries a message from `build`, which must not be changed afterwards."""
        packet = cls(topic, message.__msgtype__, time, b"")
        del vars(packet)["raw"]
        vars(packet)["_message"] = message
        return packet

    @cached_property
    def raw(self) -> bytes:  # type: ignore[override]
        """The CDR bytes."""
        return serialize(self.message)
