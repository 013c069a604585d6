"""The page that compares models, conditions and classes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from typing import Any

from pcd_ros.tools.checks.result import Result as Check
from pcd_ros.tools.evaluation import tables
from pcd_ros.tools.evaluation.comparison import Comparison, Result
from pcd_ros.tools.evaluation.types import CLASSIC_TITLES
from pcd_ros.tools.report import charts, quality_charts
from pcd_ros.tools.report.page import render
from pcd_ros.tools.report.risk import risk_note
from pcd_ros.tools.report.text_table import checks_table


def comparison_page(comparison: Comparison, checks: Iterable[Check]) -> str:
    """One self-contained HTML page."""
    classes = _grouped(comparison.results, lambda result: result.class_name)
    return render(
        "evaluation.html",
        comparison=comparison,
        overview=tables.overview(comparison),
        by_rule=tables.by_rule(comparison),
        risk=tables.encounters(comparison),
        risk_note=risk_note(comparison.settings),
        checks=checks_table(map(asdict, checks)),
        remarks=tables.remarks(comparison),
        classes={
            name: {"rules": each[0].thresholds, "groups": list(_groups(each)), "details": _details(each)}
            for name, each in classes.items()
        },
    )


def _grouped(results: Iterable[Result], key: Callable[[Result], str]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups


def _name(result: Result) -> str:
    return " · ".join(filter(None, (result.condition, result.model)))


def _groups(results: list[Result]) -> Iterator[dict[str, Any]]:
    """One class's results side by side: the models in each condition, or else the conditions."""
    several_models = len({result.model for result in results}) > 1
    for title, group in _grouped(results, lambda result: result.condition if several_models else "").items():
        if len(group) < 2:
            continue
        scores = {"aPCD": [round(result.evaluation.apcd, 1) for result in group]}
        if all(result.classic for result in group):
            scores |= {
                shown: [round(getattr(r.classic, name), 3) for r in group] for name, shown in CLASSIC_TITLES.items()
            }
        rows = [
            {
                "name": result.model if several_models else result.condition,
                "line": style,
                "apcd": result.evaluation.apcd,
                "ranks": [1 + sum(other > values[at] for other in values) for values in scores.values()],
            }
            for at, (result, style) in enumerate(zip(group, charts.line_styles(len(group)), strict=True))
        ]
        chart = quality_charts.splines(
            {str(row["name"]): each.evaluation for row, each in zip(rows, group, strict=True)}
        )
        yield {"title": title, "chart": chart, "rows": rows, "ranked_by": list(scores)}


def _details(results: list[Result]) -> list[dict[str, Any]]:
    farthest = max(result.evaluation.surface.max() for result in results)
    return [
        {
            "name": _name(result),
            "evaluation": result.evaluation,
            "quality": quality_charts.quality_over_distance(result.samples, result.evaluation),
            "surface": quality_charts.surface(result.evaluation, farthest),
        }
        for result in results
    ]
