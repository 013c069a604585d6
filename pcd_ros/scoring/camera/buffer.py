"""The one buffer of a camera's frames. A sample is pending while its frame waits here, and final once it is scored."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from pcd_ros.compiled import Record
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.camera.beliefs import MEMORY, Verdict
from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.scoring.camera.projection import BOX_3D, MOST_HIDDEN, PARTLY_HIDDEN
from pcd_ros.scoring.camera.sightings import SIGHTING
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.lidar.update import JUMP
from pcd_ros.world.tracking.state import PLAUSIBLE
from pcd_ros.world.world import LIDAR_IS_SURE

MOST_FRAMES = 700
FOLLOWED_BACK = 6.0  # s before its track began
FEWEST_PLACES = 4  # that give a path
SURE = 0.3  # of its width: the deviation across the line of sight up to which a place on that path is believed
CLEAR = 0.15  # the most that may be hidden there; that far out the LiDAR sees only a part of what stands in front


class _Entry(NamedTuple):
    """One road user in one frame, as one of its verdict's choices."""

    sighting: bytes
    verdict: Verdict
    kind: int
    label: int
    most_hidden: float


class FrameBuffer:
    """The frames of the last MEMORY seconds."""

    def __init__(self, kinds: Kinds, camera: str) -> None:
        self._kinds, self._names, self._camera = kinds.table, np.array(kinds.names), camera
        self._frames: deque[Frame] = deque(maxlen=MOST_FRAMES)

    def add(self, frame: Frame) -> None:
        """Keep a frame."""
        self._frames.append(frame)
        while frame.stamp - self._frames[0].stamp > MEMORY + 1:
            self._frames.popleft()

    def discard_since(self, stamp: float) -> None:
        """Forget the latest frames, which tell nothing of the detector."""
        while self._frames and self._frames[-1].stamp >= stamp:
            self._frames.pop()

    def score(self, verdicts: Sequence[Verdict]) -> Samples:
        """The samples that these verdicts make final."""
        by_frame: dict[Frame, list[_Entry]] = {}
        for verdict in verdicts:
            for frame, sighting, most_hidden in self._sightings_of(verdict):
                entries = (_Entry(sighting, verdict, *choice, most_hidden) for choice in verdict.choices)
                by_frame.setdefault(frame, []).extend(entries)
        return self._samples(sorted(by_frame.items(), key=lambda item: item[0].stamp)) if by_frame else NO_SAMPLES

    def _sightings_of(self, verdict: Verdict) -> list[tuple[Frame, bytes, float]]:
        track = verdict.track
        number, since = int(track["id"]), max(verdict.after, track["born"] - FOLLOWED_BACK)
        frames = list(takewhile(lambda frame: frame.stamp > since, reversed(self._frames)))[::-1]
        seen = [(frame, frame.sightings[frame.row_of[number]]) for frame in frames if number in frame.row_of]
        seen = [(frame, each) for frame, each in seen if not each["lost"] and _is_the_same(track, each, frame.swept_at)]
        most_hidden = PARTLY_HIDDEN if track["boxed"] else MOST_HIDDEN  # among 3D boxes, more is hidden than shows
        found = [(frame, each.tobytes(), most_hidden) for frame, each in seen]
        if verdict.after < track["born"] and len(seen) >= FEWEST_PLACES:
            found += self._followed_back(verdict, seen, [frame for frame in frames if frame.stamp < seen[0][0].stamp])
        return found

    def _followed_back(
        self, verdict: Verdict, seen: list[tuple[Frame, np.void]], frames: list[Frame]
    ) -> list[tuple[Frame, bytes, float]]:
        """It was there before the range sensors could hold it, and the camera's misses of it then are the far ones.

        It is followed back along a straight line at a steady speed, as far as that line is sure.
        """
        track, kind = verdict.track, np.array([verdict.choices[0][0]])
        # A radar alone cannot tell what was hidden.
        frames = list(takewhile(lambda frame: frame.lidar_sees and frame.speed_known, frames[::-1]))[::-1]
        if not frames or not all(frame.speed_known for frame, _ in seen):
            return []
        times, places, seen = [], [], seen[: 8 * FEWEST_PLACES]
        for frame, sighting in seen:
            one = _sized(np.array([sighting]), [verdict])
            times.append(frame.stamp)
            places.append(
                frame.pose_at(frame.stamp + frame.offset).outward(frame.complete(one, kind * 0, kind)[0]["centre"])[0]
            )
        time, place, (last, template) = np.array(times), np.array(places), seen[-1]
        then, time = np.array([frame.stamp for frame in frames]) - time.mean(), time - time.mean()
        velocity = time @ place / (time @ time) * track["moves"]
        pose = last.pose_at(last.stamp + last.offset)
        sight = place.mean() - pose.origin
        residual = (place - place.mean() - velocity * time) * abs(sight) / sight
        deviation = residual.imag.std(ddof=2) * np.sqrt(1 / len(time) + track["moves"] * then**2 / (time @ time))
        sure = (deviation < SURE * self._kinds["typical"][kind[0], 1]) & (residual.real.std() < 2 * JUMP)
        found = []
        for frame, there in zip(frames, (place.mean() + velocity * then).tolist(), strict=True):
            each, now = np.array([template]), frame.pose_at(frame.stamp + frame.offset)
            each["centre"] = each["stamped"] = now.inward(there)
            each["swept"] = frame.pose_at(frame.swept_at).inward(there + velocity * (frame.swept_at - frame.stamp))
            each["heading"] *= pose.heading / now.heading
            each["ground"] = frame.ground.at(frame.view.origin + each["swept"] * frame.view.facing) - frame.view.z
            each["toward"], each["outline"] = 0, 0
            if abs(each["centre"][0]) * LIDAR_IS_SURE < frame.lidar_sees:
                found.append((frame, each.tobytes(), CLEAR))
        return [each for each, believed in zip(found, sure, strict=False) if believed]

    def _samples(self, work: list[tuple[Frame, list[_Entry]]]) -> Samples:
        entries = [entry for _, listed in work for entry in listed]
        verdicts = [entry.verdict for entry in entries]
        sightings = _sized(np.frombuffer(bytearray().join(entry.sighting for entry in entries), SIGHTING), verdicts)
        kind, label = (np.array(column) for column in zip(*((each.kind, each.label) for each in entries), strict=True))
        ends = np.cumsum([len(listed) for _, listed in work]).tolist()
        parts = [(frame, np.arange(end - len(listed), end)) for (frame, listed), end in zip(work, ends, strict=True)]
        completed = [frame.complete(sightings, rows, kind[rows]) for frame, rows in parts]
        boxes = np.frombuffer(b"".join(each.tobytes() for each, _ in completed), BOX_3D)
        box, cut = work[-1][0].view.boxes_of(np.concatenate([corners for _, corners in completed]))
        fits = (sightings["fit"][np.arange(len(kind)), kind] > PLAUSIBLE) | [
            each.after < each.track["born"] for each in verdicts
        ]
        scorable = (~cut & fits & (boxes["hidden"] <= [entry.most_hidden for entry in entries])).tolist()

        identity = [int(verdict.track["identity"]) for verdict in verdicts]
        centre, width = boxes["centre"].tolist(), np.minimum(boxes["sides"].real, boxes["sides"].imag).tolist()
        scores, time, kept = np.zeros((2, len(entries))), np.zeros(len(entries)), []
        for frame, rows in parts:
            groups: dict[int, list[int]] = {}
            for row in filter(scorable.__getitem__, rows.tolist()):
                groups.setdefault(id(verdicts[row]), []).append(row)
            new = [
                group
                for group in groups.values()
                if frame.is_new(identity[group[0]], centre[group[0]], width[group[0]] * 0.7)
            ]
            if chosen := [row for group in new for row in group]:
                scores[:, chosen], time[chosen] = (
                    frame.take(box[chosen], sightings["id"][chosen], label[chosen]),
                    frame.stamp,
                )
                for group in new:  # of several classes, a detection shows which it is
                    best = max(group, key=lambda row: scores[0, row] * scores[1, row]) if group[1:] else group[0]
                    kept += [best] if scores[0, best] else group
        return Samples.of(
            boxes["distance"][kept],
            *scores[:, kept],
            time=time[kept],
            track=[identity[row] for row in kept],
            class_name=self._names[label[kept]],
            box=box[kept],
            camera=self._camera,
            bearing=boxes["bearing"][kept],
            height=boxes["height"][kept],
            evidence=(boxes["hidden"][kept] <= PARTLY_HIDDEN)
            & np.array([verdicts[row].evidence for row in kept], bool),
        )


def _is_the_same(track: Record, sighting: Record, stamp: float) -> bool:
    """Before it jumped a track may have been on something else, unless that was where this has to have been."""
    if stamp >= track["jumped"]:
        return True
    then = track["place"] + track["velocity"] * track["moves"] * min(stamp - track["seen"], MEMORY)
    return bool(abs(sighting["place"] - then) < abs(track["sides"]) / 2 + JUMP)


def _sized(sightings: np.ndarray, verdicts: Sequence[Verdict]) -> np.ndarray:
    """The same sightings, with the sizes that their tracks have now."""
    for name in ("sides", "height", "unseen_height", "lengthwise"):
        sightings[name] = [verdict.track[name] for verdict in verdicts]
    return sightings
