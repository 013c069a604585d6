"""What the doctor says."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from pcd_ros.tools.report.text_table import printable


class Level(str, Enum):
    """A fault keeps the chain from giving a range. A warning makes the range shorter or less sure."""

    OK = "ok"
    WARNING = "warning"
    FAULT = "FAULT"


@dataclass(frozen=True)
class Finding:
    """One thing that was looked at."""

    level: Level
    subject: str  # such as topics, clock or tf
    text: str
    remedy: str = ""


def render(findings: Sequence[Finding]) -> str:
    """The findings as a table for a terminal, by subject."""
    subjects = list(dict.fromkeys(finding.subject for finding in findings))
    lines = []
    for finding in sorted(findings, key=lambda each: subjects.index(each.subject)):
        label = f"{finding.level.value:8}{finding.subject:12}"
        lines += _wrapped(finding.text, label)
        if finding.remedy:
            lines += _wrapped(f"To mend: {finding.remedy}", " " * len(label))
    faults, warnings = (sum(each.level is level for each in findings) for level in (Level.FAULT, Level.WARNING))
    return "\n".join([*lines, "", f"Faults: {faults}. Warnings: {warnings}."])


def _wrapped(text: str, label: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize,  # whole lines for grep and logs
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_long_words=False,
        break_on_hyphens=False,
    )
