"""The closed loop with the scripted detector: one drive, and a campaign."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Timing, median_ms, pcd_ms
from pcd_ros.settings import Settings
from pcd_ros.simulation.scenario import load_scenario
from pcd_ros.tools.drive.run import drive_unlimited
from pcd_ros.tools.drive.survey import survey

DRIVES = 10  # of 1 km each


def measure() -> Iterator[Timing]:
    minute = load_scenario("traffic").scripted().model_copy(update={"duration": 60.0})
    settings, size = minute.settings(Settings()), "a minute of traffic"
    yield Timing("Closed loop, all sensors and stages", "Python", size, median_ms(lambda: survey(minute, settings), 3))
    yield Timing(
        "Closed loop, the detector alone", "Python", size, median_ms(lambda: drive_unlimited(minute, settings), 3)
    )
    with tempfile.TemporaryDirectory() as folder:
        drive = pcd_ms("drive", "ncap_ccrs", "--scripted", "--make-profile", "--out", Path(folder, "drive"))
        yield Timing("pcd drive", "CLI", "ncap_ccrs, with its profile", drive)
        campaign = pcd_ms("campaign", "--drives", DRIVES, "--out", Path(folder, "campaign"))
        yield Timing("pcd campaign", "CLI", f"{DRIVES} km, with their profiles", campaign)
