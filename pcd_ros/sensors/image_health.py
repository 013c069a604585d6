"""Cheap statistics that tell fog, darkness, blur, a covered lens and a frozen image with no object in view."""

from __future__ import annotations

import cv2
import numpy as np

from pcd_ros.sensors.lens_cover import CoverFinder
from pcd_ros.sensors.types import Frame, ImageHealth

ROWS = 120  # about this many are read, at full width
COLUMNS = 160  # of the thumbnail, which averages the noise away
FINE_LAG, COARSE_LAG = 2, 12  # pixels; lag 1 would mostly see the noise and the demosaicing
BLACK = 4.0  # grey levels added to a divisor, so that a black image has no contrast or veil rather than any
FAINTEST_EDGE = 3.0  # grey levels that something must stand out by
NOISE_PEAK = 1.6  # the highest peak that noise alone leaves in the detail, in units of the thumbnail's own noise
HORIZON = (0.25, 0.6)  # shares of the height between which far things appear: below a sunshade, above a bonnet
SKY_QUANTILE = 0.99  # of the upper half; the gap above a narrow street is enough
EDGE_QUANTILE = 0.95  # of the stretches near the horizon; more than one vehicle's lamps can fill
NOISE_TILES = (32, 8)  # across and down
QUIET_QUANTILE = 0.1  # of the tiles; so many have no texture of their own in any scene
UNCLIPPED = (8, 235)  # grey levels between which a tile's noise is not cut off at black or white


class ImageMonitor:
    """Measures the frames of one camera, in order."""

    def __init__(self, detector: str, camera: str = "") -> None:
        """`detector` is the identity of the detector that looks at them, and `camera` their topic."""
        self._detector, self._camera = detector, camera
        self._previous: np.ndarray = np.empty(0, np.uint8)
        self._cover = CoverFinder()

    def measure(self, frame: Frame) -> ImageHealth:
        """Brightness is the mean; contrast is local, over the mean; sharpness is fine over coarse differences.

        Those three also follow the scenery. The others are taken from the brightest, darkest, sharpest and quietest
        parts of the picture, which are much the same in any street.
        """
        height, width = frame.bgr.shape[:2]
        bgr = frame.bgr[:: max(height // ROWS, 1)]
        rows = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        # The sensor's noise makes two pictures of a still scene differ, so only a stuck pipeline repeats exactly.
        repeated = np.array_equal(rows, self._previous)
        self._previous = rows

        thumbnail = _narrowed(rows).astype(np.float32)
        smooth = cv2.blur(thumbnail, (3, 3))
        detail = np.abs(smooth - cv2.blur(thumbnail, (9, 9)))
        grain = 1.25 * cv2.norm(thumbnail, smooth, cv2.NORM_L1) / thumbnail.size
        mean = cv2.mean(thumbnail)[0]
        skylight = _quantile(thumbnail[: len(rows) // 2 + 1], SKY_QUANTILE)
        horizon = slice(int(HORIZON[0] * len(rows)), int(HORIZON[1] * len(rows)) + 1)
        colours = _narrowed(bgr[horizon])
        edge_height, edge_width = _edges(rows[horizon][::2])
        return ImageHealth(
            stamp=frame.stamp,
            frame_id=frame.frame_id,
            width=width,
            height=height,
            brightness=mean / 255,
            contrast=cv2.mean(detail)[0] / (mean + BLACK),
            sharpness=_difference(rows, FINE_LAG) / (_difference(rows, COARSE_LAG) or 1.0),
            repeated=repeated,
            detector=self._detector,
            blank=bool(detail.max() < max(FAINTEST_EDGE, NOISE_PEAK * grain)),
            camera=self._camera,
            skylight=skylight / 255,
            veil=min(_dark_channel(colours) / (skylight + BLACK), 1.0),
            edge_height=min(edge_height / (skylight + BLACK), 1.0),
            edge_width=edge_width,
            noise=_noise(rows[::5], thumbnail),
            covered=self._cover.find(colours, thumbnail, skylight),
        )


def _narrowed(rows: np.ndarray) -> np.ndarray:
    """Averaged along each row to about `COLUMNS`, by a whole factor, which is quicker."""
    step = max(rows.shape[1] // COLUMNS, 1)
    columns = rows.shape[1] // step
    return cv2.resize(rows[:, : columns * step], (columns, len(rows)), interpolation=cv2.INTER_AREA)


def _quantile(values: np.ndarray, share: float) -> float:
    """Without interpolation; `np.quantile` alone would take a fifth of the time of a frame."""
    rank = int(share * values.size)
    return float(np.partition(values, rank, axis=None)[rank])


def _difference(rows: np.ndarray, lag: int) -> float:
    """The root of the summed squared differences between pixels `lag` apart."""
    return cv2.norm(rows[:, lag:], rows[:, :-lag], cv2.NORM_L2) if rows.shape[1] > lag else 0.0


def _dark_channel(colours: np.ndarray) -> float:
    """The darkest channel of the darkest pixel, in the median column.

    In clear air nearly every direction has a shadow or a strong colour. Fog adds its own light to all of them.
    """
    return _quantile(colours.min(axis=0).min(axis=1), 0.5)


def _edges(rows: np.ndarray) -> tuple[float, float]:
    """The height of the strong edges in grey levels, and their width in pixels: height over steepest slope.

    The width is weighted by the square of the height, so that noise counts little.
    """
    if rows.shape[1] <= 2 * COARSE_LAG:
        return 0.0, FINE_LAG
    rise, slope = _highest_steps(rows, COARSE_LAG), _highest_steps(rows, FINE_LAG)
    return _quantile(rise, EDGE_QUANTILE), FINE_LAG * float((np.vdot(rise, rise) + 1) / (np.vdot(rise, slope) + 1))


def _highest_steps(rows: np.ndarray, lag: int) -> np.ndarray:
    """The largest difference between pixels `lag` apart in each stretch of a row. The stretches overlap by half."""
    steps = cv2.dilate(cv2.absdiff(rows[:, lag:], rows[:, :-lag]), np.ones((1, 2 * COARSE_LAG + 1 - lag), np.uint8))
    return steps[:, COARSE_LAG - lag // 2 : rows.shape[1] - COARSE_LAG - lag // 2 : COARSE_LAG].astype(np.float32)


def _noise(rows: np.ndarray, thumbnail: np.ndarray) -> float:
    """The standard deviation of the pixels in the quietest tiles, from their second differences."""
    across, down = (rows.shape[1] - 2) // NOISE_TILES[0], len(rows) // NOISE_TILES[1]
    if across < 1 or down < 1:
        return 0.0
    whole = rows[: down * NOISE_TILES[1], : across * NOISE_TILES[0] + 2].astype(np.float32)
    half_curvature = cv2.absdiff(cv2.addWeighted(whole[:, 2:], 0.5, whole[:, :-2], 0.5, 0), whole[:, 1:-1])
    roughness = cv2.resize(half_curvature, NOISE_TILES, interpolation=cv2.INTER_AREA)
    level = cv2.resize(thumbnail, NOISE_TILES)
    usable = roughness[(level > UNCLIPPED[0]) & (level < UNCLIPPED[1])]
    # Half a second difference has 1.5 times the variance, and a normal's mean magnitude is sqrt(2 / pi) of its spread.
    return _quantile(usable, QUIET_QUANTILE) / (3 / np.pi) ** 0.5 if usable.size else 0.0
