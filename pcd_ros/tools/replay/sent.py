"""What the detector node and the quality node would have sent, for the bag of outputs."""

from __future__ import annotations

from dataclasses import replace

from pcd_ros.messages import Packet
from pcd_ros.outputs import pack, topics
from pcd_ros.pipeline import Event
from pcd_ros.scoring.types import QualityReport
from pcd_ros.steps import Shot


def sent_for(event: Event, base_frame: str) -> Packet | None:
    """None for an input, and for the envelope, which the timeline records."""
    now, topic, data, answered = event
    if isinstance(data, QualityReport):
        return Packet.of(topic, now, pack.report_message(data, base_frame))
    if isinstance(data, Shot):
        health = replace(data.health, thumbnail_width=0, thumbnail=data.health.thumbnail[:0])  # 700 MB an hour
        return Packet.of(topics.absolute(topics.IMAGE_HEALTH), now, pack.image_health_message(health, data.header))
    return Packet.of(topic, now, pack.detections_message(data, answered.header)) if answered else None
