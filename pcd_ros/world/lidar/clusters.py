"""Clusters: the pieces of a sweep, regrouped so that each known vehicle is one, and measured."""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Flags, Integers, Record, array_of, inner, kernel
from pcd_ros.world.geometry import along, bearing_of, diagonal, length, store
from pcd_ros.world.lidar.cells import HEADROOM, Cells
from pcd_ros.world.tracking.tracks import FEWEST_POINTS

OWN_MARGIN = 0.35  # m around an object's box in which returns are its own
MOSTLY_INSIDE = 0.7  # of a piece's cells, for a box to take all of it
HEADINGS = np.exp(1j * np.linspace(0, math.pi / 2, 15, endpoint=False))
_AXES = np.block([[HEADINGS.real, -HEADINGS.imag], [HEADINGS.imag, HEADINGS.real]])  # x and y along each, then across
ON_A_SIDE = 0.25  # m; a cell farther from every side of a box says nothing of its heading
MOST_CELLS = 32  # that are used to find a heading
COLUMNS = 1440  # of bearing, in which what stands beside a cluster is looked up

CLAIM = np.dtype(
    [
        ("track", np.int64),
        ("centre", np.complex128),  # of a tracked vehicle's whole box, in base_frame
        ("heading", np.complex128),
        ("sides", np.float64, 2),
        ("height", np.float64),
        ("cuts", np.bool_),  # it is known well enough to be cut out of a hedge or a neighbour that it touches
    ],
    align=True,
)
CLUSTER = np.dtype(
    [
        ("track", np.int64),  # the row of its track, or -1
        ("first", np.int64),  # its first cell in the order by cluster
        ("cells", np.int64),
        ("points", np.int64),
        ("centre", np.complex128),  # the mean of its cells, in base_frame
        ("radius", np.float64),  # to its farthest cell
        ("height", np.float64),
        ("ground", np.float64),
        ("delay", np.float64),
        ("cut", np.bool_),  # out of a larger piece
        ("blocked", np.uint8, 2),  # something nearer, or the end of the sweep, is right beside its right and left edge
        ("alignment", np.complex128),  # the heading of the box whose sides it lies on, to the fourth, times its weight
        ("heading", np.complex128),  # of its track
        ("middle", np.complex128),  # of its points' box at that heading
        ("outline", np.float64, 2),  # and that box's sides
    ],
    align=True,
)
Claims = Annotated[np.ndarray, array_of(CLAIM)]
Clusters = Annotated[np.ndarray, array_of(CLUSTER, writable=True)]


