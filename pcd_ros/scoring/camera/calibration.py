"""Detections that are confident, but all in the wrong place: a knocked camera, or boxes in other pixels.

Weather weakens detections. These faults only displace them, and all by one rule.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import numpy as np

from pcd_ros import boxes
from pcd_ros.scoring.camera.frames import CONFIDENT, Frame
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.sensors.camera import Camera

MOST = 12  # objects, and twice as many detections, of one frame
LINED_UP, DISPLACED = 0.6, 0.45  # IoU, with both boxes grown by the next number
SLACK = np.radians(0.4)  # what completing a box can get wrong
TURNS = np.radians([0.7, 15])  # the least that is told from that, and the most that is looked for
FRAMES = 30  # with something to compare, that are judged together
FEWEST_SIGHTINGS = 5
MAJORITY = 0.6
DOUBT = (0.5, 1.0, 1.5)  # s of it: for a fault, for one that a lone object shows, and at most for which samples wait


@dataclass(frozen=True)
class _Look:
    """The N well measured objects of one frame, and its M confident detections."""

    stamp: float
    track: np.ndarray  # (N,)
    box: np.ndarray  # (N, 4)
    found: np.ndarray  # (M, 4)
    counts: np.ndarray  # (N, M) bool: of the same class

    def lined_up(self, scale: np.ndarray, shift: np.ndarray, slack: float, least: float = LINED_UP) -> np.ndarray:
        """(R, N) bool: the objects that have a detection on them, under R rules that scale and shift their boxes."""
        grown = np.array([-slack, -slack, slack, slack])
        moved = (self.box + grown) * scale[:, None] + shift[:, None]
        overlap = boxes.iou(moved.reshape(-1, 4), self.found + grown * scale.min()).reshape(*moved.shape[:2], -1)
        return ((overlap > least) & self.counts).any(axis=2)


_AS_THEY_ARE = np.ones((1, 4)), np.zeros((1, 4))


class Calibration:
    """Looks for one rule that explains the objects which have no detection on them."""

    def __init__(self) -> None:
        self.turned = ""  # how the camera has moved. It stays until detections line up: an empty road mends nothing
        self.misplaced = ""  # likewise, how the detections' pixels differ from the image's
        self.doubted_since = np.inf
        self._rule = _AS_THEY_ARE
        self._looks: deque[_Look] = deque(maxlen=FRAMES)  # since the doubt, or during a fault since they line up
        self._lined_up: deque[int] = deque(maxlen=FRAMES * MOST)  # tracks

    @property
    def fault(self) -> bool:
        """Whether frames say nothing of the detector now."""
        return bool(self.turned or self.misplaced)

    def in_doubt(self, stamp: float) -> bool:
        """Whether the frame at `stamp` may yet turn out to be part of a fault."""
        return bool(self._looks) and self._looks[-1].stamp == stamp and stamp - self.doubted_since < DOUBT[2]

    def start_over(self) -> None:
        """Forget the doubt, which something else has explained."""
        self._looks.clear()

    def check(self, frame: Frame, hypotheses: Hypotheses, witnesses: np.ndarray) -> None:
        """Take in the hypotheses of one frame that are well measured."""
        witnesses, camera = witnesses[:MOST], frame.view.camera
        columns = np.flatnonzero(frame.detections.confidence >= CONFIDENT)[: 2 * MOST]
        if not len(witnesses) or not len(columns):
            return
        track = frame.sightings["id"][hypotheses.row[witnesses]]
        if (
            not self.fault
            and not self._looks
            and 2 * np.count_nonzero(hypotheses.iou[witnesses] > LINED_UP) > len(witnesses)
        ):
            self._lined_up.extend(track.tolist())
            return
        counts = frame.counts_for[hypotheses.label[witnesses]][:, columns]
        look = _Look(frame.stamp, track, hypotheses.box[witnesses], frame.detections.box[columns], counts)
        slack = SLACK * camera.focal[0]
        aligned = look.lined_up(*_AS_THEY_ARE, slack, LINED_UP if self.fault else DISPLACED)[0]
        if self.fault:
            self._look_for_recovery(look, aligned.sum() - look.lined_up(*self._rule, slack).sum())
            return
        self._lined_up.extend(track[aligned].tolist())
        rules = _proposals(look, aligned, camera)
        if len(rules[0]) and look.lined_up(*rules, slack).sum(axis=1).max() > aligned.sum():
            self.doubted_since = self.doubted_since if self._looks else look.stamp
            self._looks.append(look)
            self._look_for_rule(rules, slack, camera)
        elif aligned.any():
            self._looks.clear()

    def _look_for_recovery(self, look: _Look, better: int) -> None:
        if better < 0:
            self._looks.clear()
        elif better:
            self._looks.append(look)
            if len(self._looks) >= FEWEST_SIGHTINGS:
                self.turned = self.misplaced = ""
                self._looks.clear()

    def _look_for_rule(self, rules: tuple[np.ndarray, np.ndarray], slack: float, camera: Camera) -> None:
        looks = self._looks
        if len(looks) < 3 or (lasted := looks[-1].stamp - looks[0].stamp) < DOUBT[0]:
            return
        under_rules = np.hstack([look.lined_up(*rules, slack) for look in looks])
        as_they_are = np.hstack([look.lined_up(*_AS_THEY_ARE, slack, DISPLACED)[0] for look in looks])
        gained, lost = under_rules & ~as_they_are, (as_they_are & ~under_rules).sum(axis=1)
        best = (gained.sum(axis=1) - lost).argmax()
        possible = sum(min(len(look.box), len(look.found)) for look in looks) - (as_they_are & under_rules[best]).sum()
        tracks = set(np.concatenate([look.track for look in looks])[gained[best]].tolist())
        # One detection beside one piece of clutter can be chance.
        believed = len(tracks) > 1 or (tracks <= set(self._lined_up) and lasted >= DOUBT[1])
        if not believed or gained[best].sum() < max(FEWEST_SIGHTINGS, MAJORITY * possible):
            return
        self._rule = scale, shift = rules[0][best, None], rules[1][best, None]
        looks.clear()
        if (scale == 1).all():
            right, down = np.degrees(shift[0, :2] / camera.focal)
            self.turned = (
                f"the camera has turned {abs(right):.1f}° {'left' if right > 0 else 'right'} and "
                f"{abs(down):.1f}° {'up' if down > 0 else 'down'} against the LiDAR"
            )
        else:
            self.misplaced = (
                f"its boxes do not fit the image of {camera.width} x {camera.height} pixels, but one of about "
                f"{scale[0, 0] * camera.width:.0f} x {scale[0, 1] * camera.height:.0f}; publish the image's pixels"
            )


def _proposals(look: _Look, aligned: np.ndarray, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    """(R, 4) scales and shifts: each turn and each change of pixels that would put an object on a detection."""
    row, column = np.nonzero(look.counts & ~aligned[:, None])
    box, found = look.box[row], look.found[column]
    (middle, size), (its_middle, its_size) = (
        ((each[:, :2] + each[:, 2:]) / 2, each[:, 2:] - each[:, :2]) for each in (box, found)
    )
    ratio = its_size.clip(1e-6) / size.clip(1e-6)
    alike = (np.abs(np.log(ratio)) < -np.log(LINED_UP) * 0.7).all(axis=1)
    angle = np.hypot(*((its_middle - middle) / camera.focal).T)
    turn = (its_middle - middle)[alike & (angle > TURNS[0]) & (angle < TURNS[1])]
    # A network's pixels start at the image's left edge, and may have bars above and below.
    scale = np.column_stack([its_middle[:, 0] / middle[:, 0].clip(1), ratio[:, 1]])
    other = (np.abs(np.log(ratio[:, 0] / scale[:, 0].clip(1e-6))) < -np.log(LINED_UP) / 2) & (
        np.abs(np.log(scale.clip(1e-6))).max(axis=1) > -np.log(LINED_UP) / 2
    )
    scales = np.vstack([np.ones((len(turn), 2)), scale[other]])
    return np.tile(scales, 2), np.tile(np.vstack([turn, (its_middle - middle * scale)[other]]), 2)
