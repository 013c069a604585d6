"""Self-contained HTML pages from the templates beside this file."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket

from pcd_ros.errors import InputError
from pcd_ros.tools.report.text_table import duration, percent

PAGE = "report.html"


class _CompiledTemplates(FileSystemBytecodeCache):
    """Beside Python's own bytecode. What cannot be read or written costs only the time to compile."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # a damaged pickle can raise anything
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("pcd_ros.tools.report", ""),
        bytecode_cache=_CompiledTemplates(str(Path(__file__).with_name("__pycache__"))),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, duration=duration)
    return environment


def render(template_name: str, **context: Any) -> str:
    """The page that a template gives. Every value that is not Markup is shown as text."""
    return _environment().get_template(template_name).render(**context)


def refuse_to_replace(out: Path, names: Iterable[str], command: str) -> None:
    """Refuse a folder that has one of these files, or a page, unless its page is from `pcd COMMAND`."""
    taken = [path for name in (PAGE, *names) for path in sorted(out.glob(name))]
    if taken and not ((out / PAGE).is_file() and f'<h1 id="pcd-{command}">'.encode() in (out / PAGE).read_bytes()):
        raise InputError(f"{taken[0]} is not from `pcd {command}`; choose another --out")
