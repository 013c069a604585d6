"""The inner loops that follow rays to placed shapes. `ShapeBank` describes their tables."""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Floats, Integers, Matrix, array_of, inner, kernel

Singles = Annotated[np.ndarray, array_of(np.float32, 2)]
Ranges = Annotated[np.ndarray, array_of(np.float32, writable=True)]
Table = Annotated[np.ndarray, array_of(np.int64, 2)]
Matrices = Annotated[np.ndarray, array_of(np.float64, 3)]
Bytes = Annotated[np.ndarray, array_of(np.uint8)]

DECAL_RESOLUTION = 160  # pixels per metre
BARE = 255  # a decal's pixel that leaves the part's own material
SIDE, FRONT, REAR = range(3)
_SLACK = 0.05  # m; on a slope, a footprint seen from above is not quite a rectangle
_FACING_UP = 0.95  # above this z of the normal a surface is a roof or a bonnet, which no decal reaches


@inner
def _times(matrices: Matrices, index: int, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        matrices[index, 0, 0] * x + matrices[index, 0, 1] * y + matrices[index, 0, 2] * z,
        matrices[index, 1, 0] * x + matrices[index, 1, 1] * y + matrices[index, 1, 2] * z,
        matrices[index, 2, 0] * x + matrices[index, 2, 1] * y + matrices[index, 2, 2] * z,
    )


@inner
def _slab(low: float, high: float, step: float, enters: float, leaves: float) -> tuple[float, float]:
    """The part of a ray's span that lies between two parallel planes."""
    inverse = 1 / step
    first, second = low * inverse, high * inverse
    return max(enters, min(first, second)), min(leaves, max(first, second))


