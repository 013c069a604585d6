"""The whole examination, the same for a bag and for a live system."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from pcd_ros.messages import Packet
from pcd_ros.recordings.bag import Bag
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.tools.doctor.choices import Choices, check_choices, choose
from pcd_ros.tools.doctor.findings import Finding, Level
from pcd_ros.tools.doctor.geometry import check_camera, check_transforms, guess_base_frame
from pcd_ros.tools.doctor.model import check_model
from pcd_ros.tools.doctor.picture import draw_calibration
from pcd_ros.tools.doctor.streams import check_messages, check_rates, check_stages
from pcd_ros.tools.doctor.survey import RANGE_ROLES, Survey
from pcd_ros.tools.doctor.vehicle import Description, describe_vehicle

_MOST_HELD = 1e9  # bytes: five seconds of a raw 1080p camera


class Source(Protocol):
    """Where the packets come from."""

    topics: dict[str, str]  # the type of each

    def peek(self, topic: str) -> Any:
        """A first message of an image or cloud topic; None if there is none."""

    def listen(self, roles: dict[str, Role]) -> Generator[Packet, None, None]:
        """The packets of these topics. Each call listens anew."""

    def findings(self, roles: dict[str, Role]) -> Iterator[Finding]:
        """What is wrong with the source itself, after listening."""


class Recording:
    """A bag as a source."""

    def __init__(self, bag: Bag) -> None:
        self.topics, self._bag = bag.topics, bag

    def peek(self, topic: str) -> Any:
        return self._bag.peek(topic)

    def listen(self, roles: dict[str, Role]) -> Generator[Packet, None, None]:
        yield from self._bag.packets(roles)

    def findings(self, roles: dict[str, Role]) -> Iterator[Finding]:
        first, last = self._bag.span
        yield Finding(Level.OK, "bag", f"{len(self.topics)} topics; {last - first:.1f} s of it were examined")
        yield from (Finding(Level.WARNING, "bag", warning) for warning in self._bag.warnings)


@dataclass(frozen=True)
class Examination:
    """What was found."""

    findings: list[Finding]
    choices: Choices
    base_frame: str
    picture: np.ndarray | None  # BGR
    vehicle: Description | None


def examine(source: Source, settings: Settings) -> Examination:
    """Listen to `source` and run every check. Where the nodes would stop, go on with a guess, to find the rest."""
    choices = choose(source.topics, settings.inputs, source.peek)
    roles = choices.selection.roles
    mounted = {topic: role for topic, role in roles.items() if role in (Role.TF, Role.TF_STATIC, *RANGE_ROLES)}
    base_frame = settings.base_frame
    if set(mounted.values()) & set(RANGE_ROLES):
        with closing(source.listen(mounted)) as packets:
            base_frame = guess_base_frame(packets, roles, settings)
    with closing(source.listen(roles)) as arriving:
        heard, cut = (arriving, []) if isinstance(source, Recording) else _held(arriving)
        survey = Survey(settings.model_copy(update={"base_frame": base_frame}), choices.selection, heard)
    picture, calibration = draw_calibration(survey)
    findings = [
        *source.findings(roles),
        *cut,
        *check_choices(choices, source.topics),
        *check_rates(survey),
        *check_messages(survey),
        *_check_base_frame(settings.base_frame, base_frame),
        *check_transforms(survey, base_frame),
        *(finding for camera in survey.cameras for finding in check_camera(survey, camera)),
        *calibration,
    ]
    findings += [*check_stages(survey, findings), *check_model(settings, survey)]
    return Examination(findings, choices, base_frame, picture, describe_vehicle(survey, base_frame))


def _held(heard: Iterable[Packet]) -> tuple[Iterable[Packet], list[Finding]]:
    """All that a live system sends. Working on it meanwhile would delay the rest, and pass for the sensors' faults."""
    packets, size = [], 0
    for packet in heard:
        packets.append(packet)
        if (size := size + len(packet.raw)) > _MOST_HELD:
            text = f"listening ended after {packet.time - packets[0].time:.1f} s, when {size / 1e9:.0f} GB had arrived"
            return packets, [Finding(Level.OK, "system", text)]
    return packets, []


def _check_base_frame(named: str, guessed: str) -> Iterator[Finding]:
    if guessed != named:
        remedy = f"set base_frame to a frame with x forward and z up. The checks and the settings file use {guessed}."
        yield Finding(Level.FAULT, "tf", f"base_frame is {named}, which is in no transform", remedy)
