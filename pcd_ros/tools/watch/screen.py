"""What has been heard, as lines of text with the most important first."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from enum import Enum
from itertools import groupby, pairwise
from typing import NamedTuple

from pcd_ros.envelope.types import Envelope, Sector, Status
from pcd_ros.outputs import diagnostics
from pcd_ros.outputs.topics import ENVELOPE_LIFETIME
from pcd_ros.sensors.monitor import InputHealth
from pcd_ros.tools.report.parts import bearings_name
from pcd_ros.tools.report.text_table import NONE, TextTable, aligned, printable
from pcd_ros.tools.watch.heard import Heard

BAR = 30  # characters
FULL_BAR = 10.0  # m/s; the scale grows in steps of this, so that it seldom jumps


class Style(Enum):
    """How a line stands out, as a terminal's codes. The words say the same without them."""

    PLAIN = "0"
    TITLE = "1"
    GOOD = "1;32"
    CAUTION = "1;33"
    BAD = "1;31"


class Line(NamedTuple):
    """One row of the screen."""

    text: str
    style: Style = Style.PLAIN


_STYLES = {Status.OK: Style.GOOD, Status.PRIOR: Style.GOOD, Status.FAULT: Style.BAD}


def screen(heard: Heard, now: float, width: int = 200, height: int = 200) -> list[Line]:
    """The lines that fit. Sound inputs give up their rows first."""
    if not heard.envelope:
        top = [Line(f"Waiting for the envelope of {heard.namespace} ({now - heard.envelope_at:.0f} s)", Style.CAUTION)]
        top.append(Line("Are the nodes active, in this namespace and with this ROS_DOMAIN_ID?"))
    elif (silence := now - heard.envelope_at) > ENVELOPE_LIFETIME:
        top = [Line(f"NO ENVELOPE for {silence:.1f} s: a planner must take the range as 0", Style.BAD)]
    else:
        top = _planner(heard.envelope)
    lines = _wrapped(top + [Line(text, Style.BAD) for text in heard.complaints(diagnostics.ERROR, now)], width)
    if heard.envelope and now - heard.envelope_at <= ENVELOPE_LIFETIME:
        lines += _classes(heard.envelope)
    sectors, inputs = _sectors(heard.sectors(now)), heard.inputs(now)
    health = _inputs(inputs, briefly=False)
    if len(lines) + len(health) + len(sectors) > height:
        health = _inputs(inputs, briefly=True)
    lines += health + sectors
    lines += _wrapped([Line(text, Style.CAUTION) for text in heard.complaints(diagnostics.WARN, now)], width)
    if len(lines) > height:
        lines[height - 1 :] = [Line(f"({len(lines) - height + 1} more lines need a taller window)")]
    return [Line(line.text[:width], line.style) for line in lines]


def _wrapped(lines: list[Line], width: int) -> list[Line]:
    return [Line(part, line.style) for line in lines for part in textwrap.wrap(printable(line.text), width)]


def _planner(envelope: Envelope) -> list[Line]:
    style = _STYLES.get(envelope.status, Style.CAUTION)
    full = FULL_BAR * max(math.ceil(max(envelope.max_speed, envelope.speed) / FULL_BAR), 1)

    def bar(title: str, speed: float) -> str:
        return f"{title}  {speed:5.1f} m/s {3.6 * speed:4.0f} km/h  [{'#' * round(BAR * speed / full):<{BAR}}]"

    if not envelope.speed_known:
        speed = Line("speed  unknown", Style.CAUTION)
    elif envelope.outrunning:
        speed = Line(f"{bar('speed', envelope.speed)}  OUTRUNNING", Style.BAD)
    else:
        speed = Line(bar("speed", envelope.speed))
    return [
        Line(f"{envelope.status.name}  assured range {envelope.assured_range:.1f} m  regime {envelope.regime}", style),
        Line(bar("limit", envelope.max_speed)),
        speed,
        Line(f"limited by  {envelope.reason}"),
        *(Line(f"warning: {warning}", Style.CAUTION) for warning in envelope.warnings),
    ]


def _classes(envelope: Envelope) -> list[Line]:
    rules = list(dict.fromkeys(each.rule for each in envelope.estimates))
    ranges = {(each.class_name, each.rule): f"{each.assured_range:.0f} m" for each in envelope.estimates}
    braking = [each for each in envelope.estimates if each.rule == "braking"]
    rows = [
        [each.class_name, each.status.name, *(ranges[each.class_name, rule] for rule in rules), each.limited_by]
        for each in braking
    ]
    return _table(["class", "status", *rules, "limited by"], rows, [each.status == Status.FAULT for each in braking])


def _sectors(sectors: Sequence[Sector]) -> list[Line]:
    """From left to right, with neighbours that read the same joined."""
    classes = list(dict.fromkeys(each.class_name for each in sectors))
    edges = sorted({edge for each in sectors for edge in (each.right, each.left)}, reverse=True)

    def cells(between: tuple[float, float]) -> list[str]:
        here = {each.class_name: each for each in sectors if each.right < sum(between) / 2 < each.left}
        faults = sorted({each.limited_by for each in here.values() if each.status == Status.FAULT})
        camera = ", ".join(sorted({each.camera for each in here.values()} - {""})) or "none"
        ranges = (f"{here[name].assured_range:.0f} m" if name in here else NONE for name in classes)
        return [*ranges, f"FAULT: {'; '.join(faults)}" if faults and camera != "none" else camera]

    runs = [(row, list(run)) for row, run in groupby(pairwise(edges), cells)]
    rows = [[bearings_name(run[-1][1], run[0][0]), *row] for row, run in runs]
    return _table(["bearing", *classes, "seen by"], rows, [row[-1].startswith("FAULT") for row in rows])


def _inputs(inputs: Sequence[InputHealth], briefly: bool) -> list[Line]:
    def trouble(each: InputHealth) -> str:
        return each.problem or (f"silent for {each.age:.1f} s" if each.is_silent() else "")

    shown = [each for each in inputs if trouble(each) or not briefly]
    rows = [
        [each.role, f"{1 / each.period:.1f} Hz" if each.period else NONE, f"{trouble(each) or 'ok'}  {each.topic}"]
        for each in shown
    ]
    lines = _table(["input", "rate", "health"], rows, [bool(trouble(each)) for each in shown]) or [Line("")]
    if not inputs:
        return [*lines, Line("The quality node has not reported on the inputs.", Style.CAUTION)]
    return lines + [Line(f"{len(inputs) - len(shown)} inputs are ok")] * (len(shown) < len(inputs))


def _table(titles: list[str], rows: list[list[str]], bad: list[bool]) -> list[Line]:
    """After an empty line; nothing at all without rows."""
    head, *body = aligned(TextTable(titles, rows, len(titles))).splitlines()
    lines = [Line(text, Style.BAD if is_bad else Style.PLAIN) for text, is_bad in zip(body, bad, strict=True)]
    return [Line(""), Line(head, Style.TITLE), *lines] if rows else []
