"""From the tracks in one image and its detections to samples: which tracks are road users, and how each scores."""

from __future__ import annotations

import numpy as np

from pcd_ros.reference.kinds import UNKNOWN, Kinds
from pcd_ros.reference.scored import Scored, Witnesses, outcome_of
from pcd_ros.reference.scoring import recognition
from pcd_ros.reference.scoring.backcast import Backcast
from pcd_ros.reference.scoring.camera_sizes import CameraSizes
from pcd_ros.reference.scoring.guesses import Guesses
from pcd_ros.reference.scoring.hindsight import Hindsight, PastFrame
from pcd_ros.reference.scoring.identities import RoadUsers
from pcd_ros.reference.scoring.provisional import Provisional
from pcd_ros.reference.scoring.sightings import Scene
from pcd_ros.reference.scoring.votes import Votes
from pcd_ros.reference.solids import HIDDEN
from pcd_ros.reference.tracking.motion import FRAGMENTARY
from pcd_ros.reference.tracking.tracker import Tracker
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.matching import match_detections
from pcd_ros.sensors.types import Detections
from pcd_ros.settings import Settings

CONFIRMED = 1.3  # summed quality: two good frames, or more poor ones
RADAR_TELLS_APART = 50.0  # m within which a radar alone can say which standing thing a detection is on
FEWEST_HITS = 3  # a track that is shorter would give only hits
WITNESS_POINTS = 12
WITNESS_GAP = 0.9  # m between beams, at most, so that two meet a car
UNCONFIRMED, UNLIKE = "unconfirmed", "wrong size or speed for its class"


class Ledger:
    """What is known of each track."""

    def __init__(self, settings: Settings, kinds: Kinds, tracker: Tracker) -> None:
        self._kinds, self._tracker, self._path_width = kinds, tracker, settings.reference.path_width
        self._users, self._hindsight, self._sizes = RoadUsers(), Hindsight(), CameraSizes()
        self._provisional, self._backcast = Provisional(kinds), Backcast()

    def score(self, scene: Scene, detections: Detections) -> Scored:
        """Score one frame, and the past frames of the tracks that it resolves."""
        stamp = detections.stamp
        guesses = Guesses.of(scene, self._kinds_in(scene), self._kinds, self._sizes.heights(scene.tracks))
        votes = Votes.of(guesses, detections)
        self._sizes.learn(guesses, detections, votes.explained)
        earlier = [self._admit(guesses, guess, stamp) for guess in self._proven(guesses, votes, stamp)]

        unresolved, in_sight, whole = guesses.unresolved, guesses.in_sight, guesses.whole
        suspects = unresolved & recognition.suspected(guesses, self._kinds, self._path_width)
        self._provisional.update(stamp, guesses, suspects, suspects & in_sight & (votes.quality == 0))

        # A candidate keeps the detection that it explains, or a missed neighbour would get the credit.
        names = np.where(guesses.known | (unresolved & (votes.quality > 0)), guesses.class_name, "")
        shown = np.flatnonzero((names != "") | guesses.known | suspects)
        found = match_detections(whole.box[shown], names[shown], detections, scorable=in_sight[shown])
        unscored = np.where(guesses.known, np.where(in_sight & ~guesses.fits, UNLIKE, whole.unseen), UNCONFIRMED)
        track = self._users.note(guesses, unscored == "", stamp)
        samples, views = outcome_of(
            stamp,
            track[shown],
            guesses.class_name[shown],
            whole.distance[shown],
            whole.box[shown],
            found,
            unscored[shown],
        )

        free = np.ones(len(detections.box), bool)
        free[found.row[(found.row >= 0) & guesses.known[shown]]] = False
        waiting = guesses.may_grow & ~scene.sightings["lost"]
        waiting[guesses.row[guesses.known]] = False
        frame = PastFrame(scene.sightings.take(np.flatnonzero(waiting)), detections, free, scene.pose)
        self._hindsight.keep(frame)
        earlier += self._backcast.update(guesses, frame)

        well_measured = guesses.sightings["by_lidar"] & (guesses.tracks["points"] >= WITNESS_POINTS)
        well_measured &= whole.distance * scene.cycle.beam_gap < WITNESS_GAP
        sure = np.flatnonzero(guesses.fits & in_sight & well_measured & (guesses.known | suspects))
        witnesses = Witnesses(track[sure], guesses.class_name[sure], whole.box[sure])
        return Scored(
            Samples.join([*earlier, samples]) if earlier else samples, views, self._provisional.samples, witnesses
        )

    def _kinds_in(self, scene: Scene) -> np.ndarray:
        """What each track is known as. A far vehicle that turns out to be a person is unknown again."""
        ids = scene.tracks["id"]
        kind = self._users.kinds_of(ids)
        mistaken = (kind != UNKNOWN) & self._kinds.is_vehicle[kind] & recognition.is_person_close_by(scene.tracks)
        for track in ids[mistaken].tolist():
            self._users.forget(track)
            self._tracker.name(track, UNKNOWN)
        return np.where(mistaken, UNKNOWN, kind)

    def _proven(self, guesses: Guesses, votes: Votes, stamp: float) -> list[int]:
        """The guesses that this frame proves."""
        tracks = guesses.tracks
        proven = recognition.recognised(guesses, self._kinds)
        placed = (guesses.sightings["by_lidar"] & (tracks["wholeness"] > FRAGMENTARY)) | tracks["moves"]
        if not guesses.scene.cycle.lidar_reach:  # else the LiDAR will soon tell a parked car from the post beside it
            placed |= guesses.whole.distance < RADAR_TELLS_APART
        counts = (votes.quality > 0) & ~guesses.known & (guesses.whole.unseen != HIDDEN) & placed
        for guess in np.flatnonzero(counts).tolist():
            total = self._hindsight.vote(
                int(tracks["id"][guess]), int(guesses.kind[guess]), votes.quality[guess], stamp
            )
            proven[guess] |= total >= CONFIRMED
        return np.flatnonzero(proven & ~guesses.known & (tracks["hits"] >= FEWEST_HITS)).tolist()

    def _admit(self, guesses: Guesses, guess: int, stamp: float) -> Samples:
        """Make a guess known, and return the samples of its past."""
        track = int(guesses.tracks["id"][guess])
        user, former = self._users.admit(guesses, guess, stamp)
        if user is None:
            return NO_SAMPLES
        if former is not None:
            self._tracker.drop(former)
            guesses.known[guesses.tracks["id"] == former] = False
        self._tracker.name(track, user.kind)
        guesses.known[guess] = True
        after = max(user.scored_until, float(guesses.tracks["jumped"][guess]))
        name, view = str(guesses.class_name[guess]), guesses.scene.view
        if not name:
            return NO_SAMPLES
        samples, trail = self._hindsight.score(track, user.identity, name, guesses.size[guess], view, after)
        self._backcast.begin(track, user.identity, trail, user.scored_until)
        return samples
