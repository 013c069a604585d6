"""A comparison as tables of text, which the terminal and the page share."""

from __future__ import annotations

import numpy as np

from pcd_ros.metric import GRID
from pcd_ros.metric.assessment import RuleResult
from pcd_ros.tools.evaluation.comparison import Comparison, Result
from pcd_ros.tools.evaluation.types import CLASSIC_TITLES
from pcd_ros.tools.report.risk import risk_note, risk_table
from pcd_ros.tools.report.text_table import AT_LEAST, NONE, TextTable, aligned, metres, printable


def overview(comparison: Comparison) -> TextTable:
    """The evidence, aPCD by both estimators, and the classic scores where there are any."""
    chosen, *others = comparison.results[0].apcd_by_estimator
    classic = CLASSIC_TITLES if any(result.classic for result in comparison.results) else {}
    titles = ["samples", "objects", f"aPCD {chosen}", "95 % interval", *(f"aPCD {name}" for name in others)]
    rows = []
    for result in comparison.results:
        apcd, *other_apcd = (f"{value:.1f}" for value in result.apcd_by_estimator.values())
        interval = "{:.1f} to {:.1f}".format(*result.apcd_interval) if result.apcd_interval else NONE
        scores = [f"{getattr(result.classic, name):.3f}" if result.classic else NONE for name in classic]
        counts = [f"{len(result.samples):,}", f"{result.evaluation.objects:,}"]
        rows.append([*counts, apcd, interval, *other_apcd, *scores])
    return _named(comparison, [*titles, *classic.values()], rows)


def by_rule(comparison: Comparison) -> TextTable:
    """The PCD and the assured range under each rule."""

    def cells(under: RuleResult) -> list[str]:
        return [metres(under.pcd, under.limited_by_evidence), f"{under.assured_range:.1f}"]

    titles = [title for name in comparison.results[0].rules for title in (f"PCD {name}", "assured")]
    rows = [[cell for under in result.rules.values() for cell in cells(under)] for result in comparison.results]
    return _named(comparison, titles, rows)


def encounters(comparison: Comparison) -> TextTable:
    """The risk of the results that have any encounter to judge."""
    names = _names(comparison)
    judged = [(each, of) for each in comparison.results if (of := each.encounters) and of["judged"]]
    rows = [([each.class_name, each.condition, each.model][: len(names)], of) for each, of in judged]
    return risk_table(names, rows, comparison.settings)


def _names(comparison: Comparison) -> list[str]:
    return ["class", "condition", "model"] if any(each.model for each in comparison.results) else ["class", "input"]


def _surface(result: Result) -> TextTable:
    cells = np.vectorize(metres)(result.evaluation.surface, result.evaluation.limited).tolist()
    rows = [[f"{quality:.1f}", *row] for quality, row in zip(GRID, cells, strict=True)]
    return TextTable(["quality \\ probability", *(f"{probability:.1f}" for probability in GRID)], rows, 1)


def _named(comparison: Comparison, titles: list[str], rows: list[list[str]]) -> TextTable:
    results, names = comparison.results, _names(comparison)
    named = [[r.class_name, r.condition, r.model][: len(names)] + row for r, row in zip(results, rows, strict=True)]
    return TextTable(names + titles, named, len(names))


def remarks(comparison: Comparison) -> list[str]:
    """What a reader must know of these numbers."""
    lines = []
    if any(result.evaluation.limited.any() for result in comparison.results):
        lines.append(
            f"{AT_LEAST} marks a rule that still holds at the farthest sample. aPCD counts it as that distance."
        )
    for result in comparison.results:
        name = ", ".join(filter(None, (result.class_name, result.condition, result.model)))
        lines.append(f"What limits the assured braking range of {name}: {result.rules['braking'].limited_by}.")
    return lines


def terminal_text(comparison: Comparison) -> str:
    """The tables, and for a single result its surface and change points too."""
    parts = [aligned(overview(comparison)), aligned(by_rule(comparison))]
    if (risk := encounters(comparison)).rows:
        parts.append(f"{aligned(risk)}\n{risk_note(comparison.settings)}")
    if len(comparison.results) == 1:
        points = ", ".join(f"{point:.1f}" for point in comparison.results[0].evaluation.change_points)
        parts += [aligned(_surface(comparison.results[0])), f"Variance change points: {points or 'none'}"]
    return "\n\n".join([*parts, "\n".join(["Distances are in metres.", *map(printable, remarks(comparison))])])
