"""The files in a replay's output folder, and somebody else's that have their names."""

import itertools
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

FORMAT = 1  # of the summary
SAMPLES, SUMMARY, REPORT, POOLED = "samples.csv", "summary.json", "report.html", "pooled.csv"
ENVELOPE, PLANNER, COVERAGE = "envelope.csv", "planner.csv", "coverage.csv"
EVIDENCE = "evidence.yaml"  # the profile of this drive alone
ENCOUNTERS, GHOSTS, ROUTE, GEOJSON = "encounters.csv", "ghosts.csv", "route.csv", "route.geojson"
PLACES = "places.geojson"  # of a fleet
OUTPUTS = (SAMPLES, ENVELOPE, PLANNER, COVERAGE, ENCOUNTERS, EVIDENCE, SUMMARY, REPORT, "envelope")
OPTIONAL_OUTPUTS = ("labelled.csv", "checks.xml", GHOSTS, ROUTE, GEOJSON)
FLEET_OUTPUTS = (SUMMARY, REPORT, POOLED, PLACES)
# The names that later releases began to write, by keys of which their summaries have one.
LATER_OUTPUTS = {
    ("input_path", "drives"): (PLANNER, COVERAGE, EVIDENCE),
    ("files",): (ENCOUNTERS, GHOSTS, ROUTE, GEOJSON, PLACES),
}


def write_summary(folder: Path, summary: dict[str, Any]) -> None:
    """Write the summary of a drive or a fleet, as the last of the files in `folder`, which it lists."""
    summary["files"] = sorted({SUMMARY, *(path.name for path in folder.iterdir())})
    (folder / SUMMARY).write_text(json.dumps(summary, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def read_summary(folder: Path) -> dict[str, Any] | None:
    """The summary that a replay left in `folder`, if one did."""
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError):
        return None
    return summary if isinstance(summary, dict) and {"format", "samples", "classes"} <= summary.keys() else None


def not_from(summary: dict[str, Any]) -> set[str]:
    """The names of ours that the replay with this summary did not write. Such a file is somebody else's."""
    if "files" in summary:
        return {*OUTPUTS, *OPTIONAL_OUTPUTS, *FLEET_OUTPUTS} - {*summary["files"]}
    return {name for keys, names in LATER_OUTPUTS.items() if summary.keys().isdisjoint(keys) for name in names}


def move_aside(out: Path, names: Collection[str]) -> list[str]:
    """Rename what has one of these names and is not from a replay, and say so."""
    notes = []
    if summary := read_summary(out):
        names = {*names} & not_from(summary)
    for path in [out / name for name in sorted(names) if (out / name).exists()]:
        numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(1))
        kept = path.rename(next(each for each in numbered if not each.exists()))
        notes.append(f"{path} was not from a replay, and is now {kept.name}")
    return notes
