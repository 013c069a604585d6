"""Windows, lamps, wheels and trim, drawn as materials on a vehicle's side, front and rear."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from pcd_ros.simulation.body_styles import Style
from pcd_ros.simulation.materials import Material
from pcd_ros.simulation.ray_casting import BARE, DECAL_RESOLUTION, FRONT, REAR, SIDE

_MARGIN = 0.4  # m of decal beyond the body


class _Sheet:
    """One view to draw on, in metres. The two ends are symmetric, so a shape drawn there is mirrored."""

    def __init__(self, pixels: np.ndarray, mirrored: bool) -> None:
        self._pixels = pixels
        self._sides = (1, -1) if mirrored else (1,)

    def polygon(self, material: Material, points: Sequence[tuple[float, float]] | np.ndarray) -> None:
        for side in self._sides:
            corners = np.asarray(points) * (side, 1) * DECAL_RESOLUTION + (self._pixels.shape[1] / 2 - 0.5, 0)
            cv2.fillPoly(self._pixels, [corners.round().astype(np.int32)], (int(material),))

    def box(self, material: Material, left: float, right: float, low: float, high: float) -> None:
        self.polygon(material, [(left, low), (right, low), (right, high), (left, high)])

    def oval(self, material: Material, u: float, z: float, half_width: float, half_height: float) -> None:
        angle = np.linspace(0, 2 * np.pi, 24)
        self.polygon(material, np.column_stack([u + half_width * np.cos(angle), z + half_height * np.sin(angle)]))


def paint_decals(style: Style) -> np.ndarray:
    """The three views of a vehicle, as `Shape` takes them."""
    rows = round((max(style.height, style.cargo_height) + _MARGIN) * DECAL_RESOLUTION)
    decals = np.full((3, rows, round((style.length + 2 * _MARGIN) * DECAL_RESOLUTION)), BARE, np.uint8)
    _side(_Sheet(decals[SIDE], mirrored=False), style)
    _front(_Sheet(decals[FRONT], mirrored=True), style)
    (_cargo_doors if style.cargo_height else _rear)(_Sheet(decals[REAR], mirrored=True), style)
    return decals


def _side(sheet: _Sheet, style: Style) -> None:
    end, low, high = style.length / 2, style.belt + 0.04, style.height - 0.12
    rear, front = style.cabin[0] + 0.42, style.cabin[1] - 0.36
    roof_rear, roof_front = style.roof[0] + 0.26, style.roof[1] - 0.14
    sheet.polygon(Material.GLASS, [(rear, low + 0.03), (front, low), (roof_front, high), (roof_rear, high)])
    sheet.box(Material.FAR_WINDOW, roof_rear + 0.1, roof_front - 0.1, low + 0.12, high - 0.08)
    for pillar in np.arange(front - 1.05, rear, -0.95):
        sheet.box(Material.PLASTIC, pillar - 0.05, pillar + 0.05, low, high)
        sheet.oval(Material.GLASS, pillar + 0.15, low + 0.12, 0.09, 0.15)
        sheet.box(Material.CREASE, pillar, pillar + 0.005, style.clearance, low)
        sheet.box(Material.CHROME, pillar + 0.1, pillar + 0.26, style.belt - 0.13, style.belt - 0.11)
    sheet.box(Material.CREASE, front + 0.08, front + 0.085, style.clearance, style.belt - 0.05)
    sheet.box(Material.CREASE, *style.axles, style.clearance + 0.2, style.clearance + 0.22)
    sheet.box(Material.PLASTIC, -end, end, style.clearance - 0.02, style.clearance + 0.05)
    sheet.box(Material.TAIL_LAMP, -end, 0.36 - end, style.belt - 0.22, style.belt - 0.1)
    sheet.box(Material.HEADLAMP, end - 0.42, end, style.nose - 0.14, style.nose - 0.05)
    if style.cargo_height:
        sheet.box(Material.PLASTIC, -end, style.cabin[0], 0.0, 0.95)
        sheet.box(Material.PANEL, -end - 0.1, style.cabin[0], 0.95, style.cargo_height)
        sheet.box(Material.PAINT, 0.4 - end, style.cabin[0] - 0.4, 1.7, 2.2)
    for axle in style.axles:
        _wheel(sheet, axle, style.wheel)


def _wheel(sheet: _Sheet, x: float, radius: float) -> None:
    for material, share in ((Material.CAVITY, 1.2), (Material.TYRE, 1.0), (Material.CHROME, 0.66)):
        sheet.oval(material, x, radius, share * radius, share * radius)
    for angle in np.arange(5) * 2 * np.pi / 5:
        gap = [(0.2, angle), (0.58, angle - 0.38), (0.58, angle + 0.38)]
        sheet.polygon(Material.CAVITY, [(x + r * radius * np.cos(a), radius * (1 + r * np.sin(a))) for r, a in gap])


def _screen(sheet: _Sheet, style: Style, low: float, pillar: float) -> None:
    """A windscreen or rear window, with the seats against the window opposite."""
    wide, narrow = style.width / 2 - 0.1 - pillar, style.width / 2 - style.tumblehome - pillar
    high = style.height - 0.1
    sheet.polygon(Material.GLASS, [(0, low), (wide, low + 0.02), (narrow, high - 0.02), (0, high)])
    sheet.box(Material.FAR_WINDOW, 0, narrow - 0.08, low + 0.1, high - 0.07)
    sheet.oval(Material.GLASS, 0.36, low + 0.17, 0.11, 0.08)
    sheet.box(Material.GLASS, 0.14, 0.58, low, low + 0.12)


def _plate(sheet: _Sheet, z: float) -> None:
    sheet.box(Material.PLATE, 0, 0.25, z, z + 0.11)
    for letter in (0.02, 0.12, 0.18):
        sheet.box(Material.PLASTIC, letter, letter + 0.035, z + 0.025, z + 0.085)
        sheet.box(Material.PLATE, letter + 0.015, letter + 0.035, z + 0.04 + letter / 8, z + 0.07)


def _front(sheet: _Sheet, style: Style) -> None:
    edge, nose, low = style.width / 2, style.nose, style.clearance
    _screen(sheet, style, style.belt + 0.02, 0.04)
    sheet.box(Material.PLASTIC, 0, edge, low - 0.02, low + 0.03)
    sheet.polygon(Material.CAVITY, [(0, low + 0.07), (0.52, low + 0.07), (0.44, low + 0.2), (0, low + 0.2)])
    sheet.box(Material.PLASTIC, edge - 0.3, edge - 0.1, low + 0.09, low + 0.19)
    sheet.oval(Material.CHROME, edge - 0.2, low + 0.14, 0.035, 0.03)
    sheet.polygon(Material.CAVITY, [(0, nose - 0.22), (0.34, nose - 0.22), (0.44, nose - 0.05), (0, nose - 0.05)])
    for bar in (0.06, 0.14):
        sheet.box(Material.CHROME, 0, 0.36, nose - bar, nose - bar + 0.005)
    sheet.oval(Material.CHROME, 0, nose - 0.13, 0.05, 0.05)
    lamp = np.array([(0.44, nose - 0.18), (edge - 0.05, nose - 0.16), (edge - 0.03, nose - 0.02), (0.5, nose - 0.06)])
    sheet.polygon(Material.PLASTIC, lamp)
    sheet.polygon(Material.HEADLAMP, 0.78 * lamp + 0.22 * lamp.mean(axis=0))
    _plate(sheet, low + 0.16)


def _rear(sheet: _Sheet, style: Style) -> None:
    edge, belt, low = style.width / 2, style.belt, style.clearance
    _screen(sheet, style, belt + 0.08, 0.09)
    sheet.box(Material.TAIL_LAMP, 0, 0.12, style.height - 0.1, style.height - 0.09)
    sheet.box(Material.PLASTIC, 0, edge, low - 0.02, low + 0.17)
    sheet.oval(Material.CHROME, 0.55, low + 0.12, 0.06, 0.03)
    sheet.oval(Material.CAVITY, 0.55, low + 0.12, 0.04, 0.015)
    sheet.box(Material.CREASE, 0, edge, low + 0.36, low + 0.385)
    sheet.box(Material.CREASE, 0.55, 0.555, low + 0.36, belt)
    sheet.box(Material.TAIL_LAMP, edge - 0.3, edge - 0.14, low + 0.22, low + 0.24)
    lamp = np.array([(0.46, belt - 0.23), (edge, belt - 0.27), (edge, belt - 0.06), (0.38, belt - 0.09)])
    sheet.polygon(Material.PLASTIC, lamp)
    sheet.polygon(Material.TAIL_LAMP, 0.72 * lamp + 0.28 * lamp.mean(axis=0))
    sheet.box(Material.CHROME, 0.5, edge - 0.14, belt - 0.2, belt - 0.175)
    sheet.box(Material.INDICATOR, edge - 0.24, edge - 0.12, belt - 0.2, belt - 0.175)
    sheet.box(Material.CHROME, 0, 0.36, belt - 0.16, belt - 0.15)
    sheet.box(Material.CREASE, 0, 0.32, belt - 0.34, belt - 0.17)
    sheet.oval(Material.CHROME, 0, belt - 0.08, 0.04, 0.025)
    _plate(sheet, belt - 0.32)


def _cargo_doors(sheet: _Sheet, style: Style) -> None:
    edge, top = style.width / 2 + 0.08, style.cargo_height
    sheet.box(Material.PLASTIC, 0, edge, style.clearance - 0.02, 0.98)
    sheet.box(Material.STEEL, 0, edge, 0.98, top)
    sheet.box(Material.PANEL, 0.02, edge - 0.08, 1.08, top - 0.08)
    sheet.box(Material.STEEL, 0.25, 0.27, 1.0, top)
    for hinge in np.linspace(1.3, top - 0.3, 4):
        sheet.box(Material.PLASTIC, edge - 0.25, edge - 0.05, hinge, hinge + 0.03)
    sheet.box(Material.STEEL, 0, edge - 0.1, 0.45, 0.53)
    sheet.box(Material.TAIL_LAMP, edge - 0.45, edge - 0.15, 0.68, 0.82)
    _plate(sheet, 0.68)
