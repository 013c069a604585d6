"""What stands beside the road and is no road user."""

from functools import cache

import numpy as np

from pcd_ros.simulation.materials import Material
from pcd_ros.simulation.shapes import Part, Shape, block, ring

POLE_SPACING = 40.0  # m
LAMP_HEIGHT = 6.5  # m
WALL_LENGTH = 7.5  # m of one piece
HEDGE_LENGTH = 5.0  # m, about a car's, so that size alone does not tell them apart


@cache
def pole() -> Shape:
    """A lamp post whose arm points along x."""
    mast = np.vstack([ring((0, 0, 0), (0.1, 0.1), 6), ring((0, 0, LAMP_HEIGHT), (0.055, 0.055), 6)])
    return Shape(
        [
            Part.around(mast, Material.STEEL, 0.05),
            block((0, 1.2), (-0.04, 0.04), (LAMP_HEIGHT - 0.04, LAMP_HEIGHT + 0.04), Material.STEEL),
            block((0.9, 1.6), (-0.14, 0.14), (LAMP_HEIGHT - 0.2, LAMP_HEIGHT), Material.STREET_LAMP),
        ]
    )


@cache
def hedge() -> Shape:
    """Three bushes grown together."""
    bushes = []
    for x, height in ((-1.5, 1.25), (0.0, 1.5), (1.5, 1.35)):
        levels = ((0.0, 0.8), (0.45, 1.0), (0.85, 0.8), (1.0, 0.4))
        points = [
            ring((x, 0, level * height), (girth * (HEDGE_LENGTH / 2 - 1.4), girth * 0.65)) for level, girth in levels
        ]
        bushes.append(Part.around(np.vstack(points), Material.LEAVES, 0.25))
    return Shape(bushes)


@cache
def bollard() -> Shape:
    """A post as tall as a small child."""
    post = np.vstack([ring((0, 0, 0), (0.11, 0.11)), ring((0, 0, 0.92), (0.11, 0.11)), ring((0, 0, 1), (0.05, 0.05))])
    return Shape([Part.around(post, Material.PAINT, 0.05)])


@cache
def wall() -> Shape:
    """A piece of a garden wall along x, as tall as a car."""
    return Shape([block((-WALL_LENGTH / 2, WALL_LENGTH / 2), (-0.15, 0.15), (0, 1.5), Material.MASONRY)])
