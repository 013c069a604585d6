"""Which topics the nodes would take, a guess wherever they would wait for the user, and what else could be used."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pcd_ros.sensors.topics import TYPES, Peek, Selection, choose_inputs, is_ours
from pcd_ros.sensors.types import Role
from pcd_ros.settings.inputs import UNUSED, InputSettings
from pcd_ros.tools.doctor.findings import Finding, Level

_LIKELY = re.compile(r"front|forward|concatenated|top|center|centre|main|vehicle|odom|tracking")
_UNLIKELY = re.compile(r"rear|back|left|right|side|debug|infra|mono|ground|map|ransac|cluster")
_OFFERS = {  # what a topic that is only used when named can do, and the role whose types it has
    Role.DETECTIONS: ("can replace the built-in detector", Role.DETECTIONS),
    Role.DETECTIONS_3D: ("can be scored", Role.OBJECTS),  # not by its own types, which take in every cloud
    Role.OBJECTS: ("can serve as a reference", Role.OBJECTS),
}


@dataclass(frozen=True)
class Choices:
    """The inputs with every guess filled in."""

    selection: Selection
    guesses: dict[Role, tuple[str, list[str]]]  # why the nodes would wait, and all the topics that fit
    offers: dict[Role, list[str]]  # the user's own detections and objects that are not in use


def choose(topics: dict[str, str], inputs: InputSettings, peek: Peek) -> Choices:
    """Choose as the nodes do. One guess at a time, because the camera decides which CameraInfo fits."""
    guesses: dict[Role, tuple[str, list[str]]] = {}
    while True:
        selection = choose_inputs(topics, inputs, peek)
        offers = {
            role: sorted(
                topic
                for topic in topics.keys() - selection.roles
                if topics[topic] in TYPES[like] and not is_ours(topic, topics)
            )
            for role, (_, like) in _OFFERS.items()
        }
        if not (question := _question(selection, inputs, offers)):
            return Choices(selection, guesses, {role: offered for role, offered in offers.items() if offered})
        role, why, fitting = question
        guesses[role] = why, fitting
        inputs = inputs.model_copy(update=_guess(role, fitting, selection, inputs))


def check_choices(choices: Choices, topics: dict[str, str]) -> Iterator[Finding]:
    """What would keep the nodes waiting, and what they pass over."""
    selection = choices.selection
    for role, (why, _) in choices.guesses.items():
        guess = ", ".join(selection.topics(role))
        yield Finding(
            Level.FAULT, "topics", why, f"set inputs.{role.value}. The checks and the settings file use {guess}."
        )
    for role, problem in selection.problems.items():
        remedy = f"publish or record that topic, or give its name as inputs.{role.value}."
        yield Finding(Level.FAULT, "topics", problem, remedy)
    for topic, why in selection.left_out.items():
        can_be_read = any(topics[topic] in types for types in TYPES.values())
        remedy = "name it under inputs if it is wanted." if can_be_read else ""
        yield Finding(Level.WARNING, "topics", f"{topic} is left out: {why}", remedy)
    for role, offered in choices.offers.items():
        for topic in offered:
            text = f"{topic} ({topics[topic]}) {_OFFERS[role][0]}: name it as inputs.{role.value}"
            yield Finding(Level.OK, "also found", text)


def _question(
    selection: Selection, inputs: InputSettings, offers: dict[Role, list[str]]
) -> tuple[Role, str, list[str]] | None:
    """The next role that the user would have to name, why, and the topics that fit it."""
    for role, fitting in selection.several.items():
        return role, selection.problems[role], fitting
    if (
        not selection.cameras
        and not inputs.detections
        and offers[Role.DETECTIONS]
        and not inputs.camera_info[1:] + inputs.references[1:]
    ):
        return Role.DETECTIONS, selection.problems[Role.IMAGE], offers[Role.DETECTIONS]
    if (Role.IMAGE, "") in selection.lacking and not inputs.detections_3d and offers[Role.DETECTIONS_3D]:
        return Role.DETECTIONS_3D, selection.problems[Role.IMAGE], offers[Role.DETECTIONS_3D]
    if Role.LIDAR in selection.problems and not inputs.lidar and not inputs.objects and offers[Role.OBJECTS]:
        return Role.OBJECTS, selection.problems[Role.LIDAR], offers[Role.OBJECTS]
    return None


def _guess(role: Role, fitting: list[str], selection: Selection, inputs: InputSettings) -> dict[str, Any]:
    """Settings that answer the question about `role`."""
    cameras = selection.cameras
    if role is Role.IMAGE:
        images: list[str] = []
        for listed in inputs.detections or inputs.camera_info or inputs.references:
            images.append(_likeliest([topic for topic in fitting if topic not in images] or [UNUSED], listed))
        return {"image": tuple(images)}
    if role is Role.CAMERA_INFO:
        # With every camera's entry named, the question cannot come again.
        infos = [camera.camera_info or _likeliest(fitting, camera.image or camera.detections) for camera in cameras]
        return {"image": tuple(camera.image or UNUSED for camera in cameras), "camera_info": tuple(infos)}
    guess = _likeliest(fitting)
    if role is Role.REFERENCES and len(cameras) > 1:
        owner = _likeliest([camera.name for camera in cameras], guess)
        references = tuple(guess if camera.name == owner else UNUSED for camera in cameras)
        return {"image": tuple(camera.image or UNUSED for camera in cameras), "references": references}
    return {role.value: guess if isinstance(getattr(inputs, role.value), str) else (guess,)}


def _likeliest(topics: Sequence[str], partner: str = "") -> str:
    """The topic whose name shares most with its `partner`'s, as camera1 with rois1, or else sounds the main one."""

    def words(topic: str) -> set[str]:
        return set(re.findall(r"[a-z]+|\d+", topic.lower()))

    return max(
        topics,
        key=lambda each: (len(words(each) & words(partner)), len(_LIKELY.findall(each)) - len(_UNLIKELY.findall(each))),
    )
