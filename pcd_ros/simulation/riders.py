"""A bicycle and a motorcycle, each with its rider. Places are x, y, z in metres."""

from __future__ import annotations

from functools import cache
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import ArrayLike

from pcd_ros.simulation import people
from pcd_ros.simulation.materials import Material
from pcd_ros.simulation.shapes import Part, Shape, block, ring, rod

PEDAL_TURN = 4.5  # m covered by one turn of the pedals
_BOTTOM_BRACKET = np.array([-0.1, 0, 0.29])
_CRANK = 0.17  # m
_BONE = 0.45  # m, of a thigh or a shin, a little long so that the foot reaches the pedal
_SEGMENTS = 14  # of a tyre


@cache
def cyclist(phase: int) -> Shape:
    """A town bicycle, with the pedals in one of `people.PHASES`."""
    angle = -2 * np.pi * phase / people.PHASES
    crank = _CRANK * np.array([np.cos(angle), 0, np.sin(angle)])
    pedals = [_BOTTOM_BRACKET + side * (crank + np.array([0, 0.13, 0])) for side in (-1, 1)]
    parts = _bicycle() + [rod(Material.CHROME, _BOTTOM_BRACKET, pedal, 0.015) for pedal in pedals]
    return Shape(parts + _rider(np.array([-0.3, 0, 1.02]), 0.45, (0.33, 0.27, 1.08), pedals, people.head()))


@cache
def motorcyclist() -> Shape:
    """A motorcycle without a fairing."""
    parts = [part for x in (-0.72, 0.72) for part in _wheel(x, 0.31, 0.075, spokes=3, spoke=0.016)]
    parts += [
        block((-0.25, 0.3), (-0.19, 0.19), (0.22, 0.5), Material.STEEL),
        block((-0.3, 0.25), (-0.15, 0.15), (0.5, 0.74), Material.PLASTIC),
        rod(Material.PAINT, (-0.05, 0, 0.78), (0.33, 0, 0.85), 0.12, 0.18),
        rod(Material.PLASTIC, (-0.65, 0, 0.8), (-0.1, 0, 0.74), 0.11, 0.13),
        rod(Material.PAINT, (-0.92, 0, 0.84), (-0.45, 0, 0.7), 0.08, 0.16),
        rod(Material.PAINT, (0.55, 0, 0.65), (0.88, 0, 0.65), 0.07, 0.05),
        block((-0.98, -0.93), (-0.08, 0.08), (0.78, 0.86), Material.TAIL_LAMP),
        block((-1.03, -1.0), (-0.1, 0.1), (0.56, 0.73), Material.PLATE),
        rod(Material.HEADLAMP, (0.57, 0, 0.9), (0.66, 0, 0.9), 0.1),
        rod(Material.CHROME, (0.38, -0.38, 1.06), (0.38, 0.38, 1.06), 0.017),
    ]
    for side in (-1, 1):
        parts += [
            rod(Material.CHROME, (0.72, 0.11 * side, 0.31), (0.42, 0.11 * side, 1.04), 0.028),
            rod(Material.CHROME, (-0.9, 0.22 * side, 0.46), (-0.1, 0.2 * side, 0.26), 0.06, 0.035),
            rod(Material.PLASTIC, (0.42, 0.27 * side, 1.22), (0.42, 0.38 * side, 1.23), 0.04),
        ]
    levels = ((1.52, 0.1), (1.6, 0.135), (1.7, 0.135), (1.78, 0.07))
    helmet = [
        Part.around(
            np.vstack([ring((0.01, 0, z), (1.1 * radius, radius)) for z, radius in levels]), Material.PANEL, 0.06
        ),
        block((0.06, 0.16), (-0.09, 0.09), (1.61, 1.69), Material.GLASS),
    ]
    pegs = [np.array([-0.15, 0.27 * side, 0.33]) for side in (-1, 1)]
    return Shape(parts + _rider(np.array([-0.32, 0, 0.92]), 0.35, (0.33, 0.33, 1.08), pegs, helmet))


