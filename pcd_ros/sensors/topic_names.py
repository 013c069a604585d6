"""What the names of a camera's topics say: which belong together, and which form of the image each one is."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

TRANSPORTS = ("/compressed", "/ffmpeg", "/foxglove")  # what image_transport appends to an image's topic
_RECTIFIED = {"rect", "rectified", "undist", "undistort", "undistorted"}
_COLOUR = {"color", "colour"}
_GREY = {"mono", "gray", "grey"}
_FORMS = _RECTIFIED | _COLOUR | _GREY | {"raw", "compressed", "video", "h264", "h265"}
_FILLERS = {"image", "camera", "info"}


def absolute(topic: str) -> str:
    """A topic's name with its leading slash."""
    return "/" + topic.strip("/")


def without_transport(topic: str) -> str:
    """The image topic that a compressed one was made from."""
    return str(PurePosixPath(topic).parent) if topic.endswith(TRANSPORTS) else topic


def namespace(topic: str) -> PurePosixPath:
    """Where a topic's CameraInfo stands by convention."""
    return PurePosixPath(without_transport(topic)).parent


def named_rectified(image_topic: str) -> bool:
    """Whether a topic is named as image_proc and the camera drivers name rectified images."""
    return bool(_RECTIFIED.intersection(re.findall("[a-z]+", image_topic.lower())))


def camera_key(topic: str) -> tuple[str, ...]:
    """What is left of a name without the words for the image's form. The topics of one camera have the same."""
    return tuple(word for word in _words(without_transport(topic)) if word not in _FORMS | _FILLERS)


def preference(image_topic: str) -> tuple[int, int, int, str]:
    """Sorts the topics of one camera, the best first: a plain name, in colour, rectified, and not compressed.

    image_proc's `image_rect` is grey, so a rectified image comes before the raw one only if it says it is in colour.
    """
    words = set(_words(image_topic))
    rectified = named_rectified(image_topic)
    form = 3 if words & _GREY else 1 if not rectified else 0 if words & _COLOUR else 2
    return len(camera_key(image_topic)), form, image_topic.endswith(TRANSPORTS), image_topic


def forward_first(topic: str) -> tuple[bool, bool, str]:
    """Sorts cameras, the one that by its name looks ahead first."""
    name = topic.lower()
    return not re.search("front|forward", name), bool(re.search("left|right|side|rear|back", name)), topic


def nearest(topic: str, others: Iterable[str]) -> list[str]:
    """Those of `others` that are most likely of the same camera as `topic`."""
    own = namespace(topic)

    def kinship(other: str) -> tuple[bool, int, int]:
        home = namespace(other)
        shared = sum(own.is_relative_to(each) for each in (home, *home.parents))
        return camera_key(other) == camera_key(topic), shared, -len(home.parts)

    ranks = {other: kinship(other) for other in others}
    return [other for other, rank in ranks.items() if rank == max(ranks.values())]


def _words(topic: str) -> list[str]:
    return re.findall("[a-z0-9]+", topic.lower())
