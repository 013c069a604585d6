"""The summary of a drive or a fleet as tables of text, which the terminal and the pages share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pcd_ros.recordings.tables import NO_TRACK
from pcd_ros.settings import Settings
from pcd_ros.tools.report.risk import risk_table
from pcd_ros.tools.report.text_table import NONE, TextTable, duration, metres, percent, span

Summary = dict[str, Any]


def title_of(incident: Summary) -> str:
    """What kind of incident it is, in a word or two."""
    if incident["kind"] != "drop":
        return incident["kind"].capitalize()
    return "Stop" if incident["stop"] else "Fall" if incident["fall"] else "Sharp drop"


def limits(planner: Summary, most: int) -> TextTable:
    """The time under each of the `most` limits that held longest."""
    rows = [
        [each["reason"], percent(each["share"]), duration(each["seconds"]), metres(each["assured_range"])]
        for each in planner["limits"][:most]
    ]
    if others := planner["limits"][most:]:
        share, seconds = (sum(each[key] for each in others) for key in ("share", "seconds"))
        rows.append([f"{len(others)} more, in summary.json", percent(share), duration(seconds), NONE])
    return TextTable(["the range was limited by", "share", "time", "median range (m)"], rows, 1)


def incidents(listed: Sequence[Summary], start: float) -> TextTable:
    """A row for each."""
    rows = [
        [
            duration(each["time"] - start),
            title_of(each),
            ": ".join([*each["cameras"], each["cause"]]),
            span(*each["assured_range"]),
            "the rest" if each["end"] is None else duration(lasted) if (lasted := each["end"] - each["time"]) else NONE,
        ]
        for each in listed
    ]
    return TextTable(["at", "incident", "cause", "range (m)", "lasted"], rows, 3)


def encounters(summary: Summary, settings: Settings) -> TextTable:
    """The risk of each class that has any encounter to judge; of each detector too, where there are several."""
    listed = [each for each in summary["encounters"] if each["judged"]]
    classes = Counter(each["camera"] for each in listed if each["class"])
    listed = [each for each in listed if each["class"] or classes[each["camera"]] > 1]
    names = ["camera", "class"] if len({each["camera"] for each in summary["encounters"]}) > 1 else ["class"]
    return risk_table(names, (([each[name] or "all" for name in names], each) for each in listed), settings)


def culprits(incident: Summary) -> TextTable:
    """The objects behind an incident."""
    rows = [
        [
            of["class"] if of["track"] == NO_TRACK else f"#{of['track']} {of['class']}",
            span(of["near"], of["far"]),
            str(of["frames"] or NONE),
            f"{of['quality']:.2f}",
        ]
        for of in incident["objects"]
    ]
    return TextTable(["object", "distance (m)", "poor frames", "their quality"], rows, 1)


def worse_parts(summary: Summary) -> list[str]:
    """A sentence for each part that fails the braking rule, the one that leaves the shortest range first."""
    sentences = []
    for part in summary["blind_spots"]:
        if part["worse"]:
            where = f", {part['part']}" if part["by"] in ("camera", "conditions") else ""
            sentences.append(f"{part['class']}{where}: {part['failure']}.")
    return sentences


def blind_spots(parts: Sequence[Summary]) -> TextTable:
    """A row for each part of a class."""
    rows = [
        [
            *(each["class"], each["part"], "fails" if each["worse"] else "", f"{each['objects']:,}"),
            *(
                metres(each["pcd"], each["limited_by_evidence"]),
                percent(each["good_share"]),
                percent(each["expected_share"]),
            ),
        ]
        for each in parts
    ]
    return TextTable(["class", "part", "", "objects", "braking PCD (m)", "good frames", "expected"], rows, 3)


def by_rule(classes: Summary) -> TextTable:
    """The metric of all samples together, for each class and rule."""
    rows = [
        [
            *(name, rule, f"{result['objects']:,}", f"{result['samples']:,}", metres(result["apcd"])),
            *(metres(under["pcd"], under["limited_by_evidence"]), metres(under["assured_range"])),
        ]
        for name, result in classes.items()
        for rule, under in result["rules"].items()
    ]
    return TextTable(["class", "rule", "objects", "samples", "aPCD (m)", "PCD (m)", "assured (m)"], rows, 2)


def why_nothing_is_assured(classes: Summary) -> list[str]:
    """A sentence for each class whose samples together assure no range under the braking rule."""
    braking = {name: each["rules"]["braking"] for name, each in classes.items()}
    return [
        f"{name} is assured no range: {each['limited_by']}."
        for name, each in braking.items()
        if not each["assured_range"]
    ]


def ranked(drives: Sequence[Summary]) -> list[Summary]:
    """The drives that need a look first: those that failed, then by the time with a range, then by its median."""

    def merit(drive: Summary) -> tuple[float, float]:
        if drive["error"]:
            return -1, 0
        return round(drive["planner"]["usable_share"], 2), drive["planner"]["assured_range"]["median"]

    return sorted(drives, key=merit)


def drives(summary: Summary) -> TextTable:
    """What the planner got on each drive of a fleet, the worst first."""
    titles = ["length", "usable", "median range (m)", "median limit (m/s)", "outrunning", "stops", "falls", "faults"]
    titles += ["extra time", "ghosts"]

    def cells(drive: Summary) -> list[str]:
        if drive["error"]:
            return ["failed", *[NONE] * len(titles)]
        planner, failed = drive["planner"], any(check["outcome"] == "fail" for check in drive["checks"])
        return [
            "a check failed" if failed else "done earlier" if drive["reused"] else "done",
            duration(drive["end"] - drive["start"]),
            percent(planner["usable_share"]),
            metres(planner["assured_range"]["median"]),
            f"{planner['max_speed']['median']:.1f}",
            percent(planner["outrunning_share"]),
            str(planner["stops"]),
            str(planner["falls"]),
            str(drive["faults"]),
            percent(drive["cost"] and drive["cost"]["extra_share"]),
            f"{drive['ghosts']['ghosts']:,}" if drive["ghosts"] else NONE,
        ]

    return TextTable(
        ["drive", "state", *titles], [[each["name"], *cells(each)] for each in ranked(summary["drives"])], 2
    )


def drives_by_class(summary: Summary) -> TextTable:
    """Each drive's main limit, and the metric of all its samples."""

    def cells(result: Summary | None) -> list[str]:
        return [f"{result['objects']:,}", metres(result["apcd"])] if result else ["0", NONE]

    rows = [
        [drive["name"], drive["planner"]["limits"][0]["reason"]]
        + [cell for name in summary["classes"] for cell in cells(drive["classes"].get(name))]
        for drive in ranked(summary["drives"])
        if not drive["error"]
    ]
    titles = [f"{name} {what}" for name in summary["classes"] for what in ("objects", "aPCD (m)")]
    return TextTable(["drive", "mostly limited by", *titles], rows, 2)
