"""What became of a drive, in words and tables, for the terminal and the page. All from `drive` in summary.json."""

from __future__ import annotations

from typing import Any

from pcd_ros.tools.report.text_table import NONE, TextTable, aligned, checks_table, duration, printable

Figures = dict[str, Any]

OBEYED, IGNORED = "With the limit", "Limit ignored"
MOST_EVENTS = 12  # in the terminal


def headline(figures: Figures) -> str:
    """One sentence, without its full stop."""
    if not figures["limit_obeyed"]:
        return f"With the limit ignored, the vehicle {_fate(figures)}"
    beside = f"; with the limit ignored it {_fate(figures['unlimited'])}" if figures["unlimited"] else ""
    return f"Under the limit, the vehicle {_fate(figures)}{beside}"


def comparison(figures: Figures) -> TextTable:
    """A row for each of the two drives."""
    rows = [
        [
            title,
            str(each["collisions"]),
            _metres(each["least_gap"]),
            str(len(each["stops"])),
            f"{each['distance']:.0f} m",
            duration(each["duration"]),
            f"{each['distance'] / each['duration']:.1f} m/s",
        ]
        for title, each in _drives(figures).items()
    ]
    return TextTable(["Drive", "Collisions", "Least gap", "Stops", "Distance", "Time", "Mean speed"], rows, 1)


def events(figures: Figures) -> TextTable:
    """A row for each collision and each stop."""
    rows = []
    for title, each in _drives(figures).items():
        told = [(hit, f"hit the {hit['kind']} at {hit['speed']:.1f} m/s") for hit in each["hit"]]
        told += [(stop, f"stood for {duration(stop['seconds'])}, {_before(stop['gap'])}") for stop in each["stops"]]
        rows += [
            [title, duration(event["time"]), f"{event['x']:.0f} m", what, event["cause"] or "the scenario"]
            for event, what in sorted(told, key=lambda pair: pair[0]["time"])
        ]
    return TextTable(["Drive", "At", "Place", "What happened", "What set the speed"], rows, 5)


def drive_text(summary: dict[str, Any]) -> str:
    """What `pcd drive` prints."""
    figures = summary["drive"]
    parts, happened = [aligned(comparison(figures))], events(figures)
    if happened.rows:
        parts.append(aligned(happened._replace(rows=happened.rows[:MOST_EVENTS])))
    if len(happened.rows) > MOST_EVENTS:
        parts[-1] += f"\n{len(happened.rows) - MOST_EVENTS} more are in the report."
    warnings = [printable(f"warning: {warning}") for warning in summary["warnings"]]
    return "\n\n".join(
        [*parts, aligned(checks_table(summary["checks"])), "\n".join([f"{headline(figures)}.", *warnings])]
    )


def objects(count: int) -> str:
    """What was hit."""
    return {0: "nothing", 1: "1 object"}.get(count, f"{count} objects")


def _drives(figures: Figures) -> dict[str, Figures]:
    drives = {OBEYED if figures["limit_obeyed"] else IGNORED: figures}
    return drives | {IGNORED: figures["unlimited"]} if figures["unlimited"] else drives


def _fate(figures: Figures) -> str:
    if not figures["distance"]:
        return "never moved"
    hit, time = objects(figures["collisions"]), duration(figures["duration"])
    if speeds := [each["speed"] for each in figures["hit"]]:
        hit += f" at {'up to ' if len(speeds) > 1 else ''}{max(speeds):.1f} m/s"
    if figures["arrived"] is None:
        return f"hit {hit} and drove {figures['distance']:.0f} m in {time}"
    return f"hit {hit} and " + (f"arrived in {time}" if figures["arrived"] else "did not arrive")


def _metres(gap: float | None) -> str:
    return NONE if gap is None else f"{gap:.1f} m"


def _before(gap: float | None) -> str:
    return "with a free path" if gap is None else f"with a gap of {gap:.1f} m"
