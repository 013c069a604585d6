"""A campaign's page, and what the command prints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pcd_ros.tools.campaign.findings import Kind
from pcd_ros.tools.campaign.trial import FIXED, IDEAL, NO_OBSTACLES, OURS, UNLIMITED, Trial
from pcd_ros.tools.drive.text import objects
from pcd_ros.tools.report.charts import COLOURS, GREY, Axis, Chart, Plane
from pcd_ros.tools.report.page import render
from pcd_ros.tools.report.text_table import NONE, TextTable, aligned, duration, percent

Figures = dict[str, Any]

HEADROOM = 1.1  # of each axis over its highest value


def campaign_page(figures: Figures, trials: Sequence[Trial]) -> str:
    """report.html."""
    return render(
        "campaign.html",
        figures=figures,
        headline=headline(figures),
        results=results(figures),
        limits=limits(figures),
        plot=_collisions_against_time(figures["limits"]),
        findings={kind: _findings(trials, kind) for kind in Kind},
        drives=_drives(trials),
    )


def campaign_text(figures: Figures) -> str:
    """For the terminal."""
    return "\n\n".join([aligned(limits(figures)), aligned(results(figures)), f"{headline(figures)}."])


def headline(figures: Figures) -> str:
    """One sentence, without its full stop."""
    ours, unlimited = figures["limits"][OURS], figures["limits"][UNLIMITED]
    return (
        f"Under the limit the vehicle hit {objects(ours['collisions'])} and finished {ours['arrived']} of "
        f"{figures['drives']} routes; with no limit it hit {objects(unlimited['collisions'])} and "
        f"finished {unlimited['arrived']}"
    )


def results(figures: Figures) -> TextTable:
    """What the limit gains and costs."""
    ours, unlimited = (figures["limits"][name]["collisions"] for name in (OURS, UNLIMITED))
    as_safe, falls = figures["fixed_limit_as_safe"], figures["needless_falls_per_hour"]
    against_fixed = f"{_times(figures['speed_against_fixed'])} as fast ({as_safe})" if as_safe else "none had as few"
    rows = [
        ["Collisions, against those with the limit ignored", f"{ours} against {unlimited}"],
        ["Route time against a vehicle that knows the true PCD, median", _times(figures["time_against_ideal"])],
        ["Against the fastest fixed limit with as few collisions", against_fixed],
        ["Stranded", f"{figures['stranded']} of {figures['drives']}"],
        ["Time above the true PCD", f"{100 * figures['too_long']:.1f} %"],
        ["The same, after five objects of a class had been missed", f"{100 * figures['too_long_known']:.1f} %"],
        [
            "Needless falls with a healthy detector",
            NONE if falls is None else f"{falls:g} an hour ({figures['needless_falls']} in all)",
        ],
    ]
    return TextTable(["Under our limit", "Measured"], rows, 2)


def limits(figures: Figures) -> TextTable:
    """A row for each limit that was driven under."""
    rows = [
        [
            name,
            str(each["collisions"]),
            NONE if each["route_time"] is None else f"{each['route_time']:.0f} s",
            str(each["arrived"]),
            f"{each['kilometres']:.1f} km",
        ]
        for name, each in figures["limits"].items()
    ]
    return TextTable(["Limit", "Collisions", "Route time, median", "Arrived", "Driven"], rows, 1)


def _collisions_against_time(by_limit: Figures) -> Chart | None:
    points = {name: (each["route_time"], each["collisions"]) for name, each in by_limit.items() if each["route_time"]}
    if not points:
        return None
    longest, most = (max(values) for values in zip(*points.values(), strict=True))
    plane = Plane(Axis("Route time, median (s)", HEADROOM * longest), Axis("Collisions", HEADROOM * max(most, 5)))
    fixed = [points[name] for name in FIXED if name in points]
    times, collisions = [time for time, _ in fixed], [count for _, count in fixed]
    label = f"Fixed limits, {max(FIXED.values()):g} to {min(FIXED.values()):g} m/s"
    marks = [plane.line(times, collisions, GREY, label, "thin"), plane.dots(times, collisions, GREY)] if fixed else []
    for name, colour in {UNLIMITED: COLOURS[1], IDEAL: COLOURS[2], NO_OBSTACLES: COLOURS[3], OURS: COLOURS[0]}.items():
        if name in points:
            time, count = points[name]
            marks.append(plane.dots([time], [count], colour, name)._replace(shape="points"))
    return plane.chart("Collisions against route time, for each limit", marks)


def _findings(trials: Sequence[Trial], kind: Kind) -> TextTable:
    rows = [
        [str(trial.seed), _conditions(trial), f"{duration(each.time)}, {each.x:.0f} m", each.words, each.reason]
        for trial in trials
        for each in trial.findings
        if each.kind is kind
    ]
    return TextTable(["Seed", "Detector and weather", "At", "What happened", "The envelope's reason"], rows, 5)


def _drives(trials: Sequence[Trial]) -> TextTable:
    def seconds(trial: Trial, limit: str) -> str:
        return f"{trial.runs[limit].duration:.0f} s".replace("inf s", "not finished")

    rows = [
        [
            str(each.seed),
            _conditions(each),
            *(str(each.runs[limit].collisions) for limit in (OURS, UNLIMITED)),
            *(seconds(each, limit) for limit in (OURS, IDEAL)),
            percent(each.too_long),
        ]
        for each in trials
    ]
    titles = ["Seed", "Detector and weather", "Collisions", "With no limit", "Time", "With the true PCD", "Too long"]
    return TextTable(titles, rows, 2)


def _conditions(trial: Trial) -> str:
    return ", ".join(filter(None, (trial.failure.replace("_", " ") or "healthy", trial.weather)))


def _times(ratio: float | None) -> str:
    return "too few routes were finished" if ratio is None else f"{ratio:.2f} times"
