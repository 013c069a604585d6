"""A campaign, from its seed to the files of its output folder."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from distributed import Client, as_completed
from tqdm import tqdm

from pcd_ros.envelope.profile import pool, save_profile
from pcd_ros.errors import InputError, one_line
from pcd_ros.recordings.results import staged
from pcd_ros.settings import Settings
from pcd_ros.settings.faults import Fault
from pcd_ros.simulation.random_drives import draw
from pcd_ros.simulation.scenario import Scenario, write_scenario
from pcd_ros.steps import load_quality_stage
from pcd_ros.tools.campaign.figures import SCENARIOS, figures_of, scenario_file, write_trials
from pcd_ros.tools.campaign.page import campaign_page
from pcd_ros.tools.campaign.trial import Trial, run_trial
from pcd_ros.tools.cluster import client_of
from pcd_ros.tools.drive.survey import Weather, street_for, survey
from pcd_ros.tools.replay.folder import REPORT, SUMMARY, write_summary
from pcd_ros.tools.report.page import refuse_to_replace

TABLE, PROFILES = "campaign.csv", "profiles"
SEEDS = 100_000  # that belong to one campaign; its drives take the first, and its profiles the last
SHARING = 10  # drives to one profile. With one for all, a single unlucky profile would decide the campaign.
CLEAR = "clear"
# What each kind of weather is measured in before the drives, over the span in which it is drawn. None is a clear day.
SURVEYS: dict[str, tuple[dict[str, float] | None, ...]] = {
    CLEAR: (None, None),
    "fog": ({"visibility": 150}, {"visibility": 75}, {"visibility": 40}),
    "rain": ({"rate": 30}, {"rate": 100}),
    "darkness": ({"daylight": 0.15}, {"daylight": 0.0}),
}
MOST_DRIVES = SEEDS // 2


def campaign(
    drives: int,
    seed: int,
    length: float,
    settings: Settings,
    out: Path,
    scheduler: str | None,
    workers: int | None,
    in_3d: bool = False,
) -> dict[str, Any]:
    """Drive, write the folder, and return the summary. A drive that fails is named in its `errors`."""
    if drives > MOST_DRIVES:
        raise InputError(f"a campaign has at most {MOST_DRIVES} drives")
    refuse_to_replace(out, (TABLE, SUMMARY, SCENARIOS, PROFILES), "campaign")
    scenarios = [_with_its_profile(draw(seed * SEEDS + number, length, in_3d)) for number in range(drives)]
    if not scheduler:
        load_quality_stage()  # or each worker would compile its kernels
    with (
        staged(out.absolute(), (SCENARIOS, PROFILES), ours=lambda path: path.suffix == ".yaml") as folder,
        client_of(scheduler, workers or len(os.sched_getaffinity(0))) as client,
    ):
        for scenario in scenarios:
            write_scenario(scenario, folder / scenario_file(scenario.seed))
        _make_profiles(client, scenarios, settings, folder / PROFILES)
        trials, errors = _run_trials(client, scenarios, settings, folder)
        if not trials:
            raise InputError(errors[0])
        summary = figures_of(trials) | {"seed": seed, "length": length, "detector_3d": in_3d, "errors": errors}
        write_trials(folder / TABLE, trials)
        (folder / REPORT).write_text(campaign_page(summary, trials), encoding="utf-8")
        write_summary(folder, summary | {"settings": settings.model_dump(mode="json", exclude_defaults=True)})
    return summary


def _profile_of(scenario: Scenario) -> tuple[str, int]:
    """Its kind of weather, and the number of its group of drives."""
    return next((each.kind for each in scenario.weather.values()), CLEAR), scenario.seed % SEEDS // SHARING


def _profile_name(kind: str, group: int) -> str:
    return f"{kind}-{group}.yaml"


def _with_its_profile(scenario: Scenario) -> Scenario:
    return scenario.model_copy(update={"profile": f"../{PROFILES}/{_profile_name(*_profile_of(scenario))}"})


def _make_profiles(client: Client, scenarios: Sequence[Scenario], settings: Settings, folder: Path) -> None:
    """Those that the scenarios name. No profile depends on which others are made."""
    seeds = {each: _survey_seeds(scenarios[0], *each) for each in map(_profile_of, scenarios)}
    streets = {seed: street_for(scenarios[0], weather, seed) for own in seeds.values() for seed, weather in own.items()}
    futures = {seed: client.submit(survey, street, settings, pure=False) for seed, street in streets.items()}
    measured = {seed: future.result() for seed, future in tqdm(futures.items(), "Making profiles", unit="drive")}
    for profile, own in seeds.items():
        save_profile(pool(measured[seed] for seed in own), folder / _profile_name(*profile))


def _survey_seeds(scenario: Scenario, kind: str, group: int) -> dict[int, Weather]:
    """The drives behind one profile: the group's own on a clear day, and those in its weather, which all share."""
    last = (scenario.seed // SEEDS + 1) * SEEDS - 1
    surveys: dict[int, Weather] = {}
    for number, (of, strength) in enumerate((of, each) for of, levels in SURVEYS.items() for each in levels):
        if strength is None:
            surveys[last - number - group * SHARING] = {}
        elif of == kind:
            surveys[last - number] = {kind: Fault.model_validate({"kind": kind} | strength)}
    return surveys


def _run_trials(
    client: Client, scenarios: Sequence[Scenario], settings: Settings, folder: Path
) -> tuple[list[Trial], list[str]]:
    files = {each.seed: folder / scenario_file(each.seed) for each in scenarios}
    seeds = {client.submit(run_trial, path, settings, pure=False): seed for seed, path in files.items()}
    trials, errors = [], []
    for future in tqdm(as_completed(seeds, loop=client.loop), "Driving", len(seeds), unit="drive"):
        try:
            trials.append(future.result())
        except Exception as error:  # a fault of ours in one drive must not lose the others
            errors.append(f"{scenario_file(seeds[future])}: {type(error).__name__}: {one_line(error)}")
    return sorted(trials, key=lambda each: each.seed), sorted(errors)
