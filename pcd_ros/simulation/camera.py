"""The simulated camera: the pictures that a pinhole takes of a scene."""

from __future__ import annotations

import math
from functools import cache

import cv2
import numpy as np

from pcd_ros.simulation import materials, scenery
from pcd_ros.simulation.image_weather import add_noise, apply_weather, headlight_share
from pcd_ros.simulation.pinhole import Pinhole
from pcd_ros.simulation.population import LANE
from pcd_ros.simulation.roadside import POLE_SPACING
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import Body, Scene
from pcd_ros.simulation.shading import SUN, shade

_BLUR_LEVELS = (1, 5, 21, 85)  # texels along the road that one pixel may cover
_MAX_RAYS = 45_000  # for one road user; a nearer one is drawn coarser and enlarged
_MAX_ROADSIDE_RAYS = 8_000
_SUPERSAMPLING = 2.5  # rays per pixel each way, for a small object
_CONTACT = 0.4  # m by which an object may lie behind the ground that it stands on, for want of resolution
_LENS_BLUR = 0.55  # px
_DAY_NOISE = 1.6  # grey levels
_HAZE = (214, 206, 200)  # blue, green, red at the horizon
_STREET_LIGHT = 0.8  # of the daylight, under a lamp


class Renderer:
    """Draws scenes as one of the scenario's cameras sees them."""

    def __init__(self, scenario: Scenario, name: str = "") -> None:
        self._lens = lens = Pinhole(scenario.ring[name])
        self._street_lights, self._road = scenario.street_lights, scenery.Road.of(scenario)
        self._rays = lens.rays(np.arange(lens.width) + 0.5, np.arange(lens.height) + 0.5)
        self._backdrop = backdrop = scenery.backdrop(lens.position, self._rays, self._road)
        footprint = np.hypot(*np.gradient(backdrop.x)) * scenery.ALONG
        level = np.searchsorted(_BLUR_LEVELS[1:], 2 * footprint)
        self._texel_row = (backdrop.texel_row + level * len(scenery.texture())).astype(np.float32)
        self._sky = _sky(self._rays[2])

    def render(self, scene: Scene, random: np.random.Generator) -> np.ndarray:
        """(H, W, 3) uint8 BGR."""
        weather = scene.weather
        sunshine = weather.daylight * (1 - weather.wetness) * math.exp(-100 * weather.fog)
        bgr, depth = self._scenery(scene)
        lamps = np.zeros_like(bgr) if weather.daylight < 1 else None
        in_view = [(body, window) for body in scene.bodies if (window := self._lens.window(body))]
        for body, _ in in_view:
            self._shadow(bgr, body, sunshine)
        for body, window in sorted(in_view, key=lambda pair: -float(self._lens.depth(pair[0].centre))):
            self._draw(body, window, sunshine, bgr, depth, lamps)
        if lamps is not None:
            lamps = cv2.convertScaleAbs(lamps, alpha=1 - weather.daylight)
        street_light = self._street_light(scene, depth) if self._street_lights else 0.0
        bgr = cv2.GaussianBlur(bgr, (3, 3), _LENS_BLUR)
        bgr = apply_weather(bgr, depth, weather, random, street_light, lamps, headlight_share(self._lens.yaw))
        return add_noise(bgr, _DAY_NOISE, random)

    def _scenery(self, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
        column = (self._backdrop.x + np.float32(scene.travelled % scenery.PERIOD)) * np.float32(scenery.ALONG)
        texels = cv2.remap(_blurred_textures(), column, self._texel_row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        open_sky = 255 - cv2.extractChannel(texels, 3)
        sky = cv2.addWeighted(self._sky, 1 - scene.weather.wetness, self._sky, 0, _HAZE[1] * scene.weather.wetness)
        bgr = cv2.add(
            cv2.cvtColor(texels, cv2.COLOR_BGRA2BGR), cv2.multiply(sky, cv2.merge([open_sky] * 3), scale=1 / 255)
        )
        return bgr, np.where(open_sky > 128, np.float32(scenery.FAR), self._backdrop.t)

    def _shadow(self, bgr: np.ndarray, body: Body, sunshine: float) -> None:
        """Darken the ground: softly under the body, and where it hides the sun."""
        corners = body.placed(body.shape.corners)
        above = corners[:, 2:] - body.position[2]
        if body.actor.kind == "pole" or self._lens.depth(corners).min() < 1:
            return
        under = 0.3 if body.actor.class_name in ("pedestrian", "cyclist") else 0.7
        for direction, darkness in ((SUN / SUN[2], 0.45 * sunshine), (np.array([0, 0, 1]), under)):
            outline = self._lens.project(corners - above * direction)
            softness = 1 + 2 * int(0.012 * np.ptp(outline[:, 0]) + 1)
            left, top = np.maximum(outline.min(axis=0).astype(int) - softness, 0)
            right, bottom = np.maximum(outline.max(axis=0).astype(int) + softness + 1, 0)
            patch = bgr[top:bottom, left:right]
            if patch.size and darkness:
                mask = np.zeros_like(patch)
                hull = cv2.convexHull(((outline - (left, top) - 0.5) * 16).astype(np.int32))
                cv2.fillConvexPoly(mask, hull, (255 * darkness,) * 3, shift=4)
                patch[:] = cv2.multiply(patch, 255 - cv2.blur(mask, (softness, softness)), scale=1 / 255)

    def _draw(
        self,
        body: Body,
        window: tuple[int, int, int, int],
        sunshine: float,
        bgr: np.ndarray,
        depth: np.ndarray,
        lamps: np.ndarray | None,
    ) -> None:
        left, top, right, bottom = window
        area, size = np.s_[top:bottom, left:right], (right - left, bottom - top)
        if depth[area].max() < self._lens.depth(body.centre) - body.size.max():
            return
        budget = _MAX_RAYS if body.actor.class_name else _MAX_ROADSIDE_RAYS
        density = min(_SUPERSAMPLING, math.sqrt(budget / (size[0] * size[1])))
        columns, rows = (math.ceil(side * density) for side in size)
        across, down = (np.arange(columns) + 0.5) * size[0] / columns, (np.arange(rows) + 0.5) * size[1] / rows
        rays = self._lens.rays(left + across, top + down).reshape(3, -1)
        surface = body.cast(self._lens.position, rays)
        if not len(surface.ray):
            return

        def spread(values: np.ndarray) -> np.ndarray:
            """The mean of the rays' values over each pixel, with 0 for a ray that missed."""
            grid = np.zeros((rows * columns, *values.shape[1:]), np.float32)
            grid[surface.ray] = values
            method = cv2.INTER_AREA if density > 1 else cv2.INTER_LINEAR
            return cv2.resize(grid.reshape(rows, columns, -1), size, interpolation=method)

        cover = spread(np.ones_like(surface.t))
        own_depth = spread(surface.t) / np.maximum(cover, 1e-6)
        in_front = (own_depth < depth[area] + _CONTACT).astype(np.float32)
        behind = cv2.merge([1 - cover * in_front] * 3)
        shown = cv2.merge([in_front] * 3)
        bgr[area] = cv2.convertScaleAbs(bgr[area] * behind + spread(shade(body, surface, rays, sunshine)) * shown)
        np.copyto(depth[area], own_depth, where=cover * in_front > 0.4)
        if lamps is not None:
            lit = self._street_lights if body.actor.kind == "pole" else body.speed > 0
            glow = spread(materials.LAMP_COLOUR[surface.material] * (255 * lit))
            lamps[area] = cv2.convertScaleAbs(lamps[area] * behind + glow * shown)

    def _street_light(self, scene: Scene, depth: np.ndarray) -> np.ndarray:
        """Pools of light along the road, fading towards the trees."""
        along, across = self._road.coordinates(self._rays[0] * depth, self._rays[1] * depth + self._lens.position[1])
        along = along + np.float32(self._lens.position[0] + scene.travelled % POLE_SPACING)
        pools = 0.7 + 0.3 * np.cos(along * np.float32(2 * np.pi / POLE_SPACING))
        off_road = np.square(across - LANE / 2) + np.square(self._rays[2] * depth)
        return (_STREET_LIGHT * pools / (1 + off_road / (3 * LANE) ** 2)).astype(np.float32)


@cache
def _blurred_textures() -> np.ndarray:
    """The scenery's texture at each level of blur, one below the other, so that one remap draws all of it."""
    texture, margin = scenery.texture(), max(_BLUR_LEVELS)
    wrapped = np.pad(texture, ((0, 0), (margin, margin), (0, 0)), "wrap")
    return np.vstack([cv2.blur(wrapped, (width, 1 + 2 * (width > 5)))[:, margin:-margin] for width in _BLUR_LEVELS])


def _sky(elevation: np.ndarray) -> np.ndarray:
    height, width = elevation.shape
    cells = [(height / count, width / count * 1.6) for count in (6, 14, 40)]
    cloud = scenery.noise(np.random.default_rng(3), (height, width), cells[0], *cells)
    blue = (np.clip(5 * elevation, 0, 1) * np.clip(0.6 - 0.45 * cloud, 0, 1))[..., None]
    return cv2.convertScaleAbs(
        (np.array(_HAZE, np.float32) + 22) * (1 - blue) + np.array((228, 182, 140), np.float32) * blue
    )
