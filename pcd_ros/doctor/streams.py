"""Checks on each topic by itself: its rate, what was lost or unusable, its clock and its labels."""

from collections.abc import Iterator

import numpy as np

from pcd_ros.doctor.findings import Finding, Level
from pcd_ros.doctor.survey import OWN_CLOCK_ROLES, RANGE_ROLES, Stream, Survey
from pcd_ros.sensors.clocks import LATENCY_SPREAD
from pcd_ros.sensors.types import Role

LARGE_MESSAGES = (
    "give the sensor's driver and the recorder a DDS profile with room for large messages, such as"
    " config/fastdds.xml; between hosts also raise net.core.rmem_max."
)
_SLOWEST = 4.5  # Hz; spinning LiDARs go down to 5, and below that a car moves its own length between messages
_LOST_SHARE = 0.05  # a dropped frame now and then is ordinary
_FEWEST_LOST = 3  # topics start and end a message apart, which is no loss
_ANY_RATE = (Role.CAMERA_INFO, Role.TF, Role.TF_STATIC, Role.DETECTIONS)


def check_rates(survey: Survey) -> Iterator[Finding]:
    """Whether each input arrives, often enough and whole."""
    for stream in survey.streams.values():
        name, count = f"{stream.role.value} {stream.topic}", len(stream.received)
        if not count:
            level = Level.WARNING if stream.role in (Role.TF, Role.TF_STATIC, Role.MOTION) else Level.FAULT
            yield Finding(level, "topics", f"{name}: nothing arrived", _why_silent(stream.role))
            continue
        span = stream.received[-1] - stream.received[0]
        rate = (count - 1) / span if span else 0.0
        pace = f"{rate:.1f} Hz" if span and stream.role is not Role.TF_STATIC else f"{count} received"
        text = f"{name}: {pace}, {_bytes(stream.size)}"
        if rate < _SLOWEST and stream.role not in _ANY_RATE:
            yield Finding(Level.WARNING, "topics", f"{text}: too slow to track objects", "publish it at 10 Hz or more.")
        else:
            yield Finding(Level.OK, "topics", text)
        if stream.role in (Role.IMAGE, Role.LIDAR):
            lost = _lost(stream, survey)
            if lost >= max(_FEWEST_LOST, _LOST_SHARE * (lost + count)):
                text = f"{stream.topic}: about {lost} of {lost + count} messages were lost"
                yield Finding(Level.WARNING, "losses", text, LARGE_MESSAGES)


def check_content(survey: Survey) -> Iterator[Finding]:
    """What could not be decoded, and labels that count as no class."""
    for cause, count in survey.intake.skipped.items():
        topic, text = cause.partition(": ")[0], f"{cause} ({count} times)"
        stream = survey.streams.get(topic)
        never_usable = stream and not stream.recent and stream.role not in (Role.TF, Role.TF_STATIC)
        remedy = "change what the driver publishes; docs/inputs.md lists the forms that are read."
        yield Finding(Level.FAULT if never_usable else Level.WARNING, "messages", text, remedy)


def check_clocks(survey: Survey) -> Iterator[Finding]:
    """Each sensor's stamps against the camera's."""
    for stream in survey.of(Role.IMAGE, Role.DETECTIONS, Role.REFERENCES, *OWN_CLOCK_ROLES):
        if stream.unstamped:
            copied = stream.role in (Role.DETECTIONS, Role.REFERENCES)
            remedy = "copy the image's header into it." if copied else "have the driver stamp the time of measurement."
            text = f"{stream.topic}: stamps are zero, so the time of receipt is used"
            yield Finding(Level.WARNING, "clocks", text, remedy)
    for cause, count in survey.clocks.skipped.items():
        remedy = "see that the topic has one publisher, and that its clock does not step."
        yield Finding(Level.WARNING, "clocks", f"{cause} ({count} times), which is dropped", remedy)
    if survey.clocks.jumps:
        text = f"the camera's clock jumped {survey.clocks.jumps} times, and each jump starts the tracking afresh"
        yield Finding(Level.WARNING, "clocks", text, "let the clock settle before the drivers start.")
    for camera in survey.of(Role.IMAGE):
        for stream in survey.of(*OWN_CLOCK_ROLES):
            if camera.lags and stream.lags:
                behind = float(np.median(stream.lags) - np.median(camera.lags))
                yield _clock_finding(stream.topic, behind, survey.clocks.offset(stream.topic))


def _clock_finding(topic: str, behind: float, offset: float) -> Finding:
    remedy = "synchronise the sensor and the computer with PTP or GNSS."
    side = "behind" if (offset or behind) >= 0 else "ahead of"
    if offset:
        text = f"{topic} has its own clock, {abs(offset):.3f} s {side} the camera's; it is aligned by time of receipt"
        return Finding(Level.WARNING, "clocks", text, remedy)
    if abs(behind) > LATENCY_SPREAD:
        text = f"{topic} arrives with stamps {abs(behind):.3f} s {side} the camera's, which is taken for latency"
        return Finding(Level.WARNING, "clocks", text, f"if it is not, {remedy}")
    return Finding(Level.OK, "clocks", f"{topic} is on the camera's clock, within {1e3 * abs(behind):.0f} ms")


def _lost(stream: Stream, survey: Survey) -> int:
    """By the gaps in its stamps; for images also by their CameraInfo, which is small and gets through."""
    lost, steps = 0, np.diff(stream.stamps)
    if len(steps := steps[steps > 0]) and not stream.unstamped and not survey.clocks.jumps:
        period = np.median(steps[steps < 1.5 * np.quantile(steps, 0.25)])
        lost = int(np.maximum(np.round(steps / period) - 1, 0).sum())
    for info in survey.of(Role.CAMERA_INFO) if stream.role is Role.IMAGE else ():
        if len(set(info.stamps) & set(stream.stamps)) > len(stream.stamps) / 2:  # it is sent with each image
            lost = max(lost, len(set(info.stamps) - set(stream.stamps)))
    return lost


def _why_silent(role: Role) -> str:
    if role is Role.CAMERA_INFO:
        return "publish it with every image, or once with transient-local durability."
    if role is Role.IMAGE or role in RANGE_ROLES:
        return f"see that the sensor is sending. If it is, {LARGE_MESSAGES}"
    return "see that its publisher is sending."


def _bytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"
