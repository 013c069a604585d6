"""Verdicts as a table, as JUnit XML and as an exit status."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from pcd_ros.tools.checks.result import Result
from pcd_ros.tools.checks.transport import Transport
from pcd_ros.tools.report.text_table import NONE, TextTable, aligned, checks_table, printable

_JUNIT_TAGS = {"pass": "system-out", "fail": "failure", "skip": "skipped"}


def table(results: Sequence[Result]) -> str:
    """A row for each expectation."""
    return aligned(checks_table([vars(each) for each in results]))


def transport_table(transport: Transport) -> str:
    """The latencies and losses of a live run."""
    titles, rows = (
        ["From an image to" if transport.has_images else "From detections to", "Messages", "Median", "95 %", "Worst"],
        [],
    )
    for topic in transport.answers:
        count = len(transport.latencies[topic])
        median, high, worst = (
            f"{1e3 * transport.latency(topic, at):.0f} ms" if count else NONE for at in (50, 95, 100)
        )
        rows.append([topic, str(count), median, high, worst])
    losses = ", ".join(
        f"{total - arrived} of {total} {kind}" for kind, (arrived, total) in transport.deliveries().items()
    )
    latencies = aligned(TextTable(titles, rows, names=1))
    return f"{latencies}\nLost: {losses}. The bench sent at most {1e3 * transport.lateness:.0f} ms late."


def write_junit(results: Sequence[Result], path: Path, transport: Transport | None = None) -> None:
    """A test case for each expectation."""
    count = Counter(each.outcome for each in results)
    totals = {"tests": len(results), "failures": count["fail"], "errors": 0, "skipped": count["skip"]}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", {name: str(n) for name, n in totals.items()}, name="pcd")
    for each in results:
        text = printable(f"expected {each.expected}; measured {each.measured}")
        case = ElementTree.SubElement(suite, "testcase", classname="pcd", name=printable(each.name))
        attributes = {} if each.outcome == "pass" else {"message": text}
        ElementTree.SubElement(case, _JUNIT_TAGS[each.outcome], attributes).text = text
    if transport:
        ElementTree.SubElement(suite, "system-out").text = transport_table(transport)
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def exit_status(results: Sequence[Result]) -> int:
    """1 if any check failed, else 0."""
    return int(any(each.outcome == "fail" for each in results))
