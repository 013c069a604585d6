"""The one table of road users: their sizes, speeds and shapes, and which of them each class stands for."""

from __future__ import annotations

import math
from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from pcd_ros.compiled import array_of
from pcd_ros.errors import InputError
from pcd_ros.road_users import CAR, CYCLE, PERSON, TRUCK, VAN, means
from pcd_ros.settings import Settings

MOST_KINDS = 12
PLAUSIBLE = 0.15  # the fit from which a track may be of a kind
SIZE_SPREAD = 1.5  # the factor by which objects of a size from the settings may differ from it
RUNNING = 7.0  # m/s; what is faster has wheels
LENGTH, WIDTH, HEIGHT = range(3)  # of a size


class Shape(IntEnum):
    """By which a road user that stands still is recognised."""

    NONE = 0
    VEHICLE = 1
    PERSON = 2
    CHILD = 3  # which a bin or a bush beside the road may have too


class Kind(NamedTuple):
    """Sizes are length, width and height in metres."""

    words: str  # in labels that mean it
    otherwise: str  # if no class has those, in labels that a detector would give it instead
    shape: Shape  # a radar, which gives no size, takes all that it holds for a vehicle
    least: tuple[float, float, float]  # the range sensors must measure the length or the width, and the height
    typical: tuple[float, float, float]  # a small one: its box is completed to this
    most: tuple[float, float, float]
    usual_speeds: tuple[float, float] = (0.0, math.inf)  # m/s
    fastest: float = math.inf
    prior: float = 1.0  # how common it is, where another kind fits as well
    fills: float = 1.0  # the share of a whole 3D box's width that shows in an image


BUILT_IN = (
    Kind(CAR, "vehicle", Shape.VEHICLE, (2.8, 1.3, 1.15), (4.0, 1.75, 1.48), (5.8, 2.4, 1.9)),
    Kind(VAN, f"vehicle {CAR}", Shape.VEHICLE, (3.8, 1.5, 1.9), (4.6, 1.85, 1.95), (7.5, 2.6, 2.7)),
    Kind(TRUCK, "vehicle", Shape.VEHICLE, (4.5, 1.7, 2.7), (6.0, 2.1, 3.0), (20.0, 3.4, 4.6)),
    Kind(PERSON, "", Shape.PERSON, (0.25, 0.25, 0.75), (0.5, 0.5, 1.7), (1.2, 1.1, 2.2), (0, 3), RUNNING, fills=0.7),
    Kind(CYCLE, "", Shape.NONE, (0.9, 0.9, 1.2), (1.75, 0.6, 1.7), (2.6, 1.15, 2.2), (2, math.inf), prior=0.5),
)
A_CAR, A_TRUCK, A_PERSON = BUILT_IN[0], BUILT_IN[2], BUILT_IN[3]

KIND = np.dtype(
    [
        ("shape", np.int64),
        *((name, np.float64, 3) for name in ("least", "typical", "most")),
        ("usual_speeds", np.float64, 2),
        *((name, np.float64) for name in ("fastest", "prior", "fills")),
    ],
    align=True,
)
KindTable = Annotated[np.ndarray, array_of(KIND)]


class Choice(NamedTuple):
    """What a track may be scored as."""

    kind: int
    label: int  # its class, by number


class Kinds:
    """Every kind is followed, also one of no class, since it hides what is behind it."""

    def __init__(self, settings: Settings) -> None:
        self.names = list(settings.classes)
        sized = settings.reference.sizes
        self._known = {name: (name, *labels) for name, labels in settings.classes.items() if name not in sized}
        kinds = [*BUILT_IN, *(_of_size(np.array(size)) for size in sized.values())]
        if len(kinds) > MOST_KINDS:
            raise InputError(f"reference.sizes has {len(sized)} sizes; {MOST_KINDS - len(BUILT_IN)} can be followed")
        self.table = np.array([tuple(getattr(kind, name) for name in KIND.names or ()) for kind in kinds], KIND)
        classes = [self._having(kind.words) or self._having(kind.otherwise) for kind in BUILT_IN]
        classes += [[name] for name in sized]
        self.stands_for = np.array([[name in own for name in self.names] for own in classes])  # (kinds, classes)
        # A class that stands for no kind can only come as 3D boxes, which bring their size.
        self.choices = [
            Choice(kind, label)
            for label, own in enumerate(self.stands_for.T)
            for kind in np.flatnonzero(own).tolist() or [0]
        ]
        self.choice_table = np.array(self.choices, np.int64).reshape(-1, 2)

    def of_class(self, name: str) -> np.ndarray:
        """The rows of the table that a class stands for."""
        return self.table[self.stands_for[:, self.names.index(name)]]

    def require_every_class(self) -> None:
        """Refuse a class whose objects LiDAR and radar could not tell: it would get hits, and never a miss."""
        for name in self.names:
            if not len(self.of_class(name)):
                raise InputError(
                    f"LiDAR and radar cannot judge the class {name!r}: none of its labels is a known kind of road "
                    f"user. Give its length, width and height in reference.sizes.{name}, or leave it out of `classes`"
                )

    def _having(self, words: str) -> list[str]:
        return [name for name, labels in self._known.items() if any(means(each, words) for each in labels)]


def _of_size(size: np.ndarray) -> Kind:
    return Kind("", "", Shape.NONE, tuple(size / SIZE_SPREAD), tuple(size), tuple(size * SIZE_SPREAD))
