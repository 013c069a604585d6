"""A drive in a few sentences, which are never kinder than the drive was."""

from __future__ import annotations

from pcd_ros.envelope.braking import STANDING
from pcd_ros.tools.report.drive_tables import Summary
from pcd_ros.tools.report.text_table import counted, duration, percent


def headline(summary: Summary) -> str:
    """What obeying would have cost, or where that is unknown what the planner got; then how the drive ended."""
    planner, cost = summary["planner"], summary["cost"]
    if not planner["usable_share"]:
        return "The planner never had a range to drive on"
    sentences = [f"Obeying the limit would have {_price(cost)}" if cost else _range(planner)]
    if planner["final_max_speed"] < STANDING:
        sentences.append("The drive ended with no range")
    if not cost and (losses := _losses(planner)):
        sentences.append(losses)
    return ". ".join(sentences)


def after_the_headline(summary: Summary) -> list[str]:
    """What more evidence would win back, and what the headline left out for the cost."""
    planner, cost = summary["planner"], summary["cost"]
    if not cost:
        return []
    hoped = cost["with_evidence"]
    if all(cost[key] == value for key, value in hoped.items()):
        sentences = ["More evidence would win nothing back"] if cost["extra_seconds"] or cost["stops"] else []
    else:
        sentences = [f"With ample evidence, obeying would at best have {_price(hoped)}"]
    if planner["usable_share"]:
        sentences += filter(None, (_range(planner), _losses(planner)))
    return sentences


def _price(cost: Summary) -> str:
    added = f"added {duration(cost['extra_seconds'])} ({percent(cost['extra_share'])})"
    if not cost["stops"]:
        return f"{added} to the route, with no stop" if cost["extra_seconds"] else "cost no time and no stop"
    times = "once" if cost["stops"] == 1 else "twice" if cost["stops"] == 2 else f"{cost['stops']:,} times"
    stopped = f"stopped the vehicle {times}"
    barred = f"barred {percent(cost['barred_share'])} of the route"
    return f"{stopped}, {barred} and {added} to the rest" if cost["extra_seconds"] else f"{stopped} and {barred}"


def _range(planner: Summary) -> str:
    share, ranges = percent(planner["usable_share"]), planner["assured_range"]
    size = f"a median of {ranges['median']:.0f} m" if ranges["median"] else f"at most {ranges['peak']:.0f} m"
    return f"The planner had a range to drive on for {share} of the time, with {size}"


def _losses(planner: Summary) -> str:
    losses = [counted(planner[f"{noun}s"], noun) for noun in ("fall", "stop") if planner[f"{noun}s"]]
    return f"Its incidents include {' and '.join(losses)}" if losses else ""
