"""A progress bar over the seconds of a recording, or the metres of a route."""

import sys
from collections.abc import Callable, Generator, Iterable
from operator import attrgetter
from typing import TypeVar

from tqdm import tqdm

LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {n:.0f} of {total:.0f} {unit} [{elapsed}<{remaining}]"
LOG_INTERVAL = 5.0  # s between updates that go to a file, where each one stays
DELAY = 0.5  # s before the bar appears, so that an error in the input is the only line

Item = TypeVar("Item")


def with_progress(
    items: Iterable[Item],
    extent: float,
    doing: str,
    measure: Callable[[Item], float] = attrgetter("time"),
    unit: str = "s",
) -> Generator[Item, None, None]:
    """The same items, while a bar counts how much of the `extent` they cover. Without `doing` there is no bar."""
    if not doing or extent <= 0:
        yield from items
        return
    total, first = max(round(extent), 1), None
    interval = 0.1 if sys.stderr.isatty() else LOG_INTERVAL
    with tqdm(total=total, desc=doing, unit=unit, bar_format=LAYOUT, mininterval=interval, delay=DELAY) as bar:
        for item in items:
            first = measure(item) if first is None else first
            if (step := min(round(measure(item) - first), total) - bar.n) > 0:
                bar.update(step)
            yield item
