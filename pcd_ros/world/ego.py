"""Ego motion: the vehicle's own velocity and pose, from its twist or else from Doppler and landmarks."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass, field

import numpy as np

from pcd_ros.world.geometry import Pose
from pcd_ros.world.landmarks import FEWEST_LANDMARKS, agreed_motion, standing

TWIST_LASTS = 0.5  # s; after that the range sensors take over
ESTIMATE_LASTS = 2.0  # s without landmarks, at the last velocity, before the speed is unknown
SPEEDS = (-10.0, 60.0)  # m/s
HARDEST_BRAKING = 10.0  # m/s^2
SPEED_NOISE = 1.5  # m/s, of one estimate
TURN_NOISE = 0.08  # rad/s, likewise
LONGEST_STEP = 0.35  # s between sweeps whose landmarks can still be paired
SMOOTHING = 0.6  # the weight of a new estimate
DISAGREEMENTS = 8  # sweeps by which those that refute the twist must outnumber those that bear it out
REVERSED = 0.25  # m backward from which we are in reverse, since a twist may flicker
CREEPING = 0.3  # m/s backward that begin it, and twice what keeps it; at a standstill a real twist drifts by 0.1
ROLLING = 1.5  # m/s; above this a vehicle points where it goes
MOVING = CREEPING / 2  # m/s from which the turn rate tells how the wheels are set
STEERED_OVER, STEERED_IN = 0.5, 0.2  # m and s, which together smooth the curvature: the slower, the noisier it is


@dataclass(frozen=True)
class EgoState:
    """The pose of base_frame on the ground at one time, and its velocity in base_frame."""

    stamp: float = 0.0
    pose: Pose = field(default_factory=Pose)
    velocity: complex = 0j
    turn_rate: float = 0.0
    course: float = 0.0  # the direction of travel in base_frame: 0, or pi in reverse
    curvature: float = 0.0  # of the path, per metre, positive to the left; the wheels stay turned at a standstill

    def at(self, stamp: float) -> EgoState:
        """The state a short time earlier or later."""
        if stamp == self.stamp:
            return self
        step = stamp - self.stamp if self.stamp else 0.0
        half_turn = cmath.exp(1j * self.turn_rate * step / 2)
        midway = self.pose.heading * half_turn
        pose = Pose(self.pose.origin + self.velocity * step * midway, midway * half_turn)
        return EgoState(stamp, pose, self.velocity, self.turn_rate, self.course, self.curvature)


class EgoMotion:
    """Dead reckoning. It drifts, which is harmless over the seconds that a track lasts."""

    def __init__(self) -> None:
        self.state = EgoState()
        self.problem = ""  # how the twist disagrees with the range sensors, which then take over
        self._twist = EgoState(-math.inf)
        self._estimated_at = self._heard_at = -math.inf  # by any range sensor, and by Doppler
        self._landmarks = (-math.inf, np.zeros(0, complex))
        self._disagreements, self._reversed = 0, 0.0

    @property
    def in_doubt(self) -> bool:
        """Whether the range sensors have lately refuted the twist, so that what seems to move may stand."""
        return self._disagreements > DISAGREEMENTS / 4

    def has_twist(self, stamp: float) -> bool:
        """Whether the vehicle itself says how it moves, and is believed."""
        return stamp < self._twist.stamp + TWIST_LASTS and not self.problem

    def known(self, stamp: float) -> bool:
        """Whether the velocity can be relied on."""
        return self.has_twist(stamp) or stamp < self._estimated_at + ESTIMATE_LASTS

    def add_twist(self, stamp: float, velocity: complex, turn_rate: float) -> None:
        """Take the vehicle's own velocity, in base_frame."""
        self._twist = EgoState(stamp, Pose(), velocity, turn_rate)
        if not self.problem:
            self._move_on(self.state.stamp, stamp, velocity, turn_rate, share=0.5)

    def add_landmarks(self, stamp: float, landmarks: np.ndarray, doppler_speed: float | None) -> None:
        """Follow the motion, or check the twist, by small obstacles in base_frame, most of which stand still."""
        (before, earlier), self._landmarks = self._landmarks, (stamp, landmarks)
        step = stamp - before
        earlier = earlier if step < LONGEST_STEP else earlier[:0]
        if stamp < self._twist.stamp + TWIST_LASTS:
            self._check_twist(earlier, landmarks, step, doppler_speed)
        if self.has_twist(stamp):
            return
        last, known, speeds = self.state, self.known(stamp), SPEEDS
        if known:
            change = SPEED_NOISE + HARDEST_BRAKING * (stamp - self._estimated_at)
            speeds = (last.velocity.real - change, last.velocity.real + change)
        # Evenly spaced posts can give a wrong speed, which must not keep the Doppler out.
        heard = stamp - max(self._heard_at, self._twist.stamp) < ESTIMATE_LASTS
        low, high = speeds if heard else SPEEDS
        if doppler_speed is not None and low < doppler_speed < high:
            known, self._heard_at = known and speeds[0] < doppler_speed < speeds[1], stamp
            speeds = (doppler_speed - SPEED_NOISE, doppler_speed + SPEED_NOISE)
        else:
            doppler_speed = None
        support, speed, turn_rate = agreed_motion(earlier, landmarks, step, *speeds)
        if not support and doppler_speed is None:
            return
        if known:
            speed += (1 - SMOOTHING) * (last.velocity.real - speed)
            turn_rate += (1 - SMOOTHING) * (last.turn_rate - turn_rate)
        velocity = complex(speed if doppler_speed is None else doppler_speed)
        self._move_on(max(before, last.stamp), stamp, velocity, turn_rate, share=1.0)
        self._estimated_at = stamp

    def _move_on(self, start: float, stamp: float, velocity: complex, turn_rate: float, share: float) -> None:
        """The time since `start` was driven with `share` of the new velocity and the rest of the old."""
        last = self.state.at(start if self.state.stamp else stamp)
        mean = last.velocity + share * (velocity - last.velocity), last.turn_rate + share * (turn_rate - last.turn_rate)
        backward = velocity.real < -(CREEPING / 2 if self._reversed > REVERSED else CREEPING)
        self._reversed = self._reversed - mean[0].real * (stamp - last.stamp) if backward else 0.0
        pose = EgoState(last.stamp, last.pose, *mean).at(stamp).pose
        speed, curvature = velocity.real, last.curvature
        if abs(speed) > MOVING:
            driven = abs(speed) * max(stamp - last.stamp, 0.0)
            weight = -math.expm1(-driven / (STEERED_OVER + STEERED_IN * abs(speed)))
            is_first = not self.state.stamp and abs(speed) > ROLLING
            curvature += (1.0 if is_first else weight) * (turn_rate / speed - curvature)
        course = math.pi if self._reversed > REVERSED else 0.0
        self.state = EgoState(stamp, pose, velocity, turn_rate, course, curvature)

    def _check_twist(self, earlier: np.ndarray, later: np.ndarray, step: float, doppler_speed: float | None) -> None:
        """A twist in other units, of the other sign or left at zero makes all that stands seem to move."""
        said = self._twist
        stand = standing(earlier, later, said.velocity * step, said.turn_rate * step)
        support, speed, turn_rate = 0, 0.0, 0.0
        if 2 * stand <= len(later):
            # Evenly spaced posts can show a wrong speed, which is not sought where the Doppler bears the twist out.
            low, high = said.velocity.real - SPEED_NOISE, said.velocity.real + SPEED_NOISE
            speeds = (low, high) if doppler_speed is not None and low < doppler_speed < high else SPEEDS
            support, speed, turn_rate = agreed_motion(earlier, later, step, *speeds)
        if support <= max(2 * stand, len(later) / 4):
            if stand < FEWEST_LANDMARKS and doppler_speed is None:
                return
            speed = said.velocity.real if stand >= FEWEST_LANDMARKS or doppler_speed is None else doppler_speed
            turn_rate = said.turn_rate
        if (
            abs(speed - said.velocity.real) < SPEED_NOISE + abs(speed) / 10
            and abs(turn_rate - said.turn_rate) < TURN_NOISE
        ):
            self._disagreements = max(self._disagreements - 1, 0)
            self.problem = self.problem if self._disagreements else ""
            return
        self._disagreements = min(self._disagreements + 1, 2 * DISAGREEMENTS)
        if self._disagreements >= DISAGREEMENTS and not self.problem:
            self.problem = (
                f"that has {said.velocity.real:.1f} m/s and {said.turn_rate:.2f} rad/s, but the range sensors show "
                f"{speed:.1f} m/s and {turn_rate:.2f} rad/s; check its units, signs and frame"
            )
