"""Cheap statistics that tell fog, darkness, a covered lens and a frozen image with no object in view."""

from __future__ import annotations

import cv2
import numpy as np

from pcd_ros.sensors.types import Frame, ImageHealth

ROWS = 120  # about this many are read, at full width
COLUMNS = 160  # of the thumbnail, which averages the noise away
FINE_LAG, COARSE_LAG = 2, 12  # pixels; lag 1 would mostly see the noise and the demosaicing
BLACK = 4.0  # grey levels added to the mean, so that a black image has no contrast rather than any
FAINTEST_EDGE = 3.0  # grey levels that something must stand out by
NOISE_PEAK = 1.6  # the highest peak that noise alone leaves in the detail, in units of the thumbnail's own noise


class ImageMonitor:
    """Measures the frames of one camera, in order."""

    def __init__(self, detector: str, camera: str = "") -> None:
        """`detector` is the identity of the detector that looks at them, and `camera` their topic."""
        self._detector, self._camera = detector, camera
        self._previous: np.ndarray = np.empty(0, np.uint8)

    def measure(self, frame: Frame) -> ImageHealth:
        """Brightness is the mean; contrast is local, over the mean; sharpness is fine over coarse differences.

        So darkness moves only the first, fog mostly the second and blur mostly the third.
        """
        height, width = frame.bgr.shape[:2]
        rows = cv2.cvtColor(frame.bgr[:: max(height // ROWS, 1)], cv2.COLOR_BGR2GRAY)
        # The sensor's noise makes two pictures of a still scene differ, so only a stuck pipeline repeats exactly.
        repeated = np.array_equal(rows, self._previous)
        self._previous = rows

        step = max(width // COLUMNS, 1)
        columns = width // step
        thumbnail = cv2.resize(rows[:, : columns * step], (columns, len(rows)), interpolation=cv2.INTER_AREA)
        thumbnail = thumbnail.astype(np.float32)
        smooth = cv2.blur(thumbnail, (3, 3))
        detail = np.abs(smooth - cv2.blur(thumbnail, (9, 9)))
        noise = 1.25 * cv2.norm(thumbnail, smooth, cv2.NORM_L1) / thumbnail.size
        mean = cv2.mean(thumbnail)[0]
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
            blank=bool(detail.max() < max(FAINTEST_EDGE, NOISE_PEAK * noise)),
            camera=self._camera,
        )


def _difference(rows: np.ndarray, lag: int) -> float:
    """The root of the summed squared differences between pixels `lag` apart."""
    return cv2.norm(rows[:, lag:], rows[:, :-lag], cv2.NORM_L2) if rows.shape[1] > lag else 0.0
