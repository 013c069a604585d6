"""Hindsight: an object that was seen was also there in the frames in which the reference lost it.

A reference loses the hard objects in the hard frames, where the detector under test fails too. Without those frames
the detector would be flattered. So a road user is placed in them, on a line through the places nearest in time.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcd_ros.compiled import Floats, Places, Record, inner, kernel
from pcd_ros.scoring.answers import BUSY
from pcd_ros.scoring.camera.projection import MOST_HIDDEN
from pcd_ros.scoring.camera.sightings import SIGHTING, Sightings, joined, resized
from pcd_ros.scoring.outlook import Outlook
from pcd_ros.scoring.verdicts import Verdict
from pcd_ros.world.geometry import along, unit
from pcd_ros.world.kinds import WIDTH, KindTable
from pcd_ros.world.lidar.update import JUMP
from pcd_ros.world.reach import LIDAR_IS_SURE
from pcd_ros.world.tracking.motion import LONG_ENOUGH
from pcd_ros.world.tracking.size import completed
from pcd_ros.world.tracking.tracks import LOST_AFTER

EXTENDED = 1.001  # s before and after each of its places, give or take the rounding of stamps
EVERY = 0.5  # s between passes, so a frame waits for at most EXTENDED and this
DRIFT = 0.5  # m/s by which an object may stray from its line, which is not held against the detector
FEWEST_PLACES = 4  # for a line; one stray box on a lost track says little
CLEAR = 0.15  # the most that may be hidden beyond its first or last place, since what hid it may be why they end
# A LiDAR shows what hid an object, so with one a track is followed farther back, as long as its line is sure.
FOLLOWED_BACK = 6.0  # s before it began
WATCHED = LONG_ENOUGH + LOST_AFTER  # s that it must be held first; at a glimpse, a rider beside us seems to stand
SURE = 0.2  # of its width: the deviation across the line of sight

LINE = np.dtype(
    [
        ("place", np.complex128),  # on the ground, at the time asked for
        ("velocity", np.complex128),
        ("nearest", np.int64),  # the sighting that is nearest in time
        ("apart", np.float64),  # s from that
        ("places", np.int64),  # that it goes through
        ("in_gap", np.bool_),  # some are earlier and some later
        ("deviation", np.float64),  # m across the line of sight; infinite if the places make no line
    ]
)


class Placed(NamedTuple):
    """One road user in one frame."""

    frame: Outlook
    sighting: Record
    verdict: Verdict
    most_hidden: float  # the share up to which it is scored


@dataclass
class _Trail:
    verdict: Verdict  # its latest
    filled_until: float


class Hindsight:
    """The frames of one detector in which road users are still to be placed."""

    def __init__(self, kinds: np.ndarray) -> None:
        self._kinds, self._trails, self._passed_at = kinds, dict[int, _Trail](), -math.inf

    def follow(self, verdict: Verdict) -> None:
        """Take up a track that has been judged to be evidence."""
        track = verdict.track
        if trail := self._trails.get(number := int(track["id"])):
            trail.verdict = verdict
        else:
            self._trails[number] = _Trail(verdict, max(verdict.after, float(track["born"]) - FOLLOWED_BACK))

    def due(self, frames: Sequence[Outlook], everything: bool) -> Iterator[Placed]:
        """In the frames whose following second is now known, or in all."""
        if not frames or not (everything or frames[-1].stamp - self._passed_at >= EVERY):
            return
        self._passed_at = frames[-1].stamp
        until = self._passed_at if everything else self._passed_at - EXTENDED
        for number, trail in list(self._trails.items()):
            track, since = trail.verdict.track, trail.filled_until
            if not (everything or track["is_whole"] or self._passed_at - track["born"] > WATCHED + EVERY):
                continue
            trail.filled_until = max(since, until)
            unfilled = [each for each in after(frames, since) if each.stamp <= until]
            held = set(holding(unfilled, track))
            if not (asked := [each for each in unfilled if each not in held]):
                continue
            seen = holding(after(frames, since - 2 * EXTENDED), track)
            if seen:
                yield from self._placed(trail.verdict, seen, asked)
            if not seen or seen[-1].stamp < until - EXTENDED:
                del self._trails[number]

    def _placed(self, verdict: Verdict, seen: list[Outlook], asked: list[Outlook]) -> Iterator[Placed]:
        track, kind = verdict.track, verdict.choices[0].kind
        number, begins = int(track["id"]), seen[0].stamp
        sightings = resized([frame.sightings[frame.row_of[number]] for frame in seen], [track] * len(seen))
        origins, headings = np.array([(frame.pose.origin, frame.pose.heading) for frame in seen]).T.copy()
        stamps, times = np.array([frame.stamp for frame in seen]), np.array([frame.stamp for frame in asked])
        speed_known = all(frame.speed_known for frame in seen)
        # The outline of what stands seems to move, as more of it comes into view.
        stands = speed_known and not (track["moves"] or track["is_whole"])
        is_watched = stamps[-1] - begins >= WATCHED
        lines = _lines(sightings, stamps, origins, headings, times, self._kinds, kind, bool(stands))
        for frame, line in zip(asked, lines, strict=True):
            if not frame.held and seen[line["nearest"]].held >= BUSY:  # the reference itself is out, or the log is cut
                continue
            # A radar alone shows nothing of what hides an object.
            may_extend = track["is_whole"] or (frame.lidar_sees and is_watched)
            is_near = line["apart"] <= EXTENDED and line["places"] >= FEWEST_PLACES and (may_extend or line["in_gap"])
            is_sure = line["deviation"] < SURE * self._kinds["typical"][kind, WIDTH] and is_watched and speed_known
            if is_near or (is_sure and frame.stamp < begins and _lidar_reaches(frame, line["place"])):
                sighting = _moved(sightings[line["nearest"]], headings[line["nearest"]], frame, line)
                yield Placed(frame, sighting, verdict, MOST_HIDDEN if line["in_gap"] else CLEAR)


def after(frames: Sequence[Outlook], stamp: float) -> list[Outlook]:
    """The frames that are later than a stamp."""
    later = []
    for frame in reversed(frames):
        if frame.stamp <= stamp:
            break
        later.append(frame)
    return later[::-1]


def holding(frames: list[Outlook], track: Record) -> list[Outlook]:
    """Those in which the reference itself places a track, so that it needs no hindsight there."""
    number, jumped = int(track["id"]), float(track["jumped"])
    return [each for each in frames if number in each.row_of and (each.ego.stamp >= jumped or _was_there(each, track))]


def _was_there(frame: Outlook, track: Record) -> bool:
    """Before it jumped a track may have been on something else, unless that was where this has to have been."""
    then = track["place"] + (track["velocity"] * (frame.ego.stamp - track["seen"]) if track["moves"] else 0)
    place = frame.sightings[frame.row_of[int(track["id"])]]["place"]
    return bool(abs(place - then) < np.hypot(*track["sides"]) / 2 + JUMP)


def _lidar_reaches(frame: Outlook, place: complex) -> bool:
    return frame.speed_known and abs(place - frame.pose.origin) * LIDAR_IS_SURE < frame.lidar_sees


def _moved(template: Record, its_view: complex, frame: Outlook, line: Record) -> Record:
    """A sighting from a view with the heading `its_view`, as it would be on its line in another frame."""
    each = joined([template], SIGHTING)[0]  # a copy
    place, swept_at, view = complex(line["place"]), frame.ego.stamp, frame.view.placement
    each["centre"] = each["stamped"] = frame.pose.inward(place)
    swept = frame.swept_pose.inward(place + complex(line["velocity"]) * (swept_at - frame.stamp))
    each["swept"] = swept
    each["heading"] *= its_view / frame.pose.heading
    if frame.lidar_sees:
        each["ground"] = frame.ground.at(np.array([view.origin + swept * view.facing]))[0] - view.z
    each["toward"], each["outline"], each["slack"] = 0, 0, DRIFT * min(line["apart"], EXTENDED)
    return each


@kernel
def _lines(
    sightings: Sightings,
    stamps: Floats,
    origins: Places,
    headings: Places,
    times: Floats,
    kinds: KindTable,
    kind: int,
    stands: bool,
) -> np.ndarray:
    """LINE for each of `times`, from one track's sightings with the stamps and the poses of their frames."""
    places, lines = np.empty(len(sightings), np.complex128), np.zeros(len(times), LINE)
    for at, each in enumerate(sightings):
        places[at] = origins[at] + (each["centre"] + completed(each, each["outline"], kinds[kind])[0]) * headings[at]
    for at, line in enumerate(lines):
        line["apart"] = math.inf
        for other in range(len(stamps)):
            if abs(stamps[other] - times[at]) < line["apart"]:
                line["nearest"], line["apart"] = other, abs(stamps[other] - times[at])
        within, first, last = line["apart"] + max(line["apart"], EXTENDED), line["nearest"], line["nearest"]
        while first > 0 and times[at] - stamps[first - 1] < within:
            first -= 1
        while last + 1 < len(stamps) and stamps[last + 1] - times[at] < within:
            last += 1
        line["in_gap"] = stamps[first] < times[at] < stamps[last]
        sight = unit(places[line["nearest"]] - origins[line["nearest"]])
        _fit(line, stamps[first : last + 1], places[first : last + 1], times[at], sight, stands)
    return lines


@inner
def _fit(line: Record, stamps: np.ndarray, places: np.ndarray, time: float, sight: complex, stands: bool) -> None:
    count, mean, middle, spread, trend = len(stamps), 0.0, 0j, 0.0, 0j
    for at in range(count):
        mean, middle = mean + (stamps[at] - time) / count, middle + places[at] / count
    for at in range(count):
        then = stamps[at] - time - mean
        spread, trend = spread + then**2, trend + then * (places[at] - middle)
    line["places"], moves = count, count > 1 and not stands
    line["velocity"] = trend / spread if moves else 0j
    line["place"], line["deviation"], ahead, aside = middle - line["velocity"] * mean, math.inf, 0.0, 0.0
    for at in range(count):
        residual = along(places[at] - line["place"] - line["velocity"] * (stamps[at] - time), sight)
        ahead, aside = ahead + residual.real**2, aside + residual.imag**2
    if count >= FEWEST_PLACES and ahead / count < (2 * JUMP) ** 2:
        line["deviation"] = math.sqrt(aside / (count - 2) * (1 / count + (mean**2 / spread if moves else 0.0)))
