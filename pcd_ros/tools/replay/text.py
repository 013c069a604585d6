"""What `pcd replay` prints."""

from __future__ import annotations

from pcd_ros.settings import Settings
from pcd_ros.tools.evaluation.agreement import TARGETS, Target
from pcd_ros.tools.replay.finished import settings_of
from pcd_ros.tools.report import drive_tables
from pcd_ros.tools.report.drive_tables import Summary
from pcd_ros.tools.report.ghosts import ghosts_sentence
from pcd_ros.tools.report.headline import after_the_headline, headline
from pcd_ros.tools.report.poor_places import places_table
from pcd_ros.tools.report.risk import risk_note
from pcd_ros.tools.report.text_table import NONE, TextTable, aligned, checks_table, duration, percent, printable

MOST_ROWS = 5  # of limits, incidents and blind spots; the page has the rest


def replay_text(summary: Summary) -> str:
    """For one input. What the planner got comes last, where a terminal leaves it in view."""
    planner, final, incidents = summary["planner"], summary["envelope"]["final"], summary["incidents"]
    parts = [aligned(drive_tables.by_rule(summary["classes"])) if summary["classes"] else "No object was scored."]
    parts[0] = "\n".join([parts[0], *map(printable, drive_tables.why_nothing_is_assured(summary["classes"]))])
    parts += [f"{printable(camera)}\n{aligned(table)}".strip() for camera, table in agreement(summary).items()]
    parts += _risk(summary, settings_of(summary))
    if incidents:
        more = f"\n{len(incidents) - MOST_ROWS} later ones are in the report." * (len(incidents) > MOST_ROWS)
        parts.append(aligned(drive_tables.incidents(incidents[:MOST_ROWS], summary["start"])) + more)
    parts.append(aligned(drive_tables.limits(planner, MOST_ROWS)))
    if summary["checks"]:
        parts.append(aligned(checks_table(summary["checks"])))
    lines = [f"{sentence}." for sentence in (headline(summary), *after_the_headline(summary))]
    if summary["ghosts"]:
        lines.append(f"{ghosts_sentence(summary['ghosts'])}.")
    if planner["outrunning_seconds"]:
        time, share = duration(planner["outrunning_seconds"]), percent(planner["outrunning_share"])
        lines.append(f"The vehicle was faster than its limit for {time} ({share}).")
    lines.append(f"The planner's last envelope: {final['status']}, {final['assured_range']:.1f} m ({final['reason']})")
    lines += [f"blind spot: {sentence}" for sentence in drive_tables.worse_parts(summary)[:MOST_ROWS]]
    lines += [f"without images, {check}" for check in summary["checks_left_out"]]
    lines += [f"skipped {count:,}: {cause}" for cause, count in summary["skipped"].items()]
    return "\n\n".join([*parts, "\n".join([*map(printable, lines), *_warnings(summary)])])


def fleet_text(summary: Summary, settings: Settings) -> str:
    """For several inputs."""
    parts = [f"All drives pooled:\n{aligned(drive_tables.by_rule(summary['classes']))}", *_risk(summary, settings)]
    if places := summary["poor_places"]:
        parts.append(f"Poor on several drives:\n{aligned(places_table(places[:MOST_ROWS]))}")
    parts.append(f"What the planner got, worst first:\n{aligned(drive_tables.drives(summary))}\n")
    return "\n".join(["\n\n".join(parts), *_warnings(summary)])


def agreement(summary: Summary) -> dict[str, TextTable]:
    """The label-free samples against the labelled ones, by camera. A drive's only camera has no name."""

    def cell(figures: Summary, key: str) -> str:
        short = " (short)" if key in figures["falls_short"] else ""
        return NONE if figures[key] is None else f"{figures[key]:.3f}{short}"

    tables = {}
    for camera, labels in summary.get("labels_by_camera", {}).items():
        rows = [
            [each.title, _limits(each), *(cell(of, key) for of in labels.values())] for key, each in TARGETS.items()
        ]
        tables[camera if len(summary["cameras"]) > 1 else ""] = TextTable(
            ["against the labels", "target", *labels], rows, 2
        )
    return tables


def _risk(summary: Summary, settings: Settings) -> list[str]:
    table = drive_tables.encounters(summary, settings)
    return [f"{aligned(table)}\n{risk_note(settings)}"] if table.rows else []


def _limits(target: Target) -> str:
    if target.low is None or target.high is None:
        return f"at most {target.high:g}" if target.low is None else f"at least {target.low:g}"
    return f"{target.low:g} to {target.high:+g}"


def _warnings(summary: Summary) -> list[str]:
    return [printable(f"warning: {warning}") for warning in summary["warnings"]]
