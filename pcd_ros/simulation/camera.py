"""The simulated camera: the pictures that it takes of a scene."""

from __future__ import annotations

import math
from functools import cache

import cv2
import numpy as np

from pcd_ros.simulation import materials, scenery
from pcd_ros.simulation.backdrop import Backdrop, FixedRays, RoadMap
from pcd_ros.simulation.image_weather import add_noise, apply_weather, headlight_share, sensor_noise
from pcd_ros.simulation.layout import LANE
from pcd_ros.simulation.optics import Optics
from pcd_ros.simulation.roadside import POLE_SPACING
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import Body, Scene
from pcd_ros.simulation.shading import SUN, shade
from pcd_ros.simulation.shape_bank import ShapeBank

_BLUR_LEVELS = (1, 5, 21, 85)  # texels along the road that one pixel may cover
_MAX_RAYS = 45_000  # for one road user; a nearer one is drawn coarser and enlarged
_MAX_ROADSIDE_RAYS = 8_000
_SUPERSAMPLING = 2.5  # rays per pixel each way, for a small object
_CONTACT = 0.4  # m by which an object may lie behind the ground that it stands on, for want of resolution
_LENS_BLUR = 0.55  # px
_HAZE = (214, 206, 200)  # blue, green, red at the horizon
_STREET_LIGHT = 0.8  # of the daylight, under a lamp


class Renderer:
    """Draws scenes as one of the scenario's cameras sees them."""

    def __init__(self, scenario: Scenario, name: str = "", row_step: int = 1) -> None:
        """With a `row_step`, it draws one row for so many, without shadows and with at most a ray for each pixel."""
        self._optics = optics = Optics(scenario.ring[name], scenario.vehicle, row_step)
        self._street_lights, self._row_step = scenario.street_lights, row_step
        self._rays = optics.rays(np.arange(optics.width) + 0.5, np.arange(optics.height) + 0.5)
        self._pixels = FixedRays(optics.position, self._rays, scenario.road())
        self._blurred: tuple[Backdrop, np.ndarray] | None = None
        self._sky = _sky(self._rays[2])

    def render(self, scene: Scene, random: np.random.Generator) -> np.ndarray:
        """(H, W, 3) uint8 BGR."""
        return add_noise(self.draw(scene, random), sensor_noise(scene.weather), random)

    def draw(self, scene: Scene, random: np.random.Generator) -> np.ndarray:
        """The same before the sensor's noise."""
        weather = scene.weather
        sunshine = weather.daylight * (1 - weather.wetness) * math.exp(-100 * weather.fog)
        sky = cv2.addWeighted(self._sky, 1 - weather.wetness, self._sky, 0, _HAZE[1] * weather.wetness)
        bgr, depth = self._scenery(scene, sky)
        lamps = np.zeros_like(bgr) if weather.daylight < 1 else None
        rows, boxes = self._optics.outlines(scene.bodies, np.ones(len(scene.bodies), bool))
        boxes = self._optics.cut(boxes)
        windows = np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])]).astype(int).tolist()
        in_view = list(zip(scene.bodies[rows], windows, strict=True))
        if self._row_step == 1:
            for body, _ in in_view:
                self._shadow(bgr, body, sunshine)
        for body, window in sorted(in_view, key=lambda pair: -float(self._optics.depth(pair[0].centre))):
            self._draw(scene.bodies.roster.figures.bank, body, window, sunshine, bgr, depth, lamps)
        if lamps is not None:
            lamps = cv2.convertScaleAbs(lamps, alpha=1 - weather.daylight)
        street_light = self._street_light(scene, depth) if self._street_lights else 0.0
        bgr = cv2.GaussianBlur(bgr, (3, 3), _LENS_BLUR, sigmaY=_LENS_BLUR / self._row_step)
        headlights = headlight_share(self._optics.yaw)
        return apply_weather(bgr, depth, weather, random, street_light, lamps, headlights, self._row_step, sky)

    def _texel_rows(self, backdrop: Backdrop) -> np.ndarray:
        """Into `_blurred_textures`: at the level of blur that suits what each pixel covers."""
        if self._blurred is None or self._blurred[0] is not backdrop:
            across = cv2.Sobel(backdrop.x, cv2.CV_32F, 1, 0, ksize=1)
            down = cv2.Sobel(backdrop.x, cv2.CV_32F, 0, 1, ksize=1, scale=1 / self._row_step)
            covered = cv2.magnitude(across, down) * scenery.ALONG  # texels under two pixels
            level = sum((covered > width).view(np.uint8) for width in _BLUR_LEVELS[1:])
            self._blurred = backdrop, backdrop.texel_row + level * np.float32(len(scenery.texture()))
        return self._blurred[1]

    def _scenery(self, scene: Scene, sky: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        backdrop = self._pixels.backdrop(scene.travelled)
        column = (backdrop.x + np.float32(scene.travelled % scenery.PERIOD)) * np.float32(scenery.ALONG)
        rows = self._texel_rows(backdrop)
        texels = cv2.remap(_blurred_textures(), column, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        open_sky = 255 - cv2.extractChannel(texels, 3)
        bgr = cv2.add(
            cv2.cvtColor(texels, cv2.COLOR_BGRA2BGR), cv2.multiply(sky, cv2.merge([open_sky] * 3), scale=1 / 255)
        )
        return bgr, np.where(open_sky > 128, np.float32(scenery.FAR), backdrop.t)

    def _shadow(self, bgr: np.ndarray, body: Body, sunshine: float) -> None:
        """Darken the ground: softly under the body, and where it hides the sun."""
        corners = body.to_vehicle(body.corners)
        above = corners[:, 2:] - body.position[2]
        if body.actor.kind == "pole" or self._optics.depth(corners).min() < 1:
            return
        under = 0.3 if body.actor.class_name in ("pedestrian", "cyclist") else 0.7
        for direction, darkness in ((SUN / SUN[2], 0.45 * sunshine), (np.array([0, 0, 1]), under)):
            outline = self._optics.project(corners - above * direction)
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
        bank: ShapeBank,
        body: Body,
        window: list[int],
        sunshine: float,
        bgr: np.ndarray,
        depth: np.ndarray,
        lamps: np.ndarray | None,
    ) -> None:
        left, top, right, bottom = window
        area, size = np.s_[top:bottom, left:right], (right - left, bottom - top)
        if depth[area].max() < self._optics.depth(body.centre) - body.size.max():
            return
        budget = _MAX_RAYS if body.actor.class_name else _MAX_ROADSIDE_RAYS
        most = _SUPERSAMPLING if self._row_step == 1 else 1.0
        density = min(most, math.sqrt(budget / self._row_step**2 / (size[0] * size[1])))
        columns, rows = (math.ceil(side * density) for side in size)
        across, down = (np.arange(columns) + 0.5) * size[0] / columns, (np.arange(rows) + 0.5) * size[1] / rows
        rays = self._optics.rays(left + across, top + down).reshape(3, -1)
        origin = self._optics.position
        surface = bank.surface(body.placed, origin, rays, bank.alone(body.placed, origin, rays))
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
        x, y = self._rays[:2] * depth + self._optics.position[:2, None, None]
        along, across = RoadMap(scene.road, scene.travelled).coordinates(x, y)
        along += np.float32(scene.travelled % POLE_SPACING)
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
