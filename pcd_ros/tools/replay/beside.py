"""A generator that runs on a second core, ahead of its reader."""

from __future__ import annotations

import fcntl
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TypeVar

from pcd_ros.errors import InputError

BATCH = 100  # items that are sent together, since each sending wakes the reader
AHEAD = 1 << 20  # bytes that may wait for the reader; Linux gives a user no larger pipe
CLEAN_UP = 5.0  # s that the child gets for removing its temporary files

Item = TypeVar("Item")


def can_fork() -> bool:
    """Whether there is a second core, and no other thread whose locks a child would inherit."""
    return len(os.sched_getaffinity(0)) > 1 and len([*Path("/proc/self/task").iterdir()]) == 1


@contextmanager
def beside(make: Callable[[], Generator[Item, None, None]]) -> Iterator[Iterator[Item]]:
    """The items of `make()`, from a child that starts at once and ends with the block. Its bad input is raised here."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    with suppress(OSError):
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, AHEAD)
    child = context.Process(target=_send, args=(make, reader, writer), daemon=True)
    try:
        with writer, _ctrl_c_held():
            child.start()
        yield _received(reader, child)
    finally:
        reader.close()
        if child.pid:
            child.terminate()
            child.join(CLEAN_UP)
            child.kill()


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """It reaches both processes. A child that is forked within the block never hears it, and is ended by its parent."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _send(make: Callable[[], Generator[Item, None, None]], reader: Connection, writer: Connection) -> None:
    """An empty batch is the last."""
    reader.close()  # so that sending fails once the parent has died
    with suppress(BrokenPipeError):
        try:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which lets it clean up
            with closing(make()) as items:
                size = 1  # the reader should not have to wait for its first items
                while batch := list(islice(items, size)):
                    writer.send(batch)
                    size = min(2 * size, BATCH)
            writer.send([])
        except (InputError, OSError) as error:
            writer.send(error)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _received(reader: Connection, child: BaseProcess) -> Iterator[Item]:
    while True:
        try:
            batch = reader.recv()
        except (EOFError, OSError):  # the second, if it ended in the middle of a batch
            child.join()
            status = child.exitcode or 0
            how = f"was killed by {signal.Signals(-status).name}" if status < 0 else "has failed"
            raise ChildProcessError(f"the process that reads the recording {how}") from None
        if isinstance(batch, Exception):
            raise batch
        if not batch:
            return
        yield from batch
