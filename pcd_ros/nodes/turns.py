"""Which camera's frame the one detector takes next."""

from __future__ import annotations

import threading
from collections import Counter
from typing import Generic, TypeVar

Work = TypeVar("Work")


class Turns(Generic[Work]):
    """Only each camera's newest frame waits. The leading camera gets every other turn; the others share the rest."""

    def __init__(self) -> None:
        self.passed_over: Counter[str] = Counter()  # by camera, the frames that a newer one replaced
        self._waiting: dict[str, Work] = {}  # the camera that has waited longest comes first
        self._leader = self._last = ""
        self._open = True
        self._changed = threading.Condition()

    def lead(self, camera: str) -> None:
        """Name the camera that looks where the vehicle goes."""
        self._leader = camera

    def put(self, camera: str, work: Work) -> None:
        """Offer a camera's newest frame. It keeps the place in the line of the one that it replaces."""
        with self._changed:
            self.passed_over[camera] += camera in self._waiting
            self._waiting[camera] = work
            self._changed.notify()

    def take(self) -> Work | None:
        """Wait for the next frame; None once closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or not self._open)
            if not self._open:
                return None
            others = [camera for camera in self._waiting if camera != self._leader]
            leaders_turn = self._leader in self._waiting and self._last != self._leader
            self._last = self._leader if leaders_turn or not others else others[0]
            return self._waiting.pop(self._last)

    def close(self) -> None:
        """End the waiting."""
        with self._changed:
            self._open = False
            self._changed.notify_all()
