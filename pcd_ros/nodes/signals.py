"""SIGINT and SIGTERM as one clean way out."""

import ctypes
import signal
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
PR_SET_PDEATHSIG = 1


def interrupt_on_signals() -> None:
    """Raise KeyboardInterrupt on the first stop signal. Later ones are ignored, so that the clean-up finishes."""

    def interrupt(*_: object) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in STOP_SIGNALS:
        signal.signal(number, interrupt)


@contextmanager
def stop_postponed() -> Iterator[None]:
    """A stop signal that comes within the block takes effect after it."""
    heard: list[int] = []
    handlers = {each: signal.signal(each, lambda number, _: heard.append(number)) for each in STOP_SIGNALS}
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        if heard:
            signal.raise_signal(heard[0])


def end_with_parent(number: int) -> None:
    """Have the kernel send this process that signal when its parent ends."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, number)