@kernel
def pieces_of(cells: Cells, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each piece as a cluster, and the cells in order of piece."""
    return _measured(cells, _piece_labels(cells), count)


@inner
def _piece_labels(cells: np.ndarray) -> np.ndarray:
    label = np.empty(len(cells), np.int64)
    for at in range(len(cells)):
        label[at] = cells[at]["piece"]
    return label


@kernel
def group(
    cells: Cells, pieces: Clusters, by_piece: Integers, claims: Claims, swept: Flags
) -> tuple[np.ndarray, np.ndarray]:
    """The clusters, and each cell's. A piece is one, but for what the claims take.

    Glass splits a car, and a hedge joins it. Where claims overlap the first has its way.
    """
    label, count = _piece_labels(cells), len(pieces)
    cut = np.zeros(len(claims), np.bool_)
    for number in range(len(claims) - 1, -1, -1):
        claim = claims[number]
        centre, size = claim["centre"], diagonal(claim["sides"])
        for piece in pieces:
            offset = piece["centre"] - centre
            if offset.real**2 + offset.imag**2 < (piece["radius"] + size) ** 2:
                own = by_piece[piece["first"] : piece["first"] + piece["cells"]]
                cut[number] |= _claim(claim, count + number, cells, own, label)
    claimed = label.copy()
    label, total = _renumbered(label)
    clusters, order = _measured(cells, label, total)
    nearest = _nearest_by_bearing(cells, swept)
    for cluster in clusters:
        own = order[cluster["first"] : cluster["first"] + cluster["cells"]]
        number = claimed[own[0]] - count
        cluster["track"], cluster["cut"] = (claims[number]["track"], cut[number]) if number >= 0 else (-1, False)
        _look_beside(cluster, cells, own, nearest)
        if cluster["cells"] >= FEWEST_POINTS and cluster["radius"] > 2 * ON_A_SIDE:
            cluster["alignment"] = _alignment(cells, own) * min(cluster["radius"], 2.0)
    return clusters, label


@inner
def _renumbered(label: np.ndarray) -> tuple[np.ndarray, int]:
    highest = 0
    for each in label:
        highest = max(highest, each)
    number, count = np.full(highest + 1, -1), 0
    for at in range(len(label)):
        if number[label[at]] < 0:
            number[label[at]], count = count, count + 1
        label[at] = number[label[at]]
    return label, count


@inner
def _measured(cells: np.ndarray, label: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The clusters with these labels, and the cells in order of cluster."""
    clusters, order, filled = np.zeros(count, CLUSTER), np.empty(len(cells), np.int64), np.zeros(count, np.int64)
    for at in range(len(cells)):
        clusters[label[at]]["cells"] += 1
    for number in range(1, count):
        clusters[number]["first"] = clusters[number - 1]["first"] + clusters[number - 1]["cells"]
    for at in range(len(cells)):
        order[clusters[label[at]]["first"] + filled[label[at]]] = at
        filled[label[at]] += 1
    for cluster in clusters:
        own, share = order[cluster["first"] : cluster["first"] + cluster["cells"]], 1 / cluster["cells"]
        for at in own:
            cell = cells[at]
            cluster["centre"] += cell["place"] * share
            cluster["ground"] += cell["ground"] * share
            cluster["points"] += cell["points"]
            cluster["delay"] = cell["delay"]
        for at in own:
            cluster["radius"] = max(cluster["radius"], length(cells[at]["place"] - cluster["centre"]))
            cluster["height"] = max(cluster["height"], cells[at]["height"])
    return clusters, order


@inner
def _holds(claim: Record, cell: Record) -> bool:
    offset = along(cell["place"] - claim["centre"], claim["heading"])
    inside = max(abs(offset.real) - claim["sides"][0] / 2, abs(offset.imag) - claim["sides"][1] / 2) < OWN_MARGIN
    return inside and cell["height"] < claim["height"] + HEADROOM


@inner
def _claim(claim: Record, number: int, cells: np.ndarray, piece: np.ndarray, label: np.ndarray) -> bool:
    """Label what a claim takes of a piece. True if that is a good part of it, but not all."""
    held = 0
    for looked_at, at in enumerate(piece):
        if not claim["cuts"] and held + len(piece) - looked_at <= MOSTLY_INSIDE * len(piece):
            return False
        held += _holds(claim, cells[at])
    whole = held > MOSTLY_INSIDE * len(piece)
    if whole or (held and claim["cuts"]):
        for at in piece:
            if whole or _holds(claim, cells[at]):
                label[at] = number
    return claim["cuts"] and not whole and held >= FEWEST_POINTS


@inner
def _column(bearing: float) -> int:
    return int((bearing + math.pi) * (COLUMNS / math.tau) + COLUMNS) % COLUMNS


@inner
def _nearest_by_bearing(cells: np.ndarray, swept: np.ndarray) -> np.ndarray:
    nearest = np.empty(COLUMNS)
    for column in range(COLUMNS):
        nearest[column] = math.inf if swept[column * len(swept) // COLUMNS] else 0.0
    for cell in cells:
        for column in range(_column(cell["right"]), _column(cell["left"]) + 1):
            nearest[column] = min(nearest[column], cell["distance"])
    return nearest


@inner
def _look_beside(cluster: Record, cells: np.ndarray, own: np.ndarray, nearest: np.ndarray) -> None:
    middle = bearing_of(cluster["centre"].real, cluster["centre"].imag)
    for side in range(2):
        turn, outermost, distance = 2 * side - 1, -math.inf, 0.0
        for at in own:
            beyond = turn * ((cells[at]["left"] if side else cells[at]["right"]) - middle)
            beyond += math.tau * ((beyond < -math.pi) - (beyond > math.pi))
            if beyond > outermost:
                outermost, distance = beyond, cells[at]["distance"]
        for step in range(1, 4):
            if nearest[(_column(middle + turn * outermost) + turn * step) % COLUMNS] < distance - 2 * OWN_MARGIN:
                cluster["blocked"][side] = True


@inner
def _alignment(cells: np.ndarray, own: np.ndarray) -> complex:
    # The headings are the inner loops, so that the processor takes several at once.
    count, headings = min(len(own), MOST_CELLS), len(HEADINGS)
    local, cost = np.empty((count, 2 * headings)), np.zeros(headings)  # along each heading, and then across each
    least, most = np.full(2 * headings, math.inf), np.full(2 * headings, -math.inf)
    for at in range(count):
        place = cells[own[at * (len(own) - 1) // (count - 1)]]["place"]
        for axis in range(len(least)):
            local[at, axis] = place.real * _AXES[0, axis] + place.imag * _AXES[1, axis]
            least[axis], most[axis] = min(least[axis], local[at, axis]), max(most[axis], local[at, axis])
    for at in range(count):
        for axis in range(len(least)):
            local[at, axis] = min(local[at, axis] - least[axis], most[axis] - local[at, axis])
        for number in range(len(cost)):
            cost[number] += min(local[at, number], local[at, headings + number], ON_A_SIDE)
    mean, alignment = cost.sum() / len(cost), 0j
    for number, heading in enumerate(HEADINGS):
        alignment += (max(mean - cost[number], 0.0) / (count * ON_A_SIDE)) ** 2 * (heading * heading) ** 2
    return alignment


@inner
def points_by_cluster(points: np.ndarray, label: np.ndarray, clusters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points in order of cluster, and where in that order each cluster begins and the last ends."""
    first, order = np.zeros(len(clusters) + 2, np.int64), np.empty(len(points), np.int32)
    for number, cluster in enumerate(clusters):
        first[number + 2] = first[number + 1] + cluster["points"]
    for at in range(len(points)):
        number = label[points[at]["cell"]] + 1
        order[first[number]] = at
        first[number] += 1
    return order, first


@inner
def fit_box(cluster: Record, heading: complex, points: np.ndarray, own: np.ndarray) -> None:
    """Set the box around a cluster's points at a heading."""
    x1, y1, x2, y2 = math.inf, math.inf, -math.inf, -math.inf
    for at in own:
        local = along(complex(points[at]["x"], points[at]["y"]), heading)
        x1, y1, x2, y2 = min(x1, local.real), min(y1, local.imag), max(x2, local.real), max(y2, local.imag)
    cluster["heading"] = heading
    store(cluster["outline"], (x2 - x1, y2 - y1))
    cluster["middle"] = complex(x1 + x2, y1 + y2) / 2 * heading
