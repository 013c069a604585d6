"""Two runs' differences as tables of text, which the terminal and the page share."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from pcd_ros.settings import Settings
from pcd_ros.tools.compare.changes import Change, Changes
from pcd_ros.tools.compare.ghosts import KINDS, GhostChanges
from pcd_ros.tools.compare.result import ClassChanges, Compared
from pcd_ros.tools.report.risk import risk_table
from pcd_ros.tools.report.text_table import NONE, TextTable, aligned, printable, span


def headline(compared: Compared) -> str:
    """The answer in one sentence."""
    faults = [f"is significantly worse for {', '.join(compared.worse)}"] if compared.worse else []
    if compared.has_more_ghosts:
        faults.append("has significantly more ghosts")
    if faults:
        return f"The candidate {', and '.join(faults)}."
    if not any(each.verdict.is_judged for each in compared.classes.values()):
        return "No class has enough objects for a verdict."
    return "No class is significantly worse."


def verdicts(compared: Compared) -> TextTable:
    """A row for each class."""
    rows = [[name, each.verdict.outcome, each.verdict.reason] for name, each in compared.classes.items()]
    if compared.ghosts:
        rows.append(["ghosts", compared.ghosts.verdict.outcome, compared.ghosts.verdict.reason])
    return TextTable(["class", "verdict", "why"], rows, 3)


def ghost_counts(ghosts: GhostChanges) -> TextTable:
    """In both runs."""
    rows = [[title, f"{ghosts.baseline[kind]:,}", f"{ghosts.candidate[kind]:,}"] for kind, title in KINDS.items()]
    return TextTable(["refuted by the other sensors", "baseline", "candidate"], rows, 1)


def figures(each: ClassChanges) -> TextTable:
    """One class's aPCD and PCDs in both runs."""
    named = {"aPCD (m)": each.whole.apcd} | {f"PCD {rule} (m)": pcd for rule, pcd in each.whole.pcd.items()}
    rows = [_row(title, figure, 1) for title, figure in named.items()] + [_row("mean quality", each.whole.quality, 3)]
    return TextTable(["figure", "baseline", "candidate", "change", "95 % interval"], rows, 1)


def _row(title: str, figure: Change, decimals: int) -> list[str]:
    interval = " to ".join(_signed(end, decimals) for end in figure.interval) if figure.interval else NONE
    values = (f"{value:.{decimals}f}" for value in (figure.baseline, figure.candidate))
    return [title, *values, _signed(figure.change, decimals), interval]


def parts(each: ClassChanges, title: str, by_part: Mapping[str, Changes]) -> TextTable:
    """The change of each figure in each part of a class."""
    rows = [
        [name, f"{part.objects:,}", *map(with_margin, (part.apcd, *part.pcd.values())), with_margin(part.quality, 3)]
        for name, part in by_part.items()
    ]
    return TextTable([title, "objects", "aPCD (m)", *(f"{rule} (m)" for rule in each.rules), "mean quality"], rows, 1)


def with_margin(figure: Change, decimals: int = 1) -> str:
    """A change, and half of its interval's width."""
    margin = f" ± {figure.interval[1] - figure.change:.{decimals}f}" if figure.interval else ""
    return _signed(figure.change, decimals) + margin


def _signed(value: float, decimals: int) -> str:
    return f"{round(value, decimals) + 0.0:+.{decimals}f}"  # adding 0 turns -0.0 into 0.0


def worst(each: ClassChanges) -> TextTable:
    """The objects that lost most."""
    several = len(np.unique(each.pairs.baseline.camera)) > 1
    rows = [
        [
            "/".join(
                dict.fromkeys(NONE if id_ is None else str(id_) for id_ in (of.baseline_track, of.candidate_track))
            ),
            f"{of.time:.3f} {of.camera * several}".strip(),
            f"{of.samples:,}",
            span(of.near, of.far),
            f"{of.baseline_quality:.2f}",
            f"{of.candidate_quality:.2f}",
        ]
        for of in each.worst
    ]
    return TextTable(["track", "worst frame", "samples", "distance (m)", "baseline", "candidate"], rows, 2)


def of_class(each: ClassChanges, settings: Settings) -> dict[str, TextTable]:
    """One class's tables that have rows, by their titles."""
    risks = [([run], of) for run, of in each.encounters.items() if of["judged"]]
    tables = {
        "The whole class": figures(each),
        "The objects that came too late": risk_table(["run"], risks, settings),
        "The change by distance": parts(each, "distance", each.by_distance),
        "The change by size": parts(each, "size", each.by_size),
        "The objects that lost most quality": worst(each),
    }
    return {title: table for title, table in tables.items() if table.rows}


def terminal_text(compared: Compared) -> str:
    """Each class's tables, and last, where a terminal leaves them in view, the verdicts."""
    blocks = []
    for name, each in compared.classes.items():
        blocks.append(printable(f"== {name}: {each.whole.objects:,} objects, {each.whole.samples:,} samples =="))
        blocks += [f"{title}\n{aligned(table)}" for title, table in of_class(each, compared.settings).items()]
    if compared.ghosts:
        blocks.append(aligned(ghost_counts(compared.ghosts)))
    return "\n\n".join([*blocks, aligned(verdicts(compared)), printable(headline(compared))])
