"""Boxes that are right but written in another convention, told by the misreading that puts them on their objects."""

from collections import deque
from collections.abc import Callable

import numpy as np

from pcd_ros import boxes

_LINED_UP = 0.5  # IoU
_FRAMES = 30  # with objects and detections, that are judged together
_FEWEST_SIGHTINGS, _FEWEST_OBJECTS = 10, 2  # one object can line up by chance for as long as it is in view
_BETTER = 3  # times as many objects as line up with the boxes as they are

# What went wrong, and the true centre and size from those that were sent and the image's width and height.
_MISTAKES: dict[str, Callable[..., tuple[np.ndarray, ...]]] = {
    "give the top left corner as the centre": lambda x, y, w, h, *_: (x + w / 2, y + h / 2, w, h),
    "give the bottom right corner as the size": lambda x, y, w, h, *_: (x, y, 2 * (w - x), 2 * (h - y)),
    "give two corners as the centre and the size": lambda x, y, w, h, *_: ((x + w) / 2, (y + h) / 2, w - x, h - y),
    "give half the size": lambda x, y, w, h, *_: (x, y, 2 * w, 2 * h),
    "give twice the size": lambda x, y, w, h, *_: (x, y, w / 2, h / 2),
    "have width and height swapped": lambda x, y, w, h, *_: (x, y, h, w),
    "have x and y swapped": lambda x, y, w, h, *_: (y, x, h, w),
    "are mirrored left to right against the range sensors": lambda x, y, w, h, width, _: (width - x, y, w, h),
    "count y from the bottom of the image": lambda x, y, w, h, _, height: (x, height - y, w, h),
    "are those of the image upside down": lambda x, y, w, h, width, height: (width - x, height - y, w, h),
    "are those of the image turned left": lambda x, y, w, h, width, _: (width - y, x, h, w),
    "are those of the image turned right": lambda x, y, w, h, _, height: (y, height - x, h, w),
    "lie half their height too high; see that no 2D box gives a corner, and no 3D box its bottom, as the centre": (
        lambda x, y, w, h, *_: (x, y + h / 2, w, h)
    ),
}


class BoxConventions:
    """Follows one camera. Its verdict stands until the boxes line up as they are: an empty road mends nothing."""

    def __init__(self) -> None:
        self.mistake = ""
        self._right = 0  # sightings that lined up before any mistake showed
        self._frames: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=_FRAMES)  # tracks, and which line up how

    @property
    def were_right(self) -> bool:
        """Whether the boxes lined up at first, which speaks for a knocked camera and not for a convention."""
        return self._right >= _FEWEST_SIGHTINGS

    def add(self, tracks: np.ndarray, expected: np.ndarray, found: np.ndarray, size: tuple[int, int]) -> None:
        """Take the ids and (N, 4) image boxes of well measured objects, and (M, 4) confident detections."""
        if not len(tracks) or not len(found):
            return
        lined_up = np.zeros((1 + len(_MISTAKES), len(tracks)), bool)
        lined_up[0] = (boxes.iou(expected, found) > _LINED_UP).any(axis=1)
        if self.mistake or 2 * lined_up[0].sum() < min(len(tracks), len(found)):
            sent = *((found[:, :2] + found[:, 2:]) / 2).T, *(found[:, 2:] - found[:, :2]).T
            meant = np.hstack([mend(*sent, *size) for mend in _MISTAKES.values()]).T
            overlap = boxes.iou(expected, np.hstack([meant[:, :2] - meant[:, 2:] / 2, meant[:, :2] + meant[:, 2:] / 2]))
            lined_up[1:] = (overlap.reshape(len(tracks), len(_MISTAKES), -1) > _LINED_UP).any(axis=2).T
        self._right += int(lined_up[0].sum()) * (not lined_up[1:].any())
        self._frames.append((tracks, lined_up))
        if lined_up[1:].any() or self.mistake:
            self._judge()

    def _judge(self) -> None:
        tracks, lined_up = (np.hstack(each) for each in zip(*self._frames, strict=True))
        count = lined_up.sum(axis=1)
        best = 1 + count[1:].argmax()
        objects = len(set(tracks[lined_up[best]].tolist()))
        if count[0] >= max(count[best], _FEWEST_SIGHTINGS):
            self.mistake = ""
        elif count[best] >= max(_FEWEST_SIGHTINGS, _BETTER * count[0]) and objects >= _FEWEST_OBJECTS:
            self.mistake = f"its boxes {list(_MISTAKES)[best - 1]}"
