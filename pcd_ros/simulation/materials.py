"""What surfaces are made of, as the camera and the LiDAR see them."""

from enum import IntEnum, auto

import numpy as np


class Material(IntEnum):
    """A row of the tables below."""

    PAINT = 0
    CREASE = auto()
    GLASS = auto()
    FAR_WINDOW = auto()  # glass with the window opposite behind it
    PLASTIC = auto()
    CAVITY = auto()
    TYRE = auto()
    CHROME = auto()
    PLATE = auto()
    HEADLAMP = auto()
    TAIL_LAMP = auto()
    INDICATOR = auto()
    PANEL = auto()
    NET = auto()
    SKIN = auto()
    HAIR = auto()
    JACKET = auto()
    TROUSERS = auto()
    STEEL = auto()
    STREET_LAMP = auto()
    LEAVES = auto()
    MASONRY = auto()


_PROPERTIES = {
    # Linear albedo (blue, green, red), gloss, grain, and the LiDAR's reflectivity.
    Material.PAINT: (0.5, 0.5, 0.5, 0.8, 0.06, 0.3),
    Material.CREASE: (0.2, 0.2, 0.2, 0.3, 0.06, 0.3),
    Material.GLASS: (0.012, 0.012, 0.01, 1.0, 0.5, 0.002),
    Material.FAR_WINDOW: (0.085, 0.085, 0.065, 1.0, 0.7, 0.002),
    Material.PLASTIC: (0.022, 0.021, 0.02, 0.15, 0.2, 0.06),
    Material.CAVITY: (0.004, 0.004, 0.004, 0.0, 0.0, 0.02),
    Material.TYRE: (0.014, 0.014, 0.015, 0.0, 0.3, 0.04),
    Material.CHROME: (0.5, 0.49, 0.48, 1.0, 0.2, 0.3),
    Material.PLATE: (0.75, 0.78, 0.78, 0.1, 0.0, 3.0),  # retroreflective
    Material.HEADLAMP: (0.7, 0.68, 0.64, 1.0, 0.5, 0.8),
    Material.TAIL_LAMP: (0.006, 0.005, 0.2, 0.4, 0.6, 1.5),
    Material.INDICATOR: (0.25, 0.4, 0.65, 0.7, 0.3, 0.8),
    Material.PANEL: (0.68, 0.69, 0.7, 0.2, 0.08, 0.5),
    Material.NET: (0.03, 0.085, 0.06, 0.0, 1.5, 0.3),
    Material.SKIN: (0.2, 0.3, 0.5, 0.05, 0.1, 0.35),
    Material.HAIR: (0.012, 0.017, 0.028, 0.1, 0.4, 0.1),
    Material.JACKET: (0.3, 0.1, 0.05, 0.0, 0.4, 0.3),
    Material.TROUSERS: (0.08, 0.04, 0.025, 0.0, 0.45, 0.2),
    Material.STEEL: (0.25, 0.25, 0.24, 0.2, 0.15, 0.3),
    Material.STREET_LAMP: (0.5, 0.55, 0.55, 0.3, 0.0, 0.3),
    Material.LEAVES: (0.022, 0.085, 0.045, 0.0, 1.5, 0.4),
    Material.MASONRY: (0.16, 0.2, 0.27, 0.0, 0.7, 0.35),
}
_TABLE = np.array([_PROPERTIES[material] for material in Material], np.float32)
GLOSS, GRAIN = _TABLE[:, 3], _TABLE[:, 4]

LAMP_COLOUR = np.zeros((len(Material), 3), np.float32)  # what a surface gives off when its lights are on
LAMP_COLOUR[Material.HEADLAMP] = (0.95, 1.0, 1.0)
LAMP_COLOUR[Material.TAIL_LAMP] = (0.08, 0.1, 0.9)
LAMP_COLOUR[Material.STREET_LAMP] = (0.7, 0.9, 1.0)

Colour = tuple[int, int, int]  # red, green, blue as on a screen


def albedo(colour: Colour, trousers: Colour) -> np.ndarray:
    """(materials, 3) linear blue, green, red for an object with this paint or jacket."""
    table = _TABLE[:, :3].copy()
    table[[Material.PAINT, Material.JACKET]] = (np.array(colour[::-1]) / 255) ** 2
    table[Material.CREASE] = 0.35 * table[Material.PAINT]
    table[Material.TROUSERS] = (np.array(trousers[::-1]) / 255) ** 2
    return table


def reflectivity(colour: Colour) -> np.ndarray:
    """(materials,) in the near infrared, where dark paint returns little."""
    table = _TABLE[:, 5].copy()
    table[[Material.PAINT, Material.CREASE]] = 0.015 + 0.6 * (max(colour) / 255) ** 2
    return table
