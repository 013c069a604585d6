"""The kinds of road user: their sizes, speeds and shapes, and which of them each class stands for."""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

import numpy as np

from pcd_ros.compiled import array_of
from pcd_ros.errors import InputError
from pcd_ros.road_users import CAR, CYCLE, PERSON, TRUCK, VAN, means
from pcd_ros.settings import Settings

NO_SHAPE, CAR_SHAPE, BOX_SHAPE, HUMAN_SHAPE = range(4)
SHAPES = 4
MOST_KINDS = 12


class Kind(NamedTuple):
    """Sizes are length, width and height in metres."""

    words: str  # in labels that mean it
    otherwise: str  # if no class has those, in labels that a detector would give it instead
    least: tuple[float, float, float]  # the range sensors must measure the length or the width, and the height
    typical: tuple[float, float, float]  # a small one: its box is completed to this
    most: tuple[float, float, float]
    usual_speeds: tuple[float, float]  # m/s
    fastest: float
    prior: float = 1.0  # how common it is, where another kind fits as well
    shape: int = NO_SHAPE  # by which one that stands still is recognised
    fills: float = 1.0  # the share of a 3D box's width that shows in an image
    on_radar: bool = False


_VEHICLE: dict[str, Any] = {"usual_speeds": (0.0, 70.0), "fastest": 70.0, "on_radar": True}
BUILT_IN = (
    Kind(CAR, "vehicle", (2.8, 1.3, 1.15), (4.0, 1.75, 1.48), (5.8, 2.4, 1.9), shape=CAR_SHAPE, **_VEHICLE),
    Kind(VAN, f"vehicle {CAR}", (3.8, 1.5, 1.9), (4.6, 1.85, 1.95), (7.5, 2.6, 2.7), shape=CAR_SHAPE, **_VEHICLE),
    Kind(TRUCK, "vehicle", (4.5, 1.7, 2.7), (6.0, 2.1, 3.0), (20.0, 3.4, 4.6), shape=BOX_SHAPE, **_VEHICLE),
    Kind(PERSON, "", (0.25, 0.25, 0.75), (0.5, 0.5, 1.7), (1.2, 1.1, 2.2), (0, 3), 7, shape=HUMAN_SHAPE, fills=0.7),
    Kind(CYCLE, "", (0.9, 0.9, 1.2), (1.75, 0.6, 1.7), (2.6, 1.15, 2.2), (2, 70), 70, prior=0.5),
)
SIZE_SPREAD = 1.5  # the factor by which objects of a size from the settings may differ from it

KIND = np.dtype(
    [
        *((name, np.float64, 3) for name in ("least", "typical", "most")),
        ("usual_speeds", np.float64, 2),
        ("fastest", np.float64),
        ("prior", np.float64),
        ("shape", np.int64),
        ("fills", np.float64),
        ("on_radar", np.bool_),
    ],
    align=True,
)
KindTable = Annotated[np.ndarray, array_of(KIND)]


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
        self.classes = [self._having(kind.words) or self._having(kind.otherwise) for kind in BUILT_IN]
        self.classes += [(name,) * (name in self.names) for name in sized]

    def of_class(self, name: str) -> list[int]:
        """The kinds that a class stands for."""
        return [kind for kind, names in enumerate(self.classes) if name in names]

    def require_every_class(self) -> None:
        """Refuse a class whose objects LiDAR and radar could not tell: it would get hits, and never a miss."""
        for name in self.names:
            if not self.of_class(name):
                raise InputError(
                    f"LiDAR and radar cannot judge the class {name!r}: none of its labels is a known kind of road "
                    f"user. Give its length, width and height in reference.sizes.{name}, or leave it out of `classes`"
                )

    def _having(self, words: str) -> tuple[str, ...]:
        return tuple(name for name, labels in self._known.items() if any(means(each, words) for each in labels))


def _of_size(size: np.ndarray) -> Kind:
    return Kind("", "", tuple(size / SIZE_SPREAD), tuple(size), tuple(size * SIZE_SPREAD), (0, 70), 70)
