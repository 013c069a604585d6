"""What is amiss with a topic although its messages can be read."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """A fault makes the topic's data wrong. A warning tells what is being mended, or may be wrong."""

    subject: str  # which stays the same while the figures in the text change
    text: str
    remedy: str = ""
    is_fault: bool = False


def by_topic(notes: Iterable[tuple[str, Note]], is_fault: bool = False) -> dict[str, str]:
    """The warnings, or the faults, of each topic in one line."""
    texts: dict[str, list[str]] = {}
    for topic, note in notes:
        if note.is_fault == is_fault:
            texts.setdefault(topic, []).append(note.text)
    return {topic: "; ".join(each) for topic, each in texts.items()}


class Notes:
    """One topic's notes, at most one on each subject."""

    def __init__(self) -> None:
        self._by_subject: dict[str, Note] = {}

    def all(self) -> list[Note]:
        """Those that stand."""
        return list(self._by_subject.values())

    def warn(self, subject: str, text: str, remedy: str) -> None:
        """Note a warning, which stands until it is cleared."""
        self._by_subject[subject] = Note(subject, text, remedy)

    def warn_if(self, odd: bool, subject: str, text: str, remedy: str) -> None:
        """Note a warning, or clear it. One that stands keeps its words, so that a log tells it once."""
        if not odd:
            self.clear(subject)
        elif subject not in self._by_subject:
            self.warn(subject, text, remedy)

    def fault_if(self, wrong: bool, subject: str, text: str, remedy: str) -> None:
        """Note a fault, or clear it."""
        if wrong:
            self._by_subject[subject] = Note(subject, text, remedy, is_fault=True)
        else:
            self.clear(subject)

    def clear(self, subject: str) -> None:
        """Withdraw the note on `subject`, if there is one."""
        self._by_subject.pop(subject, None)
