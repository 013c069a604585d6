"""A person, standing or in one phase of a stride. Taller and shorter ones are scaled."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from pcd_ros.simulation.materials import Material
from pcd_ros.simulation.shapes import Part, Shape, ring, rod

HEIGHT = 1.75  # m
STRIDE = 1.4  # m covered by two steps
PHASES = 12  # poses in one stride
CROWN = np.array([0, 0, HEIGHT])
_CHILDS_HEAD = 1.35  # times an adult's, at the same height
_RUNNERS_LEAN = 0.13  # m forward for each metre above the hips
HIPS = 0.9  # m

Limb = Callable[[Material, np.ndarray, np.ndarray, float, float], Part]


@cache
def person(phase: int | None, child: bool = False, running: bool = False) -> Shape:
    """One of the PHASES of walking or running, or standing for None."""
    running = running and phase is not None
    upper = trunk() + [part.moved(CROWN, _CHILDS_HEAD * np.eye(3)) if child else part for part in head()]
    if running:
        upper = [
            part.moved(np.array([0, 0, HIPS]), np.array([[1, 0, _RUNNERS_LEAN], [0, 1, 0], [0, 0, 1]]))
            for part in upper
        ]
    limbs, limb = [], rod if running else _limb
    for side in (-1, 1):
        if phase is None:
            swing, lift = 0.06 * side, 0.05
        else:
            angle = 2 * np.pi * phase / PHASES
            stride, knee = (0.55, 1.4) if running else (0.36, 0.55)
            swing, lift = stride * side * np.sin(angle), 0.12 + knee * max(side * np.cos(angle), 0)
        hip, shoulder = np.array([0, 0.09 * side, HIPS]), np.array([_RUNNERS_LEAN / 2 * running, 0.19 * side, 1.41])
        knee_at = _hang(hip, 0.42, swing + lift / 3, 0.02 * side)
        limbs += leg(hip, knee_at, _hang(knee_at, 0.41, swing - 2 * lift / 3, 0.02 * side), limb)
        elbow, forearm = (
            _hang(shoulder, 0.29, -0.8 * swing - 0.05, 0.06 * side),
            -0.8 * swing + (1.3 if running else 0.3),
        )
        wrist = _hang(elbow, 0.25, forearm, 0.01 * side)
        limbs += arm(shoulder, elbow, wrist, _hang(wrist, 0.11, forearm, 0), limb)
    return Shape(upper + limbs)


def trunk() -> list[Part]:
    """The jacket, the seat of the trousers and the neck of someone who stands."""
    chest = ((0, 0.9, 0.125, 0.185), (0.01, 1.3, 0.135, 0.19), (0, 1.43, 0.09, 0.215), (0, 1.5, 0.06, 0.08))
    return [
        _stack(Material.JACKET, *chest),
        _stack(Material.TROUSERS, (0, 0.8, 0.1, 0.17), (-0.01, 0.94, 0.115, 0.175)),
        _stack(Material.SKIN, (0.005, 1.47, 0.05, 0.05), (0.015, 1.58, 0.05, 0.05)),
    ]


def head() -> list[Part]:
    """The face and the hair."""
    return [
        _stack(Material.SKIN, (0.05, 1.525, 0.04, 0.04), (0.025, 1.6, 0.09, 0.074), (0.02, 1.7, 0.09, 0.076)),
        _stack(Material.HAIR, (-0.04, 1.58, 0.05, 0.06), (0.0, 1.69, 0.108, 0.088), (0.01, 1.755, 0.06, 0.05)),
    ]


def _stack(material: Material, *levels: tuple[float, float, float, float]) -> Part:
    """The hull of level ellipses, each (x, z, half depth, half width)."""
    return Part.around(np.vstack([ring((x, 0, z), (deep, wide)) for x, z, deep, wide in levels]), material, 0.05)


def _limb(material: Material, top: np.ndarray, bottom: np.ndarray, thick: float, thin: float) -> Part:
    """A bone that hangs about straight down."""
    overlap = np.array([0, 0, 0.02])  # closes the joint
    return Part.around(
        np.vstack([ring(top + overlap, (thick, thick)), ring(bottom - overlap, (thin, thin))]), material, 0.04
    )


def _hang(joint: np.ndarray, length: float, forward: float, outward: float) -> np.ndarray:
    """The lower end of a bone that swings `forward` radians."""
    return joint + np.array([length * np.sin(forward), outward, -length * np.cos(forward)])


def leg(hip: np.ndarray, knee: np.ndarray, ankle: np.ndarray, limb: Limb) -> list[Part]:
    """A leg and its shoe."""
    shoe = np.vstack([ring(ankle + np.array([0.05, 0, -0.07]), (0.14, 0.055)), ring(ankle, (0.06, 0.045))])
    return [
        limb(Material.TROUSERS, hip, knee, 0.095, 0.068),
        limb(Material.TROUSERS, knee, ankle + np.array([0, 0, 0.02]), 0.068, 0.052),
        Part.around(shoe, Material.PLASTIC),
    ]


def arm(shoulder: np.ndarray, elbow: np.ndarray, wrist: np.ndarray, fingers: np.ndarray, limb: Limb) -> list[Part]:
    """An arm and its hand."""
    return [
        limb(Material.JACKET, shoulder, elbow, 0.058, 0.05),
        limb(Material.JACKET, elbow, wrist, 0.05, 0.038),
        limb(Material.SKIN, wrist, fingers, 0.038, 0.028),
    ]
