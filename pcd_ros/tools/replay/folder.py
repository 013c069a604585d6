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
OUTPUTS = (SAMPLES, ENVELOPE, PLANNER, COVERAGE, EVIDENCE, SUMMARY, REPORT, "envelope")
OPTIONAL_OUTPUTS = ("labelled.csv", "checks.xml")
FLEET_OUTPUTS = (SUMMARY, REPORT, POOLED)


def write_summary(folder: Path, summary: dict[str, Any]) -> None:
    """Write the summary of a drive or a fleet."""
    (folder / SUMMARY).write_text(json.dumps(summary, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def read_summary(folder: Path) -> dict[str, Any] | None:
    """The summary that a replay left in `folder`, if one did."""
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError):
        return None
    return summary if isinstance(summary, dict) and {"format", "samples", "classes"} <= summary.keys() else None


def move_aside(out: Path, names: Collection[str]) -> list[str]:
    """Rename what has one of these names and is not from a replay, and say so."""
    notes = []
    if summary := read_summary(out):
        is_of_first_release = not {"input_path", "drives"} & summary.keys()
        names = {*names} & {PLANNER, COVERAGE, EVIDENCE} if is_of_first_release else ()
    for path in [out / name for name in sorted(names) if (out / name).exists()]:
        numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(1))
        kept = path.rename(next(each for each in numbered if not each.exists()))
        notes.append(f"{path} was not from a replay, and is now {kept.name}")
    return notes
