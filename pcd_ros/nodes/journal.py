"""Keeps a drive's evidence on disk while it is gathered.

The evidence is added to one profile every few minutes. What has come since is in a small profile beside that one, the
journal, which is replaced every few seconds. An object that is in both counts once, so no order of events can harm.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from pcd_ros.envelope.profile import Profile, grown, load_profile, write_profile
from pcd_ros.envelope.profile.saving import alone_at
from pcd_ros.envelope.types import TOP_RULE
from pcd_ros.errors import InputError, one_line
from pcd_ros.files import write_whole
from pcd_ros.nodes.fork import Fork
from pcd_ros.places import IN_MEMORY, copies, places, write_somewhere
from pcd_ros.settings import Settings

ENTRY_PERIOD = 2.0  # s, which is about what a crash loses
SAVE_PERIOD = 120.0  # s; with a full profile, the saves and the journal then write about as much as each other
RETRY_PERIOD = 30.0  # s after a save that has failed
SLOW = 8.0  # s for one entry, beyond which a crash could lose more than 10 s
DRIVES_ROOM = 256 << 20  # bytes, for the files of earlier drives

Measured = Callable[[float], Profile]  # the objects that have had a sample since a steady time


def dated(path: Path) -> Path:
    """A name that has the present time after its stem."""
    return path.with_stem(f"{path.stem}-{datetime.now():%Y%m%d-%H%M%S-%f}")


class Journal:
    """`now` is steady time. All writing is done by forks, so no call but `close` waits for the disk."""

    def __init__(self, path: Path, settings: Settings, is_growing: bool) -> None:
        """`path` is the user's growing profile, which must be sound, or else this drive's file among the others'."""
        self._path, self._settings, self._is_growing = path, settings, is_growing
        self._journal = _journal_of(path)
        self._notes: list[str] = []
        saved = self._read(path) if is_growing else self._salvaged(path)
        self._recovered = self._entered(path)
        self.earlier = grown(saved, self._recovered)  # all that was known at the start
        self._saved_until = -math.inf
        self._entry, self._save = _Job(ENTRY_PERIOD), _Job(SAVE_PERIOD)
        self._save.has_news = not self._recovered.empty

    def take_up_failure(self, last_drive: Path) -> None:
        """Go on with the last drive's evidence if a part of it still fails, which `envelope.profile` does not know.

        It becomes part of this drive's, so it is handed on until new objects have shown that the failure is over.
        """
        if last_drive == self._path:
            return
        last = grown(self._salvaged(last_drive), self._entered(last_drive))
        named = self._settings.envelope.profile
        if not last.empty and _fails(grown(last, load_profile(named, self._settings)), self._settings):
            self._recovered, self.earlier = grown(last, self._recovered), grown(last, self.earlier)
            self._save.has_news = True
            self._notes.append(f"the last drive ended with a failure, so its evidence still counts: {last_drive}")

    def note_news(self) -> None:
        """Say that samples have come."""
        self._entry.has_news = self._save.has_news = True

    def keep(self, measured: Measured, now: float) -> None:
        """Begin the one write that is due, if any is. Call it often."""
        self._entry.collect()
        if self._save.collect():
            self._recovered, self._saved_until = Profile(), self._save.began
        if self._entry.is_due(now):
            self._entry.begin(partial(self._write_entry, measured), now)
        elif self._save.is_due(now):
            self._save.begin(partial(self._write_profile, measured), now)

    def close(self, measured: Measured, now: float) -> None:
        """Save all. The journal comes first, since a launcher may not wait for a large profile."""
        for job, work in ((self._entry, self._write_entry), (self._save, self._write_profile)):
            job.collect(wait=True)
            if job.has_news:
                job.begin(partial(work, measured), now)
                job.collect(wait=True)
        if not self._save.has_news:
            for journal in copies(self._journal):
                with suppress(OSError):
                    journal.unlink()

    def warnings(self, now: float) -> Iterator[str]:
        """What has been lost, or could be, and what has been taken up."""
        yield from self._notes
        if self._entry.is_running and now - self._entry.began > SLOW:
            yield f"a crash would lose evidence: writing {self._journal} is slow"
        if self._entry.problem:
            yield f"a crash would lose evidence: {self._entry.problem}"
        elif Path(self._entry.said).is_relative_to(IN_MEMORY.resolve()):
            yield f"a power cut would lose evidence: the disk is full or read-only, so it is in {self._entry.said}"
        elif self._save.problem:
            yield f"the evidence stays in its journal: {self._save.problem}"

    def _news(self, measured: Measured) -> Profile:
        return grown(self._recovered, measured(self._saved_until))

    def _write_entry(self, measured: Measured) -> str:
        news = self._news(measured)
        return "" if news.empty else str(write_somewhere(self._journal, partial(write_profile, news)))

    def _write_profile(self, measured: Measured) -> str:
        """The file is read again, since somebody may have added a fleet's drives to it."""
        if not self._is_growing:
            _make_room(self._path)
        if not (news := self._news(measured)).empty:
            with alone_at(self._path):
                before = self._read(self._path)
                after = grown(before, news)
                if _owners(before) - _owners(after):  # the detector is another one now, perhaps only for a trial
                    write_whole(dated(self._path), self._path.read_bytes())
                write_profile(after, self._path)
        return ""

    def _read(self, path: Path) -> Profile:
        with suppress(FileNotFoundError, NotADirectoryError):
            if path.stat().st_size:
                return load_profile(path, self._settings)
        return Profile()

    def _entered(self, path: Path) -> Profile:
        """What is in the journal beside a profile."""
        return self._salvaged((copies(journal := _journal_of(path)) or [journal])[-1])

    def _salvaged(self, path: Path) -> Profile:
        """A file of our own is no reason not to start."""
        try:
            return self._read(path)
        except (InputError, OSError) as error:
            self._notes.append(f"evidence from before this start is lost: {one_line(error)}")
            with suppress(OSError):
                path.replace(path.with_suffix(".damaged"))
            return Profile()


