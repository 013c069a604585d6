"""When each incident of a drive began: its faults, its changes, and the other stops, falls and sharp drops."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pcd_ros.causes import Explanation
from pcd_ros.envelope.bearings import covers
from pcd_ros.envelope.types import Sector, Status
from pcd_ros.outputs.history import History
from pcd_ros.outputs.topics import ENVELOPE_RATE
from pcd_ros.tools.report.falls import FALL_TICKS, falls
from pcd_ros.tools.report.planner import runs_of, sharp_drops, stops

SETTLING = ENVELOPE_RATE  # ticks; losses that follow each other this closely are one incident
ONE_CHANGE = 3 * ENVELOPE_RATE  # ticks within which several cameras notice the same weather


class Onset(NamedTuple):
    """The tick at which something counts as an incident."""

    tick: int
    kind: str  # fault, change or drop
    end: int | None = None  # the tick after a fault
    explanations: Sequence[Explanation] = ()  # in order of time, where that of the top level does not give the cause
    camera: str = ""  # the only one that is affected, where that faces elsewhere


class Descent(NamedTuple):
    """The ticks between which the top level sank around an onset."""

    onset: Onset
    highest: int
    lowest: int


def descents(history: History) -> list[Descent]:
    """One for each incident, in order of time. Every stop, fall and sharp drop lies within one of them."""
    level = history.top_range + history.top_speed  # either can sink without the other
    known = [*faults(history), *changes(history)]
    named = np.sort([*(each.tick for each in known if not each.camera), len(level) + SETTLING])
    losses = {*sharp_drops(history.top_speed).tolist(), *stops(history)[:, 0].tolist()}
    losses |= {fall.tick for fall in falls(history.top_range)}
    drops = [Onset(tick, "drop") for tick in losses if not _leads_to(named[named.searchsorted(tick)], tick, level)]
    found, last_lowest = [], -1
    for onset in sorted([*known, *drops], key=lambda each: each.tick):
        if onset.camera:
            found.append(Descent(onset, onset.tick, onset.tick))
        elif onset.kind != "drop" or onset.tick > last_lowest:
            earlier = level[max(last_lowest, 0) : onset.tick + 1][::-1]
            back = int(earlier[: FALL_TICKS + 1].argmax())
            highest = onset.tick - back - _end_of_slope(-earlier[back:])
            last_lowest = onset.tick + _end_of_slope(level[onset.tick : named[named.searchsorted(onset.tick, "right")]])
            found.append(Descent(onset, highest, last_lowest))
    return found


def _leads_to(named: int, tick: int, level: np.ndarray) -> bool:
    """Whether a loss is only the first sign of the next fault or change."""
    return named - tick <= SETTLING and bool(level[tick : named + 1].max() <= level[tick])


def _end_of_slope(values: np.ndarray) -> int:
    """The index of the low after which no lower value follows soon."""
    at = 0
    while step := int(values[at : at + SETTLING + 1].argmin()):
        at += step
    return at


def faults(history: History) -> Iterator[Onset]:
    """Those of the top level, and those of a camera that faces elsewhere, which only the coverage shows."""
    is_fault = history.top_status == Status.FAULT
    for first, end in runs_of(is_fault).tolist():
        yield Onset(first, "fault", end, history.explanation[first:end])
    ticks = np.append(history.time.searchsorted([time for time, _ in history.coverage]), len(is_fault)).astype(int)
    by_camera: dict[str, dict[int, Explanation]] = {}
    for at, (_, sectors) in enumerate(history.coverage):
        for sector in sectors:
            if sector.status == Status.FAULT and sector.camera and sector.explanation:
                by_camera.setdefault(sector.camera, {})[at] = sector.explanation
    for camera, faults in by_camera.items():
        for first, end in runs_of(np.isin(np.arange(len(history.coverage)), list(faults))).tolist():
            if not is_fault[ticks[first:end].clip(max=len(is_fault) - 1)].all():
                tick = min(int(ticks[first]), len(is_fault) - 1)
                yield Onset(tick, "fault", int(ticks[end]), [faults[at] for at in range(first, end)], camera)


def changes(history: History) -> Iterator[Onset]:
    """The regime counts the changes of all cameras. Those that come together are one incident."""
    last = -math.inf
    for tick in (np.flatnonzero(np.diff(history.regime) > 0) + 1).tolist():
        if tick - last > ONE_CHANGE or history.top_status[tick] != history.top_status[tick - 1]:
            before, after = (_coverage_at(history, at) for at in (tick - ENVELOPE_RATE, tick))
            known = {each.camera for each in before if each.status == Status.CHANGED}
            known.add(facing_camera(history, tick))
            side = next((each for each in after if each.status == Status.CHANGED and each.camera not in known), None)
            if side and side.explanation and not _begins_at_the_top(history, tick):
                yield Onset(tick, "change", None, [replace(side.explanation, class_name=side.class_name)], side.camera)
            else:
                yield Onset(tick, "change")
            last = tick


def _begins_at_the_top(history: History, tick: int) -> bool:
    was, now = history.top_status[tick - 1 : tick + 1]
    return bool(now == Status.CHANGED != was) or bool(history.explanation[tick].change and now == Status.PRIOR)


def _coverage_at(history: History, tick: int) -> tuple[Sector, ...]:
    """The first coverage from a tick on, or the last one."""
    at = bisect_left(history.coverage, history.time[max(tick, 0)], key=lambda entry: entry[0])
    return history.coverage[min(at, len(history.coverage) - 1)][1]


def facing_camera(history: History, tick: int) -> str:
    """The camera that gave the top level its range."""
    around = _coverage_at(history, tick)
    facing = (each.camera for each in around if covers((each.right, each.left), history.facing[tick]))
    return next((name for name in (*facing, *history.stamps) if name in history.stamps), "")
