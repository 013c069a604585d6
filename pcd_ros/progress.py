"""A progress bar over the seconds of a recording."""

import sys
from collections.abc import Generator, Iterable
from typing import Protocol, TypeVar

from tqdm import tqdm

LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {n:.0f} of {total:.0f} s [{elapsed}<{remaining}]"
LOG_INTERVAL = 5.0  # s between updates that go to a file, where each one stays
DELAY = 0.5  # s before the bar appears, so that an error in the input is the only line


class _Timed(Protocol):
    @property
    def time(self) -> float: ...


Timed = TypeVar("Timed", bound=_Timed)


def with_progress(items: Iterable[Timed], duration: float, doing: str) -> Generator[Timed, None, None]:
    """The same items, while a bar counts the seconds that they cover. Without `doing` there is no bar."""
    if not doing or duration <= 0:
        yield from items
        return
    total, first = max(round(duration), 1), None
    interval = 0.1 if sys.stderr.isatty() else LOG_INTERVAL
    with tqdm(total=total, desc=doing, bar_format=LAYOUT, mininterval=interval, delay=DELAY) as bar:
        for item in items:
            first = item.time if first is None else first
            if (step := min(round(item.time - first), total) - bar.n) > 0:
                bar.update(step)
            yield item
