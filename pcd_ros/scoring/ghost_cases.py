"""A detector's own objects, each held open until it is known whether the other sensors refute it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from pcd_ros.compiled import Record
from pcd_ros.ghosts import Ghost
from pcd_ros.scoring.outlook import Outlook
from pcd_ros.world.kinds import A_CAR, WIDTH

OVER_AFTER = 2.0  # s without a detection
LONGEST_OPEN = 10.0  # s after which the frames of one that lasts are decided


class Finding(IntEnum):
    """What the other sensors say of one detection. Of several findings the greatest holds."""

    UNKNOWN = 0
    OCCUPIED = 1  # something is at its place, though nothing that is known to be an object
    REFUTED = 2
    BORNE_OUT = 3


class _Doubt(NamedTuple):
    frame: Outlook
    patch: Record
    finding: int
    box: np.ndarray | None


@dataclass
class _Case:
    seen: float = 0.0
    borne_out_at: float = -math.inf
    is_counted: bool = False
    doubts: list[_Doubt] = field(default_factory=list)  # its frames that nothing has borne out, lately or soon after


class GhostCases:
    """An object is a ghost while nothing bears it out, if it is refuted more often than its place is occupied."""

    def __init__(self, camera: str, classes: list[str], path_width: float, vouched: float = math.inf) -> None:
        """A frame that is borne out clears its object for `vouched` seconds before and after."""
        self._camera, self._classes, self._path_width, self._vouched = camera, classes, path_width, vouched
        self._cases: dict[int, _Case] = {}

    def add(self, frame: Outlook, patches: np.ndarray, findings: np.ndarray, box: np.ndarray | None = None) -> None:
        """Take in the patches of a frame's detections, the finding on each, and their image boxes."""
        columns = patches["identity"].tolist(), patches["label"].tolist(), findings.tolist()
        for at, (number, label, finding) in enumerate(zip(*columns, strict=True)):
            case = self._cases.get(number) or self._cases.setdefault(number, _Case())
            case.seen = frame.stamp
            if finding == Finding.BORNE_OUT:
                case.borne_out_at = frame.stamp
                while case.doubts and frame.stamp - case.doubts[-1].frame.stamp <= self._vouched:
                    case.doubts.pop()
            elif label >= 0 and frame.stamp - case.borne_out_at >= self._vouched:
                case.doubts.append(_Doubt(frame, patches[at], finding, None if box is None else box[at]))

    def due(self, stamp: float = math.inf) -> tuple[tuple[Ghost, ...], int]:
        """The frames of the ghosts that are decided by a time, and how many of those ghosts are new."""
        frames, new = list[Ghost](), 0
        for number, case in list(self._cases.items()):
            is_over = stamp - case.seen > OVER_AFTER
            if case.doubts and (is_over or stamp - case.doubts[0].frame.stamp > LONGEST_OPEN):
                decided = [each for each in case.doubts if stamp - each.frame.stamp > OVER_AFTER]
                findings = [each.finding for each in case.doubts]
                del case.doubts[: len(decided)]
                if findings.count(Finding.REFUTED) > findings.count(Finding.OCCUPIED):
                    frames += map(self._ghost, decided)
                    new, case.is_counted = new + (not case.is_counted), True
            if is_over:
                del self._cases[number]
        return tuple(frames), new

    def _ghost(self, doubt: _Doubt) -> Ghost:
        frame, patch, _, box = doubt
        place = frame.view.placement.origin + complex(patch["centre"]) * frame.view.placement.facing
        ghost = Ghost(
            time=frame.stamp,
            camera=self._camera,
            number=int(patch["identity"]),
            class_name=self._classes[patch["label"]],
            confidence=float(patch["confidence"]),
            x=place.real,
            y=place.imag,
            in_path=is_in_path(place, patch, frame, self._path_width),
        )
        return ghost if box is None else ghost._replace(box=tuple(box.tolist()))


def is_in_path(place: complex, patch: Record, frame: Outlook, width: float) -> bool:
    """Whether a patch, at this place in base_frame, reaches into the path that the vehicle is on."""
    own = min((patch["left"] - patch["right"]) * abs(patch["centre"]), A_CAR.typical[WIDTH])  # its side may show too
    aside = place.imag - frame.ego.curvature * abs(place) ** 2 / 2
    return bool(place.real * math.cos(frame.ego.course) > 0 and abs(aside) < (width + own) / 2)
