"""Our own messages as the next stage's input."""

from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

from pcd_ros.envelope.types import Envelope, Estimate, Sector, Status
from pcd_ros.messages import seconds_of
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import ClassReach, QualityReport
from pcd_ros.sensors.monitor import InputHealth
from pcd_ros.sensors.types import ImageHealth

Data = TypeVar("Data")


def _mirror(kind: type[Data], message: Any, **given: Any) -> Data:
    names = (field.name for field in fields(kind) if field.name not in given)  # type: ignore[arg-type]
    return kind(**{name: getattr(message, name) for name in names}, **given)


def _samples_of(message: Any) -> Samples:
    names = {name: np.array(getattr(message, name), str) for name in ("class_name", "camera")}
    return _mirror(Samples, message, box=message.box.reshape(-1, 4), **names)


def image_health_of(message: Any) -> ImageHealth:
    """The statistics in an ImageHealth message."""
    return _mirror(ImageHealth, message, stamp=seconds_of(message.header.stamp), frame_id=message.header.frame_id)


def report_of(message: Any) -> QualityReport:
    """The report in a QualityReport message."""
    return _mirror(
        QualityReport,
        message,
        stamp=seconds_of(message.header.stamp),
        samples=_samples_of(message.samples),
        provisional=_samples_of(message.provisional),
        inputs=tuple(_mirror(InputHealth, each) for each in message.inputs),
        speed=message.speed if message.speed_known else None,
        field_of_view=tuple(message.field_of_view.tolist()),
        references=(),
        refuted=(),
        place=tuple(message.place.tolist()),
        cameras=tuple(message.cameras),
        class_reach=tuple(_mirror(ClassReach, each) for each in message.class_reach),
    )


def envelope_of(message: Any) -> Envelope:
    """The envelope in a SafetyEnvelope message."""
    return _mirror(
        Envelope,
        message,
        status=Status(message.status),
        estimates=tuple(_mirror(Estimate, each, status=Status(each.status)) for each in message.estimates),
        required_classes=tuple(message.required_classes),
        field_of_view=tuple(message.field_of_view.tolist()),
        warnings=tuple(message.warnings),
        explanation=None,
    )


def coverage_of(message: Any) -> tuple[Sector, ...]:
    """The sectors in a Coverage message."""
    return tuple(_mirror(Sector, each, status=Status(each.status), explanation=None) for each in message.sectors)