class _Job:
    """A write that is repeated while there is news, and after a failure."""

    def __init__(self, period: float) -> None:
        self.has_news, self.began = False, -math.inf
        self.said = self.problem = ""  # by the last one that has ended
        self._period = period
        self._fork: Fork | None = None

    @property
    def is_running(self) -> bool:
        return self._fork is not None

    def is_due(self, now: float) -> bool:
        period = min(self._period, RETRY_PERIOD) if self.problem else self._period
        return self.has_news and not self._fork and now >= self.began + period

    def begin(self, work: Callable[[], str], now: float) -> None:
        self._fork, self.has_news, self.began = Fork(work), False, now

    def collect(self, wait: bool = False) -> bool:
        """Whether a write has just ended well."""
        if not (self._fork and (outcome := self._fork.outcome(wait))):
            return False
        self._fork, self.has_news = None, self.has_news or not outcome.success
        self.said, self.problem = (outcome.text, "") if outcome.success else ("", outcome.text)
        return outcome.success


def _journal_of(path: Path) -> Path:
    return path.with_name(f"{path.stem}.journal.yaml")


def _fails(profile: Profile, settings: Settings) -> bool:
    known = ((settings.rules_of(name), stored) for name, stored in profile.classes() if name in settings.classes)
    return any(stored.fit([rules[TOP_RULE]]).failures[0] for rules, stored in known)


def _owners(profile: Profile) -> set[tuple[str, str]]:
    return {(identity.camera, identity.detector) for identity in profile.cameras}


def _make_room(present: Path) -> None:
    """Remove the oldest files of earlier drives."""
    files = (each for folder in places(present.parent) for each in folder.glob("drive-*"))
    earlier = [(each.stat(), each) for each in files if not each.name.startswith(present.stem)]
    room = DRIVES_ROOM
    for facts, file in sorted(earlier, key=lambda pair: -pair[0].st_mtime):
        if (room := room - 512 * facts.st_blocks) < 0:
            file.unlink(missing_ok=True)
