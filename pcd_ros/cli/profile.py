"""`pcd profile`: pool replays and profiles into one profile, or say what one holds."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pcd_ros.errors import InputError
from pcd_ros.tools.replay.folder import EVIDENCE, SAMPLES, SUMMARY, read_summary

if TYPE_CHECKING:
    from pcd_ros.envelope.profile.stored import Condition
    from pcd_ros.settings import Settings

CLOSE_ENOUGH = 0.85  # share of the PCD beyond which more objects gain little


def register(commands: Any) -> None:
    parser = commands.add_parser("profile", help="pool replays and profiles into one profile, or show one")
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="a replay's folder, or a profile")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the pooled profile; it may be one of the inputs")
    parser.add_argument("--config", metavar="YAML", help="settings file, for the rules and the braking that are shown")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from pcd_ros.envelope.profile import load_profile, pool, save_profile
    from pcd_ros.settings.file import load_settings
    from pcd_ros.tools.report.text_table import printable

    settings = load_settings(args.config)
    profile = pool(load_profile(path, settings) for given in args.inputs for path in _files(given))
    if args.out:
        save_profile(profile, args.out)
    for identity, conditions in profile.cameras.items():
        print(printable(f"For {identity.describe()}:"))
        for number, condition in enumerate(conditions, 1):
            image = ", ".join(f"{name} {value:.2g}" for name, value in (condition.image or {}).items())
            print(printable(f"Condition {number} of {len(conditions)}: {image or 'measured without images'}"))
            print(*_lines(condition, settings), sep="\n", end="\n\n")
    if profile.empty:
        print("There are no objects in it.")
    if args.out:
        print(f"Profile: {args.out}")
    return 0


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (path / EVIDENCE).exists():
        return [path / EVIDENCE]
    files = sorted(path.glob(f"*/{EVIDENCE}"))
    if not files:
        raise InputError(f"{path} has no {EVIDENCE}; if an earlier release wrote this folder, replay the drive again")
    for name in sorted(_drives_of(path) - {each.parent.name for each in files}):
        print(f"warning: {path / name} is left out: it has no {EVIDENCE}; replay that drive again", file=sys.stderr)
    return files


def _drives_of(fleet: Path) -> set[str]:
    """The names of the drives that a fleet's summary lists, failed ones too, and of the other replays in its folder."""
    listed = {drive["name"] for drive in (read_summary(fleet) or {}).get("drives", ())}
    return listed | {each.parent.name for name in (SUMMARY, SAMPLES) for each in fleet.glob(f"*/{name}")}


def _lines(condition: Condition, settings: Settings) -> Iterator[str]:
    """A table of the ranges, what the planner would get, and which objects would help."""
    from pcd_ros.envelope.braking import Braking
    from pcd_ros.envelope.evidence.ledger import Ledger
    from pcd_ros.envelope.profile.stored import Stored
    from pcd_ros.envelope.types import TOP_RULE
    from pcd_ros.metric.bound import objects_needed
    from pcd_ros.scoring.types import QualityReport
    from pcd_ros.tools.report.text_table import TextTable, aligned, metres, printable

    braking, rows, advice, top = Braking.of(settings, QualityReport(0.0)), [], [], {}
    for name in dict.fromkeys([*settings.required(), *condition.classes]):
        rules, stored = settings.rules_of(name), condition.classes.get(name, Stored())
        ledger = Ledger(list(rules.values()), stored)
        ledger.fit_stored()
        for index, (title, rule) in enumerate(rules.items()):
            bound = ledger.fit.bounds[index]
            result = ledger.fit.result(index)
            numbers = metres(result.pcd, result.limited_by_evidence and result.pcd > 0), metres(result.assured_range)
            rows.append(
                [name, title, f"{stored.objects:,}", *numbers, f"{braking.max_speed(result.assured_range):.1f}"]
            )
            if title != TOP_RULE:
                continue
            top[name], lacking = result.assured_range, objects_needed(rule.probability) - stored.objects
            if lacking > 0:
                help_ = f"at least {lacking} more objects are needed"
            elif result != bound or not result.pcd:
                help_ = f"more objects would not help: {result.limited_by}"
            elif result.assured_range < CLOSE_ENOUGH * result.pcd:
                # The gap between a bound and its estimate shrinks with the root of the number of objects.
                help_ = f"about {3 * stored.objects:,} more objects would halve the gap to the PCD"
            else:
                help_ = (
                    "only more objects farther away would help"
                    if result.limited_by_evidence
                    else "more objects gain little"
                )
            advice.append(printable(f"{name}: {help_}."))
    yield aligned(TextTable(["class", "rule", "objects", "PCD (m)", "assured (m)", "speed (m/s)"], rows, 2))
    limiting = min(settings.required(), key=top.__getitem__)
    yield printable(
        f"The planner gets {top[limiting]:.1f} m and {braking.max_speed(top[limiting]):.1f} m/s ({limiting})."
    )
    yield from advice
