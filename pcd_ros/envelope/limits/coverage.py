"""The range all around the vehicle: at each bearing, that of the best detector which looks there."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pcd_ros.causes import Cause
from pcd_ros.envelope.bearings import ALL_AROUND, covers
from pcd_ros.envelope.limits.limit import Limit, least
from pcd_ros.envelope.types import Sector, Status

UNSEEN = Limit(0.0, Cause.BEARING_UNSEEN.given(), Status.NO_EVIDENCE)


class Covering(NamedTuple):
    """What one detector gives one class."""

    detector: str
    field_of_view: tuple[float, float]
    limits: Sequence[Limit]  # with their bearings
    binding: Limit  # that of its estimate

    def at(self, bearing: float) -> Limit:
        """Within its field of view. Where the range is the estimate's, so are its status and its explanation."""
        limit = least(each for each in self.limits if covers(each.bearings, bearing))
        return self.binding if limit.distance == self.binding.distance else limit


def sectors(coverings: Sequence[Covering], class_name: str) -> list[Sector]:
    """From -pi to pi without a gap."""
    spans = [each.field_of_view for each in coverings] + [limit.bearings for each in coverings for limit in each.limits]
    edges = sorted({*ALL_AROUND, *(math.remainder(edge, math.tau) for span in spans for edge in span)})
    found: list[Sector] = []
    for right, left in itertools.pairwise(edges):
        middle = (right + left) / 2
        looking = [(each.detector, each.at(middle)) for each in coverings if covers(each.field_of_view, middle)]
        detector, limit = max(looking, key=lambda pair: pair[1].distance, default=("", UNSEEN))
        explanation = limit.explanation
        sector = Sector(
            right, left, class_name, detector, limit.status, limit.distance, explanation.sentence, explanation
        )
        if found and replace(found[-1], right=right, left=left) == sector:
            sector = replace(found.pop(), left=left)
        found.append(sector)
    return found
