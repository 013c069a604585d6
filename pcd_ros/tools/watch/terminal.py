"""The screen on a terminal, with nothing but the escape codes that any ssh client knows."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterable
from typing import TextIO

from pcd_ros.tools.watch.heard import Heard
from pcd_ros.tools.watch.screen import screen

# The alternate screen gives the shell's text back afterwards. Without wrapping, wide letters cannot shift the rows.
_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l\x1b[?7l", "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
_HOME, _CLEAR_LINE, _CLEAR_REST = "\x1b[H", "\x1b[K", "\x1b[J"
REDRAW, REPRINT = 0.2, 1.0  # s between screens on a terminal, and in a pipe or a file


def is_interactive(stream: TextIO) -> bool:
    """Whether the screen can be redrawn in place."""
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def as_text(heard: Heard) -> str:
    """The screen as it is now, whole and plain."""
    return "\n".join(line.text for line in screen(heard, time.monotonic()))


def show(moments: Iterable[Heard], stream: TextIO) -> None:
    """Draw each moment over the one before it, or where that cannot be done, after it."""
    if not is_interactive(stream):
        for heard in moments:
            print(f"--- {time.strftime('%X')}\n{as_text(heard)}", file=stream, flush=True)
        return
    coloured = not os.environ.get("NO_COLOR")
    try:
        stream.write(_ENTER)
        for heard in moments:
            lines = screen(heard, time.monotonic(), *shutil.get_terminal_size())
            rows = (f"\x1b[{line.style.value}m{line.text}\x1b[0m" if coloured else line.text for line in lines)
            print(_HOME + "\n".join(_CLEAR_LINE + row for row in rows), end=_CLEAR_REST, file=stream, flush=True)
    finally:
        print(_LEAVE, end="", file=stream, flush=True)
