"""A replay's summary as tables of text, which the terminal and the page share."""

from __future__ import annotations

from typing import Any

from pcd_ros.evaluation.agreement import TARGETS, Target
from pcd_ros.report.text_table import NONE, TextTable, aligned, checks_table, metres, printable

Summary = dict[str, Any]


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


def agreement(labels: Summary) -> TextTable:
    """The label-free samples against the labelled ones."""

    def cell(figures: Summary, key: str) -> str:
        short = " (short)" if key in figures["falls_short"] else ""
        return NONE if figures[key] is None else f"{figures[key]:.3f}{short}"

    rows = [[each.title, _limits(each), *(cell(of, key) for of in labels.values())] for key, each in TARGETS.items()]
    return TextTable(["against the labels", "target", *labels], rows, 2)


def _limits(target: Target) -> str:
    if target.low is None or target.high is None:
        return f"at most {target.high:g}" if target.low is None else f"at least {target.low:g}"
    return f"{target.low:g} to {target.high:+g}"


def drives(summary: Summary) -> TextTable:
    """A fleet's drives side by side."""

    def cells(drive: Summary) -> list[str]:
        if drive["error"]:
            return ["failed", *[NONE] * (2 + 2 * len(summary["classes"]))]
        failed = any(check["outcome"] == "fail" for check in drive["checks"])
        state = "a check failed" if failed else "done earlier" if drive["reused"] else "done"
        row = [state, f"{drive['end'] - drive['start']:.0f}", f"{100 * drive['status_share']['FAULT']:.0f}"]
        for result in (drive["classes"].get(name) for name in summary["classes"]):
            row += [f"{result['objects']:,}", metres(result["apcd"])] if result else ["0", NONE]
        return row

    titles = [f"{name} {what}" for name in summary["classes"] for what in ("objects", "aPCD (m)")]
    rows = [[drive["name"], *cells(drive)] for drive in summary["drives"]]
    return TextTable(["drive", "state", "length (s)", "FAULT (%)", *titles], rows, 2)


def replay_text(summary: Summary) -> str:
    """What `pcd replay` prints for one input."""
    envelope = summary["envelope"]
    parts = [aligned(by_rule(summary["classes"])) if summary["classes"] else "No object was scored."]
    if summary.get("labels"):
        parts.append(aligned(agreement(summary["labels"])))
    if summary["checks"]:
        parts.append(aligned(checks_table(summary["checks"])))
    final = envelope["final"]
    lines = [f"The planner's last envelope: {final['status']}, {final['assured_range']:.1f} m ({final['reason']})"]
    lines += [f"skipped {count:,}: {cause}" for cause, count in summary["skipped"].items()]
    return "\n\n".join([*parts, "\n".join([*map(printable, lines), *_warnings(summary)])])


def fleet_text(summary: Summary) -> str:
    """What `pcd replay` prints for several inputs."""
    tables = f"{aligned(drives(summary))}\n\nAll drives pooled:\n{aligned(by_rule(summary['classes']))}\n"
    return "\n".join([tables, *_warnings(summary)])


def _warnings(summary: Summary) -> list[str]:
    return [printable(f"warning: {warning}") for warning in summary["warnings"]]
