"""What the pipeline made of each topic: its rate, what was unusable, and the faults and warnings of the stages."""

from collections.abc import Iterator, Sequence

from pcd_ros.sensors.timing import LARGE_MESSAGES
from pcd_ros.sensors.types import Role
from pcd_ros.tools.doctor.findings import Finding, Level
from pcd_ros.tools.doctor.survey import RANGE_ROLES, Survey

_AT_THE_ENDS = 4  # messages that are skipped merely because the topics start and stop one after another
_OPTIONAL = (Role.TF, Role.TF_STATIC, Role.MOTION)


def check_rates(survey: Survey) -> Iterator[Finding]:
    """Whether each input arrives, and how often."""
    for stream in survey.streams.values():
        name, count = f"{stream.role.value} {stream.topic}", len(stream.received)
        if not count:
            level = Level.WARNING if stream.role in _OPTIONAL else Level.FAULT
            yield Finding(level, "topics", f"{name}: nothing arrived", _why_silent(stream.role))
            continue
        span = stream.received[-1] - stream.received[0]
        pace = f"{(count - 1) / span:.1f} Hz" if span and stream.role is not Role.TF_STATIC else f"{count} received"
        yield Finding(Level.OK, "topics", f"{name}: {pace}, {_bytes(stream.size)}")


def check_messages(survey: Survey) -> Iterator[Finding]:
    """What the intake noted, and what was skipped."""
    told = {f"{topic}: {note.text}": note for topic, note in survey.notes}
    for text, note in told.items():
        yield Finding(Level.FAULT if note.is_fault else Level.WARNING, "messages", text, note.remedy)
    for cause, count in survey.pipeline.intake.skipped.items():
        stream = survey.streams.get(cause.partition(": ")[0])
        level = Level.FAULT if stream and not stream.recent else Level.WARNING
        if cause not in told:
            remedy = "change what the driver publishes; docs/inputs.md lists the forms that are read."
            yield Finding(level, "messages", f"{cause} (messages skipped: {count})", remedy)


def check_stages(survey: Survey, told: Sequence[Finding]) -> Iterator[Finding]:
    """What the quality stage found, unless it has been `told` already. Its words include the remedy."""
    for topic, problem in survey.problems():
        if not all(any(part in finding.text for finding in told) for part in problem.split("; ")):
            yield Finding(Level.FAULT, "scoring", f"{topic}: {problem}" if topic else problem)
    for topic, text in survey.mended.items():
        yield Finding(Level.WARNING, "scoring", f"{topic}: {text}")
    for cause, count in survey.pipeline.quality.skipped.items():
        if count > _AT_THE_ENDS and not any(cause in finding.text for finding in told):
            yield Finding(Level.WARNING, "scoring", f"{cause} (messages skipped: {count})")


def _why_silent(role: Role) -> str:
    if role is Role.CAMERA_INFO:
        return "publish it with every image, or once with transient-local durability."
    if role is Role.IMAGE or role in RANGE_ROLES:
        return f"see that the sensor is sending. If it is, {LARGE_MESSAGES}"
    return "see that its publisher is sending."


def _bytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"
