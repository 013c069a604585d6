"""Output folders that keep their earlier results until new ones are complete."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from pcd_ros.errors import InputError
from pcd_ros.files import require_room, scratch_folder


def require_folder(out: Path) -> None:
    """Refuse an output folder that could not be written, which is worth knowing before the work is done."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; the output needs a folder")
    require_room(out, out)


def _belongs_to_a_bag(path: Path) -> bool:
    return path.name == "metadata.yaml" or path.suffix == ".mcap"


@contextmanager
def staged(
    out: Path, replaces: Collection[str] = (), ours: Callable[[Path], bool] = _belongs_to_a_bag
) -> Iterator[Path]:
    """Yield a scratch folder whose contents move into `out` only if the block succeeds.

    Names in `replaces` leave `out` even if the block did not write them, so that no result of an earlier run
    stands among the new ones. Everything else in `out` stays. A folder is replaced only if `ours` holds for all in it.
    """

    def refuse_foreign_folders(names: Collection[str]) -> None:
        for folder in (out / name for name in names):
            if folder.is_dir() and not all(map(ours, folder.iterdir())):
                raise InputError(f"{folder} holds files that pcd did not write; move it, or choose another --out")

    require_folder(out)
    refuse_foreign_folders(replaces)
    created = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with scratch_folder(out) as scratch:
            new, old = scratch / "new", scratch / "old"
            new.mkdir()
            old.mkdir()
            yield new
            names = sorted({*replaces, *(path.name for path in new.iterdir())})
            refuse_foreign_folders(names)
            for name in names:
                if (out / name).exists():
                    (out / name).rename(old / name)
                if (new / name).exists():
                    (new / name).rename(out / name)
    finally:
        if created and not any(out.iterdir()):
            out.rmdir()