@inner
def _bearings(rays: Singles, bundle: int) -> np.ndarray:
    """(bundles, 2) the bearing of each bundle's first ray, and how far from it the others lie at most."""
    bearings = np.empty((rays.shape[1] // bundle, 2))
    for index in range(len(bearings)):
        x, y, widest = rays[0, index * bundle], rays[1, index * bundle], 0.0
        for ray in range(index * bundle, (index + 1) * bundle):
            ahead = x * rays[0, ray] + y * rays[1, ray]
            widest = max(widest, abs(x * rays[1, ray] - y * rays[0, ray]) / ahead if ahead > 0 else math.inf)
        bearings[index, 0] = math.atan2(y, x)
        bearings[index, 1] = math.atan(widest) if widest < math.inf else math.pi
    return bearings


@inner
def _cylinders(bounds: Matrices, shape: Integers, offset: Matrix, inward: Matrices) -> np.ndarray:
    """(N, 5) the middle of each body, and the radius and half the height of an upright cylinder that holds it."""
    spans = np.empty((len(shape), 5))
    for body in range(len(shape)):
        square = 1 / (inward[body, 0, 0] ** 2 + inward[body, 0, 1] ** 2 + inward[body, 0, 2] ** 2)  # of its scale
        x, y, z, radius, half_height = offset[body, 0], offset[body, 1], offset[body, 2], 0.0, 0.0
        for axis in range(3):
            low, high = square * bounds[shape[body], 0, axis], square * bounds[shape[body], 1, axis]
            dx, dy, dz = inward[body, axis, 0], inward[body, axis, 1], inward[body, axis, 2]
            x, y, z = x + dx * (low + high) / 2, y + dy * (low + high) / 2, z + dz * (low + high) / 2
            level = math.hypot(dx, dy) * (high - low) / 2
            radius = radius + level if axis == 2 else math.hypot(radius, level)
            half_height += abs(dz) * (high - low) / 2
        spans[body, 0], spans[body, 1], spans[body, 2] = x, y, z
        spans[body, 3], spans[body, 4] = radius + _SLACK, half_height + _SLACK
    return spans


@inner
def _enter_parts(
    faces: Singles, parts: Table, span: range, eye: Floats, work: Singles, count: int, part_of: Integers
) -> None:
    """For `count` rays in rows 0 to 2 of `work`, put 1 / t of the nearest hit, or 0, in row 3, and note its part.

    A ray enters a part at the last of the faces that look at the eye, if it has not left by another one. For rays of
    one origin, 1 / t at a face is linear in the ray, so the processor can take several rays at once.
    """
    x, y, z, nearest, enters, leaves = work[0], work[1], work[2], work[3], work[4], work[5]
    nearest[:count] = 0
    for part in span:
        enters[:count], leaves[:count] = np.inf, 0
        for face in range(parts[part, 0], parts[part, 1]):
            gap = faces[face, 3] - faces[face, 0] * eye[0] - faces[face, 1] * eye[1] - faces[face, 2] * eye[2]
            scale = np.float32(1 / (gap if gap < 0 else max(gap, 1e-6)))
            a, b, c = faces[face, 0] * scale, faces[face, 1] * scale, faces[face, 2] * scale
            if gap < 0:
                for ray in range(count):
                    nearness = a * x[ray] + b * y[ray] + c * z[ray]
                    enters[ray] = nearness if nearness < enters[ray] else enters[ray]
            else:
                for ray in range(count):
                    nearness = a * x[ray] + b * y[ray] + c * z[ray]
                    leaves[ray] = nearness if nearness > leaves[ray] else leaves[ray]
        for ray in range(count):
            if max(leaves[ray], nearest[ray]) < enters[ray] < np.inf:
                nearest[ray], part_of[ray] = enters[ray], part


@kernel
def first_hits(
    faces: Singles,
    parts: Table,
    shapes: Table,
    bounds: Matrices,
    shape: Integers,
    offset: Matrix,
    inward: Matrices,
    rays: Singles,
    bundle: int,
    ranges: Ranges,
) -> np.ndarray:
    """(2, N) the body and the part that each ray meets within its range, or -1. It shortens `ranges` to them.

    A body lies at `offset` from the rays' origin. Rays come in bundles of about one bearing.
    """
    hits, bearings = np.empty((2, len(ranges)), np.int64), _bearings(rays, bundle)
    hits[:] = -1
    slopes, spans = np.empty(len(ranges), np.float32), _cylinders(bounds, shape, offset, inward)
    for ray in range(len(ranges)):
        slopes[ray] = rays[2, ray] / math.sqrt(rays[0, ray] * rays[0, ray] + rays[1, ray] * rays[1, ray])
    work, eye = np.empty((6, len(ranges)), np.float32), np.empty(3)
    chosen, part_of = np.empty(len(ranges), np.int64), np.empty(len(ranges), np.int64)
    for body in range(len(shape)):
        low, high = bounds[shape[body], 0], bounds[shape[body], 1]
        eye[0], eye[1], eye[2] = _times(inward, body, -offset[body, 0], -offset[body, 1], -offset[body, 2])
        # The body lies within an upright cylinder around its middle, whose bearings and slopes most rays miss.
        x, y, z, radius, half_height = spans[body, 0], spans[body, 1], spans[body, 2], spans[body, 3], spans[body, 4]
        bearing, distance = math.atan2(y, x), math.hypot(x, y)
        half_angle = math.asin(radius / distance) if radius < distance else math.pi
        near, far = max(distance - radius, 1e-6), distance + radius
        lowest = min((z - half_height) / near, (z - half_height) / far)
        highest = max((z + half_height) / near, (z + half_height) / far)
        count = 0
        for index in range(len(bearings)):
            apart = abs(bearings[index, 0] - bearing)
            if min(apart, 2 * math.pi - apart) > half_angle + bearings[index, 1]:
                continue
            for ray in range(index * bundle, (index + 1) * bundle):
                if not lowest <= slopes[ray] <= highest:
                    continue
                x, y, z = _times(inward, body, rays[0, ray], rays[1, ray], rays[2, ray])
                enters, leaves = _slab(low[0] - eye[0], high[0] - eye[0], x, 0.0, ranges[ray])
                enters, leaves = _slab(low[1] - eye[1], high[1] - eye[1], y, enters, leaves)
                enters, leaves = _slab(low[2] - eye[2], high[2] - eye[2], z, enters, leaves)
                if enters <= leaves:
                    work[0, count], work[1, count], work[2, count], chosen[count] = x, y, z, ray
                    count += 1
        if count:
            _enter_parts(faces, parts, range(shapes[shape[body], 0], shapes[shape[body], 1]), eye, work, count, part_of)
        for index in range(count):
            ray = chosen[index]
            if work[3, index] * ranges[ray] > 1:
                ranges[ray], hits[0, ray], hits[1, ray] = 1 / work[3, index], body, part_of[index]
    return hits


@kernel
def surfaces(
    faces: Singles,
    parts: Table,
    shapes: Table,
    decals: Bytes,
    shape: Integers,
    offset: Matrix,
    inward: Matrices,
    rays: Singles,
    ranges: Ranges,
    hits: Table,
    chosen: Integers,
) -> tuple[np.ndarray, np.ndarray]:
    """(7, M) the point, the unit normal and the cosine of incidence in the shape's frame, and (M,) the material.

    The normal blends the faces that lie near the point, which rounds the edges.
    """
    found, material = np.empty((7, len(chosen)), np.float32), np.empty(len(chosen), np.uint8)
    for index in range(len(chosen)):
        ray = chosen[index]
        body, part, t = hits[0, ray], hits[1, ray], ranges[ray]
        dx, dy, dz = _times(inward, body, rays[0, ray], rays[1, ray], rays[2, ray])
        x, y, z = _times(inward, body, -offset[body, 0], -offset[body, 1], -offset[body, 2])
        x, y, z = x + t * dx, y + t * dy, z + t * dz
        nx, ny, nz = 0.0, 0.0, 0.0
        for face in range(parts[part, 0], parts[part, 1]):
            near = faces[face, 0] * x + faces[face, 1] * y + faces[face, 2] * z - faces[face, 3] + faces[face, 5]
            if near > 0:
                weight = near * near * faces[face, 4]
                nx, ny, nz = nx + weight * faces[face, 0], ny + weight * faces[face, 1], nz + weight * faces[face, 2]
        scale = 1 / (math.sqrt(nx * nx + ny * ny + nz * nz) + 1e-20)
        nx, ny, nz = nx * scale, ny * scale, nz * scale
        found[0, index], found[1, index], found[2, index] = x, y, z
        found[3, index], found[4, index], found[5, index] = nx, ny, nz
        found[6, index] = abs(nx * dx + ny * dy + nz * dz) / math.sqrt(dx * dx + dy * dy + dz * dz)

        material[index] = parts[part, 2]
        first, rows, columns = shapes[shape[body], 4], shapes[shape[body], 5], shapes[shape[body], 6]
        if rows and nz <= _FACING_UP:
            view = SIDE if abs(ny) > abs(nx) else FRONT if nx > 0 else REAR
            pixel = (view * rows + int(z * DECAL_RESOLUTION)) * columns
            pixel += int((x if view == SIDE else y) * DECAL_RESOLUTION + columns / 2)
            painted = decals[first + min(max(pixel, 0), 3 * rows * columns - 1)]
            if painted != BARE:
                material[index] = painted
    return found, material


@kernel
def placed_corners(
    corners: Matrix, shapes: Table, shape: Integers, offset: Matrix, outward: Matrices
) -> tuple[np.ndarray, np.ndarray]:
    """(3, C) the corners of all bodies, each turned by `outward` and moved by `offset`, and where each body's begin."""
    starts, total = np.empty(len(shape), np.int64), 0
    for body in range(len(shape)):
        starts[body] = total
        total += shapes[shape[body], 3] - shapes[shape[body], 2]
    points, at = np.empty((3, total)), 0
    for body in range(len(shape)):
        for corner in range(shapes[shape[body], 2], shapes[shape[body], 3]):
            x, y, z = _times(outward, body, corners[corner, 0], corners[corner, 1], corners[corner, 2])
            points[0, at], points[1, at], points[2, at] = x + offset[body, 0], y + offset[body, 1], z + offset[body, 2]
            at += 1
    return points, starts
