"""Two runs' differences as JSON, as JUnit XML and as a page."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pcd_ros.metric import Evaluation, evaluate
from pcd_ros.recordings.results import require_folder, staged
from pcd_ros.samples import Samples
from pcd_ros.tools.checks.outputs import write_junit
from pcd_ros.tools.checks.result import Result
from pcd_ros.tools.compare import tables
from pcd_ros.tools.compare.result import ClassChanges, Compared
from pcd_ros.tools.compare.verdict import WORSE
from pcd_ros.tools.report.page import PAGE, refuse_to_replace, render
from pcd_ros.tools.report.quality_charts import object_by_object, splines
from pcd_ros.tools.report.risk import risk_note

NUMBERS, JUNIT = "compare.json", "compare.xml"


def as_json(compared: Compared) -> str:
    """Every figure, and the verdicts."""

    def of_class(each: ClassChanges) -> dict[str, Any]:
        return {
            "verdict": each.verdict.outcome,
            "reason": each.verdict.reason,
            **asdict(each.whole),
            "rules": {name: rule.model_dump() for name, rule in each.rules.items()},
            "by_distance": {name: asdict(part) for name, part in each.by_distance.items()},
            "by_size": {name: asdict(part) for name, part in each.by_size.items()},
            "worst_objects": [asdict(worst) for worst in each.worst],
            "encounters": each.encounters or None,
        }

    classes = {name: of_class(each) for name, each in compared.classes.items()}
    runs = {"baseline": compared.baseline, "candidate": compared.candidate}
    ghosts = None
    if found := compared.ghosts:
        ghosts = asdict(found) | {"verdict": found.verdict.outcome, "reason": found.verdict.reason}
    content = {"worse": compared.worse, "classes": classes, "ghosts": ghosts, "notes": compared.notes}
    return json.dumps(runs | content, allow_nan=False)


def check_folder(out: Path) -> None:
    """Refuse a folder that cannot be written, or in which we would replace another's files."""
    require_folder(out)
    refuse_to_replace(out, (NUMBERS, JUNIT), "compare")


def write_folder(out: Path, compared: Compared) -> None:
    """The page, the numbers and a test case for each class and for the ghosts."""
    with staged(out) as folder:
        (folder / PAGE).write_text(_page(compared), encoding="utf-8", errors="replace")
        (folder / NUMBERS).write_text(as_json(compared) + "\n", encoding="utf-8")
        cases = [_test_case(name, each) for name, each in compared.classes.items()]
        if ghosts := compared.ghosts:
            measured = f"{ghosts.verdict.outcome}: {ghosts.verdict.reason}"
            cases.append(
                Result("ghosts", "not significantly more", measured, "fail" if compared.has_more_ghosts else "pass")
            )
        write_junit(cases, folder / JUNIT)


def _test_case(name: str, each: ClassChanges) -> Result:
    measured = f"{each.verdict.outcome}: {each.verdict.reason} (aPCD {tables.with_margin(each.whole.apcd)} m)"
    if not each.verdict.is_judged:
        return Result(name, "enough objects for a verdict", measured, "skip")
    return Result(name, "not significantly worse", measured, "fail" if each.verdict.outcome == WORSE else "pass")


def _page(compared: Compared) -> str:
    sections = [
        {
            "name": name,
            "result": each,
            "change": tables.with_margin(each.whole.apcd),
            "tables": tables.of_class(each, compared.settings),
            "curves": splines(
                {"baseline": _evaluated(each.pairs.baseline), "candidate": _evaluated(each.pairs.candidate)}
            ),
            "objects": object_by_object(each.pairs.baseline, each.pairs.candidate),
        }
        for name, each in compared.classes.items()
    ]
    return render(
        "compare.html",
        compared=compared,
        headline=tables.headline(compared),
        sections=sections,
        ghosts=compared.ghosts and tables.ghost_counts(compared.ghosts),
        risk_note=risk_note(compared.settings),
    )


def _evaluated(samples: Samples) -> Evaluation:
    return evaluate(samples.distance, samples.quality, samples.track)
