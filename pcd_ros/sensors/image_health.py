"""Cheap statistics that tell fog, darkness, blur, a covered lens and a frozen image with no object in view."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from pcd_ros.sensors.lens_cover import CoverFinder
from pcd_ros.sensors.recent_views import Glance, RecentViews
from pcd_ros.sensors.types import Frame, ImageHealth

ROWS = 120  # about this many are read, at full width
COLUMNS = 160  # of the thumbnail, which averages the noise away
FINE_LAG, COARSE_LAG = 2, 12  # pixels; lag 1 would mostly see the noise and the demosaicing
BLACK = 4.0  # grey levels added to a divisor, so that a black image has no contrast or veil rather than any
FAINTEST_EDGE = 3.0  # grey levels that something must stand out by
NOISE_PEAK = 1.6  # the highest peak that noise alone leaves in the detail, in units of the thumbnail's own noise
FAR = (-0.25, 0.1)  # of the height, down from the horizon: the rows of far things, clear of sunshade and bonnet
GROUND = 0.22  # of the height, down from the horizon: a row that shows no sky, even on a crest
SKY_QUANTILE = 0.99  # of what is above the horizon; the gap above a narrow street is enough
EDGE_QUANTILE = 0.95  # of the stretches near the horizon; more than one vehicle's lamps can fill
USUAL = 1.2  # the factor by which edges get lower or wider from one view of a street to the next
STRONGEST_QUANTILE = 0.998  # of the stretches of the whole picture
NEAR_HORIZON = 0.7  # of the height of those strongest edges: what is left at the horizon unless the scenery is plain
SHARPEST_EDGES, SHARP = 20, 2 * FINE_LAG  # so many of the steepest edges, and the pixels under which they are sharp
COVER_PERIOD = 0.15  # s between searches for a cover, at least; one must last far longer to count
NOISE_STEP = 5.0  # standard deviations by which noise alone seldom makes two pixels differ
NOISE_ROWS, NOISE_TILES = 24, (32, 8)  # the rows that the noise is read from, and their tiles across and down
QUIET_QUANTILE = 0.1  # of the tiles; so many have no texture of their own in any scene
UNCLIPPED = (8, 235)  # grey levels between which a tile's noise is not cut off at black or white

_STRETCH = np.ones((1, 2 * COARSE_LAG + 1), np.uint8)


class ImageMonitor:
    """Measures the frames of one camera, in order."""

    def __init__(self, detector: str, camera: str = "") -> None:
        """`detector` is the identity of the detector that looks at them, and `camera` their topic."""
        self._detector, self._camera = detector, camera
        self._previous: np.ndarray = np.empty(0, np.uint8)
        self._cover, self._recent = CoverFinder(), RecentViews()
        self._covered, self._searched_at = 0, -math.inf

    def measure(self, frame: Frame, turns: int = 0, horizon: float = 0.5) -> ImageHealth:
        """`turns` of `np.rot90` make the frame upright, and the horizon then lies at this share of its height.

        Brightness is the mean; contrast is local, over the mean; sharpness is fine over coarse differences.
        Those three also follow the scenery. The others are taken from the brightest, darkest, sharpest and quietest
        parts of the picture, which are much the same in any street.
        """
        sent = _Sample.of(frame.bgr)
        # The sensor's noise makes two pictures of a still scene differ, so only a stuck pipeline repeats exactly.
        repeated = sent.grey.data == self._previous.data  # which stops at the first difference
        self._previous = sent.grey
        levels = sent.thumbnail.astype(np.float32)
        smooth = cv2.blur(levels, (3, 3))
        detail = cv2.absdiff(smooth, cv2.boxFilter(sent.thumbnail, cv2.CV_32F, (9, 9)))
        grain = 1.25 * cv2.norm(levels, smooth, cv2.NORM_L1) / smooth.size
        mean = cv2.mean(sent.thumbnail)[0]

        bgr, grey, thumbnail = _Sample.of(np.rot90(frame.bgr, turns)) if turns else sent
        horizon = min(max(horizon, -FAR[0]), 1 - GROUND)
        top, skyline, bottom, ground = (int((horizon + down) * (len(grey) - 1)) for down in (FAR[0], 0, FAR[1], GROUND))
        is_due = abs(frame.stamp - self._searched_at) > COVER_PERIOD
        colours = _narrowed(bgr[top : (ground if is_due else bottom) + 1])
        noise = _noise(grey[:: max(len(grey) // NOISE_ROWS, 1)], thumbnail)
        sky, road = _quantile(thumbnail[: skyline + 1], SKY_QUANTILE), _quantile(thumbnail[ground], 0.5)
        shadows = _dark_channel(colours[: bottom + 1 - top])
        glance = Glance(sky, road, shadows, *_edges(grey[top : bottom + 1 : 2], noise))
        self._recent.add(frame.stamp, smooth, glance)
        skylight = self._recent.skylight(glance)
        edge_height, edge_width = _borne_out(glance, *self._recent.edges(), grey[: ground + 1 : 3])
        if is_due:
            self._covered = self._cover.find(colours, (skyline - top, len(grey)), skylight, self._recent.moving)
            self._searched_at = frame.stamp
        return ImageHealth(
            stamp=frame.stamp,
            frame_id=frame.frame_id,
            width=frame.bgr.shape[1],
            height=frame.bgr.shape[0],
            brightness=mean / 255,
            contrast=cv2.mean(detail)[0] / (mean + BLACK),
            sharpness=_difference(sent.grey, FINE_LAG) / (_difference(sent.grey, COARSE_LAG) or 1.0),
            repeated=repeated,
            detector=self._detector,
            blank=bool(detail.max() < max(FAINTEST_EDGE, NOISE_PEAK * grain)),
            camera=self._camera,
            skylight=skylight / 255,
            veil=min(shadows / (skylight + BLACK), 1.0),
            edge_height=min(edge_height / (skylight + BLACK), 1.0),
            edge_width=edge_width,
            noise=noise,
            covered=self._covered,
            thumbnail_width=sent.thumbnail.shape[1],
            thumbnail=sent.thumbnail.ravel(),
        )


class _Sample(NamedTuple):
    """The part of a picture that is read."""

    bgr: np.ndarray  # about `ROWS` rows, at full width
    grey: np.ndarray  # the same
    thumbnail: np.ndarray  # the same at about `COLUMNS` columns

    @classmethod
    def of(cls, picture: np.ndarray) -> _Sample:
        bgr = picture[:: max(len(picture) // ROWS, 1)]
        grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        return cls(bgr, grey, _narrowed(grey))


def _narrowed(rows: np.ndarray) -> np.ndarray:
    """Averaged along each row to about `COLUMNS`. By whole columns, that takes half the time of `cv2.resize`."""
    step = max(rows.shape[1] // COLUMNS, 1)
    columns = rows.shape[1] // step
    by_column = cv2.transpose(rows[:, : columns * step]).reshape(columns, step, -1)
    means = cv2.reduce(by_column.swapaxes(0, 1).reshape(step, -1), 0, cv2.REDUCE_AVG)
    return cv2.transpose(means.reshape(columns, len(rows), -1))


def _quantile(values: np.ndarray, share: float) -> float:
    """Without interpolation; `np.quantile` alone would take a fifth of the time of a frame."""
    rank = int(share * values.size)
    flat = values.astype(np.float32).ravel()  # bytes take longer to partition
    flat.partition(rank)
    return float(flat[rank])


def _difference(rows: np.ndarray, lag: int) -> float:
    """The root of the summed squared differences between pixels `lag` apart."""
    return cv2.norm(rows[:, lag:], rows[:, :-lag], cv2.NORM_L2) if rows.shape[1] > lag else 0.0


def _dark_channel(colours: np.ndarray) -> float:
    """The darkest channel of the darkest pixel, in the median column.

    In clear air nearly every direction has a shadow or a strong colour. Fog adds its own light to all of them.
    """
    return _quantile(colours.min(axis=0).T.copy().min(axis=0), 0.5)


def _edges(rows: np.ndarray, noise: float) -> tuple[float, float]:
    """The height of the strong edges in grey levels, and their width in pixels: height over steepest slope.

    An edge counts by how far it stands out from the noise, which would otherwise pass for sharp edges.
    """
    if rows.shape[1] <= 2 * COARSE_LAG:
        return 0.0, FINE_LAG
    rise, slope = _highest_steps(rows, COARSE_LAG), _highest_steps(rows, FINE_LAG)
    weight = np.maximum(rise - NOISE_STEP * noise, 0)
    return _quantile(rise, EDGE_QUANTILE), FINE_LAG * float((np.vdot(weight, rise) + 1) / (np.vdot(weight, slope) + 1))


def _borne_out(now: Glance, usual_height: float, usual_width: float, rows: np.ndarray) -> tuple[float, float]:
    """The height and width of the edges. Fog and blur spoil those of all `rows`, and plain scenery only its own."""
    height, width = now.edge_height, now.edge_width
    if (USUAL * height >= usual_height and width <= USUAL * usual_width) or rows.shape[1] <= 2 * COARSE_LAG:
        return height, width
    rise, slope = _highest_steps(rows, COARSE_LAG).ravel(), _highest_steps(rows, FINE_LAG).ravel()
    height = max(height, min(usual_height / USUAL, NEAR_HORIZON * _quantile(rise, STRONGEST_QUANTILE)))
    steepest = slope >= _quantile(slope, max(1 - SHARPEST_EDGES / slope.size, 0))
    if FINE_LAG * rise[steepest].sum() < SHARP * slope[steepest].sum():
        width = min(width, usual_width)
    return height, width


def _highest_steps(rows: np.ndarray, lag: int) -> np.ndarray:
    """The largest difference between pixels `lag` apart in each stretch of a row. The stretches overlap by half."""
    steps = cv2.dilate(cv2.absdiff(rows[:, lag:], rows[:, :-lag]), _STRETCH[:, lag:])
    return steps[:, COARSE_LAG - lag // 2 : rows.shape[1] - COARSE_LAG - lag // 2 : COARSE_LAG].astype(np.float32)


def _noise(rows: np.ndarray, thumbnail: np.ndarray) -> float:
    """The standard deviation of the pixels in the quietest tiles, from their second differences."""
    across, down = (rows.shape[1] - 2) // NOISE_TILES[0], len(rows) // NOISE_TILES[1]
    if across < 1 or down < 1:
        return 0.0
    whole = rows[: down * NOISE_TILES[1], : across * NOISE_TILES[0] + 2].astype(np.int16)
    steps = cv2.subtract(whole[:, 1:], whole[:, :-1])
    curvature = cv2.absdiff(steps[:, 1:], steps[:, :-1]).reshape(-1, across)
    sums = cv2.reduce(curvature, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32F).reshape(NOISE_TILES[1], down, -1)
    roughness = sums.sum(axis=1) / (2 * across * down)
    level = cv2.resize(thumbnail, NOISE_TILES)
    usable = roughness[(level > UNCLIPPED[0]) & (level < UNCLIPPED[1])]
    # Half a second difference has 1.5 times the variance, and a normal's mean magnitude is sqrt(2 / pi) of its spread.
    return _quantile(usable, QUIET_QUANTILE) / (3 / np.pi) ** 0.5 if usable.size else 0.0
