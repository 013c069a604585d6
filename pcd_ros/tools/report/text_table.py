"""Tables of text, which the terminal and the pages share."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

AT_LEAST = ">"  # before a PCD whose rule still holds at the farthest sample
NONE = "-"


class TextTable(NamedTuple):
    """Titles and rows whose first `names` columns are words, and the rest numbers."""

    titles: list[str]
    rows: list[list[str]]
    names: int


def aligned(table: TextTable) -> str:
    """The table for a terminal."""
    rows = [[printable(cell) for cell in row] for row in (table.titles, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pad = [str.ljust if at < table.names else str.rjust for at in range(len(widths))]
    return "\n".join("  ".join(pad[at](cell, widths[at]) for at, cell in enumerate(row)).rstrip() for row in rows)


def checks_table(checks: Iterable[Mapping[str, str]]) -> TextTable:
    """A row for each verdict, given as its `name`, `outcome`, `expected` and `measured`."""
    rows = [[each["name"], each["outcome"].upper(), each["expected"], each["measured"]] for each in checks]
    return TextTable(["Check", "Result", "Expected", "Measured"], rows, 4)


def metres(pcd: float, limited: bool = False) -> str:
    """A distance as a cell."""
    return f"{AT_LEAST if limited else ''}{pcd:.1f}"


def span(first: float, last: float) -> str:
    """From one distance to another, in whole metres, as a cell."""
    return " to ".join(dict.fromkeys((f"{first:.0f}", f"{last:.0f}")))


def percent(share: float | None) -> str:
    """A share as a cell. Only none and all of the time round to 0 and 100."""
    if share is None:
        return NONE
    return "<1 %" if 0 < share < 0.01 else ">99 %" if 0.99 < share < 1 else f"{100 * share:.0f} %"


def counted(count: int, noun: str) -> str:
    """Such as `1 stop` or `2 stops`."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def duration(seconds: float) -> str:
    """A length of time, or a time since the start."""
    whole = round(seconds)
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{whole // 3600} h {whole // 60 % 60:02} min {whole % 60:02} s".removeprefix("0 h ").lstrip("0")


def printable(text: str) -> str:
    """`text` with its control characters spelt out, so that a name cannot steer a terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
