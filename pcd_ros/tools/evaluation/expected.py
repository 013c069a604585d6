"""The settings' expectations, held against the assured ranges of an evaluation."""

from __future__ import annotations

import math
from collections.abc import Iterator

from pcd_ros.errors import InputError
from pcd_ros.settings import Settings
from pcd_ros.tools.checks.judge import Judge
from pcd_ros.tools.checks.result import Result
from pcd_ros.tools.evaluation.comparison import Comparison

OFFLINE = {"at_least", "below", "class_name", "rule"}  # the keys that need no timeline


def refuse_unjudgeable(settings: Settings) -> None:
    """Before the work: an expectation that went unjudged would look like one that passed."""
    Judge(settings)  # refuses a class or a rule that does not exist
    for name, expectation in settings.expectations.items():
        if others := sorted(expectation.model_dump(exclude_defaults=True).keys() - OFFLINE):
            raise InputError(
                f"the expectation {name} has {' and '.join(others)}, which `pcd evaluate` cannot judge without an "
                "envelope over time; judge it with `pcd replay` or `pcd check`"
            )


def judge(comparison: Comparison, settings: Settings) -> Iterator[Result]:
    """A verdict on each expectation for each model and condition. A class without samples assures 0 m."""
    runs: dict[tuple[str, str], dict[tuple[str, str], float]] = {}
    for result in comparison.results:
        ranges = runs.setdefault((result.model, result.condition), {})
        for rule, under in result.rules.items():
            key = settings.class_of(result.class_name), rule  # a table may say `car` and `truck`
            ranges[key] = min(under.assured_range, ranges.get(key, math.inf))
    for run, ranges in runs.items():
        for name, each in settings.expectations.items():
            classes = (each.class_name,) if each.class_name else settings.required()
            metres, limiting = min((ranges.get((title, each.rule), 0.0), title) for title in classes)
            limits = [f"at least {each.at_least:g} m"] * bool(each.at_least) + [f"below {each.below:g} m"] * bool(
                each.below
            )
            yield Result(
                name if len(runs) == 1 else f"{name} ({', '.join(filter(None, run))})",
                f"{' and '.join(classes)} {each.rule}: {' and '.join(limits)}",
                f"{metres:.1f} m for {limiting}" + ", which has no samples" * ((limiting, each.rule) not in ranges),
                "pass" if each.at_least <= metres < (each.below or math.inf) else "fail",
            )
