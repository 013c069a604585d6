"""A profile for a scenario's vehicle, from drives along another street."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from pcd_ros.envelope.profile import Profile, pool, require_replaceable, save_profile
from pcd_ros.files import scratch_folder
from pcd_ros.settings import Settings
from pcd_ros.settings.faults import Fault
from pcd_ros.simulation.scenario import Scenario, load_scenario
from pcd_ros.timing import Timings
from pcd_ros.tools.drive.loop import drive_through
from pcd_ros.tools.drive.onboard import Chain, detectors_for, with_profile

STREET = "survey"  # the built-in scenario
OF_THE_VEHICLE = {"vehicle", "camera", "cameras", "lidar", "lidars", "radar", "street_lights"}
OTHER_SEEDS = 1_000_003  # added to a scenario's own

Weather = dict[str, Fault]


def make_profile(scenario: Scenario, settings: Settings, path: Path, progress: bool = False) -> None:
    """Save what the scenario's detector does, while it is healthy, in each of the scenario's weathers."""
    require_replaceable(path)
    streets = [
        street_for(scenario, weather, scenario.seed + OTHER_SEEDS + number)
        for number, weather in enumerate(weathers_of(scenario))
    ]
    titles = [f"Profile, {' and '.join(street.weather) or 'clear'}" if progress else "" for street in streets]
    save_profile(pool(survey(street, settings, title) for street, title in zip(streets, titles, strict=True)), path)


def weathers_of(scenario: Scenario) -> list[Weather]:
    """Each combination of weather that the scenario passes through, lasting and at its full strength."""
    changes = scenario.weather
    times = sorted({0.0, *(each.start for each in changes.values()), *(each.end for each in changes.values())})
    combinations = [tuple(name for name, each in changes.items() if each.active(time)) for time in times]
    if any(each.ramp and not each.start for each in changes.values()):
        combinations.insert(0, tuple(name for name, each in changes.items() if each.strength(0.0)))
    return [_lasting(changes, names) for names in dict.fromkeys(combinations)]


def street_for(scenario: Scenario, weather: Weather, seed: int) -> Scenario:
    """A busy street, driven with the scenario's sensors and with its detector less that detector's failures."""
    own = {name: getattr(scenario, name) for name in OF_THE_VEHICLE}
    for name, spec in {"detector": scenario.detector, "detector_3d": scenario.detector_3d}.items():
        own[name] = spec and spec.model_copy(update={"failures": {}})
    return load_scenario(STREET, seed).model_copy(update=own | {"weather": weather})


def survey(street: Scenario, settings: Settings, doing: str = "") -> Profile:
    """The evidence of one drive, for which the limit is ignored."""
    settings = street.settings(with_profile(settings, "").model_copy(update={"faults": {}, "expectations": {}}))
    with scratch_folder() as cache, detectors_for(street, settings, cache, Timings()) as detectors:
        chain = Chain(street, settings, detectors)
        drive_through(street, settings, chain, obeys=False, doing=doing)
        chain.finish()
    return chain.pipeline.envelope.stage.profile()


def _lasting(changes: Weather, names: Iterable[str]) -> Weather:
    return {name: changes[name].model_copy(update={"start": 0.0, "end": 0.0, "ramp": 0.0}) for name in names}
