"""What the names of image topics say: which are a camera's, which belong together, and which form is the best."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath

Topics = tuple[str, ...]

TRANSPORTS = ("/compressed", "/ffmpeg", "/foxglove")  # what image_transport appends to an image's topic
_DEPTH = re.compile(r"/depth/|depth_to_|[dD]epth[^/]*$|/zstd$")
_PANORAMA = re.compile(r"/(range|signal|reflec|nearir)_image2?$")  # an Ouster LiDAR's
_OUSTER = re.compile(r"ouster|/os[_\d]")
_RECTIFIED = {"rect", "rectified", "undist", "undistort", "undistorted"}
_CORRECTED = _RECTIFIED | {"deskew", "deskewed", "compensated", "corrected"}
_COLOUR = {"color", "colour"}
_GREY = {"mono", "gray", "grey"}
_PACKED = {"compressed", "ffmpeg", "foxglove", "video", "h264", "h265", "hevc"}
_NOT_OF_THE_CAMERA = _RECTIFIED | _COLOUR | _GREY | _PACKED | {"raw", "image", "camera", "info"}


def absolute(topic: str) -> str:
    """A topic's name with its leading slash."""
    return "/" + topic.strip("/")


def namespace(topic: str) -> PurePosixPath:
    """Where an image's CameraInfo stands by convention."""
    return PurePosixPath(_without_transport(topic)).parent


def named_rectified(image_topic: str) -> bool:
    """Whether a topic is named as image_proc and the camera drivers name rectified images."""
    return bool(_RECTIFIED.intersection(re.findall("[a-z]+", image_topic.lower())))


def named_corrected(cloud_topic: str) -> bool:
    """Whether a topic is named as Autoware and others name a cloud that is corrected for the vehicle's motion."""
    return bool(_CORRECTED.intersection(re.findall("[a-z]+", cloud_topic.lower())))


def may_be_a_camera(topic: str, images: Topics) -> bool:
    """False for depth images and a LiDAR's panoramas. An Ouster offers `rgb_image` even if it sees no colour."""
    source = _without_transport(topic)
    if source.endswith("/rgb_image"):
        siblings = (_without_transport(other) for other in images if namespace(other) == namespace(topic))
        return not _OUSTER.search(source) and not any(map(_PANORAMA.search, siblings))
    return not _DEPTH.search(source) and not _PANORAMA.search(source)


@lru_cache(maxsize=8)  # the nodes ask several times a second
def group_by_camera(candidates: Topics, images: Topics, infos: Topics) -> tuple[tuple[Topics, ...], Topics]:
    """Each camera's topics among `candidates`, the best first, and those that lack a CameraInfo while others don't.

    Those are most often a detector's drawings. The camera that by its name looks ahead comes first.
    """
    forms: dict[Topics, Topics] = {}
    for topic in sorted(candidates, key=_preference):
        if _without_transport(topic) == topic or _without_transport(topic) not in candidates:
            forms[_camera_key(topic)] = (*forms.get(_camera_key(topic), ()), topic)
    calibrated: dict[str, Topics] = {}
    for topics in forms.values():
        for info in camera_infos(topics[0], images, infos)[:1]:
            if topics[0] in _nearest(info, (other[0] for other in forms.values())):
                calibrated.setdefault(info, topics)
    cameras = sorted(calibrated.values() or forms.values(), key=lambda topics: _forward_first(topics[0]))
    return tuple(cameras), tuple(topics[0] for topics in forms.values() if topics not in cameras)


@lru_cache(maxsize=256)
def camera_infos(topic: str, images: Topics, infos: Topics) -> Topics:
    """Those of `infos` nearest to `topic` by name, leaving out any that stands beside another camera's image."""
    own = namespace(topic)
    above = set(own.parents) - {PurePosixPath("/")}
    taken = {namespace(other) for other in images if _camera_key(other) != _camera_key(topic)} - above - {own}
    return _nearest(topic, (info for info in infos if namespace(info) not in taken))


def _without_transport(topic: str) -> str:
    return str(PurePosixPath(topic).parent) if topic.endswith((*TRANSPORTS, "/compressedDepth")) else topic


def _camera_key(topic: str) -> Topics:
    """What is left of a name without the words for the image's form. The topics of one camera have the same."""
    return tuple(word for word in _words(topic) if word not in _NOT_OF_THE_CAMERA)


def _preference(image_topic: str) -> tuple[int, int, bool, str]:
    """Sorts the topics of one camera, the best first: a plain name, in colour, rectified, and not compressed.

    image_proc's `image_rect` is grey, so a rectified image comes before the raw one only if it says it is in colour.
    """
    words = set(_words(image_topic))
    form = 3 if words & _GREY else 1 if not named_rectified(image_topic) else 0 if words & _COLOUR else 2
    return len(_camera_key(image_topic)), form, bool(words & _PACKED), image_topic


def _forward_first(topic: str) -> tuple[bool, bool, str]:
    name = topic.lower()
    return not re.search("front|forward", name), bool(re.search("left|right|side|rear|back", name)), topic


def _nearest(topic: str, others: Iterable[str]) -> Topics:
    """Those of `others` that are most likely of the same camera as `topic`."""
    own = namespace(topic)

    def kinship(other: str) -> tuple[bool, int, int]:
        home = namespace(other)
        shared = sum(own.is_relative_to(each) for each in (home, *home.parents))
        return _camera_key(other) == _camera_key(topic), shared, -len(home.parts)

    ranks = {other: kinship(other) for other in others}
    return tuple(other for other, rank in ranks.items() if rank == max(ranks.values()))


def _words(topic: str) -> list[str]:
    return re.findall("[a-z0-9]+", topic.lower())