@cache
def _bicycle() -> list[Part]:
    rear, front, seat = (-0.54, 0, 0.35), (0.54, 0, 0.35), (-0.25, 0, 0.8)
    crown, stem = (0.42, 0, 0.72), (0.33, 0, 1.05)
    tubes: list[tuple[ArrayLike, ArrayLike]] = [(_BOTTOM_BRACKET, end) for end in (rear, crown, (-0.29, 0, 0.93))]
    tubes += [(seat, rear), (seat, (0.38, 0, 0.86)), (crown, stem), (seat, (-0.69, 0, 0.75))]
    tubes += [(np.add(front, (0, y, 0)), np.add(crown, (0, y, 0))) for y in (-0.05, 0.05)]
    return [
        *(part for x in (rear[0], front[0]) for part in _wheel(x, 0.35, 0.028, spokes=6, spoke=0.004)),
        *(rod(Material.PAINT, start, end, 0.023) for start, end in tubes),
        rod(Material.PLASTIC, (-0.4, 0, 0.93), (-0.18, 0, 0.93), 0.06, 0.025),
        rod(Material.CHROME, (0.33, -0.31, 1.05), (0.33, 0.31, 1.05), 0.016),
        rod(Material.STEEL, _BOTTOM_BRACKET - (0, 0.02, 0), _BOTTOM_BRACKET + np.array([0, 0.02, 0]), 0.09),
        block((-0.72, -0.69), (-0.04, 0.04), (0.72, 0.77), Material.TAIL_LAMP),
        block((0.43, 0.5), (-0.03, 0.03), (0.88, 0.94), Material.HEADLAMP),
    ]


def _wheel(x: float, radius: float, tyre: float, spokes: int, spoke: float) -> list[Part]:
    """`spokes` bars go from rim to rim; `tyre` and `spoke` are radii."""
    hub = np.array([x, 0, radius])

    def rim(count: int) -> np.ndarray:
        return hub + ring((0, 0, 0), (radius - tyre, radius - tyre), count)[:, [0, 2, 1]]

    tread, ends = rim(_SEGMENTS), rim(2 * spokes)
    parts = [rod(Material.TYRE, start, end, tyre) for start, end in pairwise([*tread, tread[0]])]
    return parts + [rod(Material.CHROME, ends[at], ends[at + spokes], spoke) for at in range(spokes)]


def _rider(
    hips: np.ndarray, lean: float, grip: tuple[float, float, float], rests: list[np.ndarray], head: list[Part]
) -> list[Part]:
    """Someone who leans forward by `lean` radians, with the left hand at `grip`, and the feet on `rests`."""
    standing_hips, standing_neck = np.array([0, 0, people.HIPS]), np.array([0, 0, 1.52])
    bent = cv2.Rodrigues(np.array([0.0, lean, 0.0]))[0]
    neck = hips + bent @ (standing_neck - standing_hips)
    parts = [part.moved(standing_hips, bent, hips) for part in people.trunk()]
    parts += [part.moved(standing_neck, np.eye(3), neck) for part in head]
    for side, rest in zip((-1, 1), rests, strict=True):
        hip, ankle = hips + np.array([0, 0.1 * side, 0]), rest + np.array([-0.05, 0, 0.08])
        down = ankle - hip
        length = float(np.linalg.norm(down))
        forward = np.array([-down[2], 0.15 * side, down[0]]) / length * np.sqrt(max(_BONE**2 - length**2 / 4, 0))
        parts += people.leg(hip, hip + down / 2 + forward, ankle, rod)
        shoulder, wrist = hips + bent @ (0, 0.19 * side, 0.5), np.multiply(grip, (1, side, 1))
        elbow = (shoulder + wrist) / 2 + (-0.04, 0.06 * side, -0.05)
        parts += people.arm(shoulder, elbow, wrist, wrist + np.array([0.06, 0, -0.03]), rod)
    return parts
