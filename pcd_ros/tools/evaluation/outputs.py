"""A comparison as JSON, and as the files of an output folder."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from pcd_ros.metric import ESTIMATORS
from pcd_ros.recordings.results import require_folder, staged
from pcd_ros.recordings.tables import write_samples, write_table
from pcd_ros.tools.checks.outputs import write_junit
from pcd_ros.tools.checks.result import Result as Check
from pcd_ros.tools.evaluation.comparison import Comparison, Result
from pcd_ros.tools.evaluation.page import comparison_page
from pcd_ros.tools.evaluation.types import CLASSIC_TITLES, Run
from pcd_ros.tools.report.page import PAGE, refuse_to_replace

SUMMARY, TABLE, CHECKS = "evaluation.json", "evaluation.csv", "checks.xml"
_LONGEST_NAME = 50  # characters of a model and condition in a file's name, which may have 255 bytes


def as_json(comparison: Comparison) -> str:
    """One object for one result, else a list of them that says which is which."""
    results = comparison.results
    if len(results) == 1:
        return json.dumps(_numbers(results[0]), allow_nan=False)
    named = [{"model": each.model, "condition": each.condition} | _numbers(each) for each in results]
    return json.dumps(named, allow_nan=False)


def _numbers(result: Result) -> dict[str, Any]:
    evaluation = result.evaluation
    return {
        "class": result.class_name,
        "estimator": evaluation.estimator,
        "apcd": evaluation.apcd,
        "apcd_interval": evaluation.apcd_interval,
        "surface": evaluation.surface.tolist(),
        "limited_by_evidence": evaluation.limited.tolist(),
        "change_points": evaluation.change_points,
        "samples": len(result.samples),
        "objects": evaluation.objects,
        "span": evaluation.span,
        "rules": {name: under.as_json() for name, under in result.rules.items()},
        "encounters": result.encounters,
    } | (asdict(result.classic) if result.classic else {})


def check_folder(out: Path) -> None:
    """Refuse a folder in which we would replace another's files, such as the page of a replay."""
    require_folder(out)
    refuse_to_replace(out, (SUMMARY, TABLE, CHECKS, "scored-*.csv"), "evaluate")


def write_folder(out: Path, comparison: Comparison, scored: Sequence[Run], checks: Sequence[Check]) -> None:
    """The page, the numbers as JSON and CSV, the verdicts, and the samples that were `scored` from labels."""
    with staged(out, [CHECKS]) as folder:
        (folder / PAGE).write_text(comparison_page(comparison, checks), encoding="utf-8")
        (folder / SUMMARY).write_text(as_json(comparison) + "\n", encoding="utf-8")
        write_table(folder / TABLE, _columns(comparison))
        if checks:
            write_junit(checks, folder / CHECKS)
        for run in scored:
            name = re.sub(r"[^\w.-]+", "_", f"{run.model}-{run.condition}")[-_LONGEST_NAME:]
            while (folder / f"scored-{name}.csv").exists():
                name += "_"
            write_samples(folder / f"scored-{name}.csv", run.samples)


def _columns(comparison: Comparison) -> dict[str, tuple[np.ndarray, int]]:
    rows = []
    for result in comparison.results:
        low, high = result.apcd_interval or (np.nan, np.nan)
        row = {"model": result.model, "condition": result.condition, "class": result.class_name}
        counts = {"samples": len(result.samples), "objects": result.evaluation.objects}
        metres = {f"apcd_{name}": result.apcd_by_estimator[name] for name in ESTIMATORS}
        metres |= {"apcd_low": low, "apcd_high": high}
        for name, under in result.rules.items():
            metres |= {f"pcd_{name}": under.pcd, f"assured_range_{name}": under.assured_range}
        rows.append(row | counts | metres | {name: getattr(result.classic, name, np.nan) for name in CLASSIC_TITLES})
    return {title: (np.array([row[title] for row in rows]), 3) for title in rows[0]}
