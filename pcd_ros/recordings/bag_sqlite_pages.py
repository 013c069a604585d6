"""The rows of a sqlite3 file that was cut short or damaged.

A table is a tree, and a cut can take its upper pages, so that no query reaches even the rows that are whole.
A page of rows is a valid tree by itself, though. So sqlite is shown each such page in the place of the table's root.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import apsw

DAMAGE = (apsw.Error, TypeError, ValueError)  # a damaged column can hold a value of any type
_PAGE_OF_ROWS = 0x0D  # the first byte of such a page
_RUN_BYTES = 1 << 22  # of the file, read at one time; a multiple of every page size


def page_size(path: Path) -> int:
    """The bytes in a page of a sqlite3 file; 0 if the header is damaged."""
    with path.open("rb") as stream:
        size = int.from_bytes(stream.read(18)[16:], "big")
    return 1 << 16 if size == 1 else size if size >= 512 and size.bit_count() == 1 else 0


def runs_of_pages(path: Path) -> Iterator[list[int]]:
    """The offsets of the whole pages that hold rows, in runs that are near each other."""
    size = page_size(path)
    with path.open("rb") as stream:
        for start in range(0, path.stat().st_size if size else 0, _RUN_BYTES):
            kinds = stream.read(_RUN_BYTES)[: 1 - size : size]
            yield [start + number * size for number, kind in enumerate(kinds) if kind == _PAGE_OF_ROWS]


def rows_on(path: Path, table: str, queries: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    """The page and the row, for all that each query gives when `table` is the one page that comes with it.

    A page may be of another table, whose rows the query must pass over.
    """
    moved, size = dict[int, int](), page_size(path)
    length = path.stat().st_size // size * size  # sqlite would fill a part of a page with zeros and say nothing

    class File(apsw.VFSFile):
        def xRead(self, amount: int, offset: int) -> bytes:
            return super().xRead(amount, moved.get(offset, offset))

        def xFileSize(self) -> int:
            return length

    class FileSystem(apsw.VFS):
        def xOpen(self, name: Any, flags: Any) -> File:
            return File("", name, flags)

    name = f"pcd-{id(moved)}"
    system = FileSystem(name, "")
    try:
        with suppress(*DAMAGE), closing(connect(path, f"immutable=1&vfs={name}")) as database:
            database.execute("PRAGMA writable_schema=ON")  # else a file shorter than its header says is refused
            ((root,),) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,))
            for page, query in queries:
                moved[(root - 1) * size] = page
                database.release_memory()
                with suppress(*DAMAGE):
                    yield from ((page, row) for row in database.execute(query))
    finally:
        system.unregister()


def connect(path: Path, options: str) -> apsw.Connection:
    """A read-only connection."""
    return apsw.Connection(f"{path.resolve().as_uri()}?{options}", apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)
