"""Both estimators against a known truth and on real detectors' tables: python -m benchmarks.accuracy.metric"""

import itertools

import numpy as np

from benchmarks.known_traffic import real_tables, steady, traffic
from benchmarks.traffic import true_pcd
from pcd_ros.metric import ESTIMATORS, GRID, evaluate
from pcd_ros.samples import Samples

KINDS = [(80, 15, 0.7), (50, 10, 0.7), (100, 20, 0.7), (80, 8, 0.7), (80, 15, 1.5), (80, 15, 0.35)]
RUNS = 60
FOLDS = 5
SEEDS = itertools.count(200_000)


def surface(reach: float, width: float) -> np.ndarray:
    return np.array([[true_pcd(reach, quality, probability, width) for probability in GRID] for quality in GRID])


def known_truth(seconds: int, reach: float, width: float, arrivals: float) -> None:
    truth, rows = surface(reach, width), []
    for _ in range(RUNS):
        samples = traffic(next(SEEDS), seconds, steady(reach), width, arrivals)
        ours, theirs = (evaluate(samples.distance, samples.quality, samples.track, name) for name in ESTIMATORS)
        low, high = ours.apcd_interval
        errors = [np.abs(result.surface - truth).mean() for result in (ours, theirs)]
        too_long = [
            ours.assured_range(0.5, probability) > truth[4, column] for probability, column in ((0.5, 4), (0.8, 7))
        ]
        rows.append([*errors, low <= truth.mean() <= high, np.mean(too_long)])
    calibrated, published, covered, above = np.mean(rows, axis=0)
    print(
        f"{seconds} s, reach {reach}, width {width}, arrivals {arrivals}: mean error {calibrated:.2f} m, published "
        f"{published:.2f} m; interval covers aPCD {covered:.0%}; assured range above the PCD {above:.1%}"
    )


def single_target() -> None:
    """One approach from 200 m in 300 frames, with all of the traffic's spread in its correlated frames."""
    errors = []
    for _ in range(RUNS):
        noise = np.random.default_rng(next(SEEDS)).standard_normal(300)
        for frame in range(1, 300):
            noise[frame] = 0.8 * noise[frame - 1] + 0.6 * noise[frame]
        distance = np.linspace(200, 4, 300)
        score = (80 - distance) / 15 + 0.99 * noise
        quality = np.where(score < -0.8, 0, 0.95 / (1 + np.exp(-score)))
        errors.append(
            [np.abs(evaluate(distance, quality, None, name).surface - surface(80, 15)).mean() for name in ESTIMATORS]
        )
    print("single target: mean error {:.2f} m, published {:.2f} m".format(*np.mean(errors, axis=0)))


def level_curve(probability: float) -> None:
    """The bound's worst case: at every distance, objects pass 5 points less often than the rule asks."""
    rng, assured = np.random.default_rng(next(SEEDS)), []
    for objects in (16, 60, 250) * 300:
        distance = (rng.uniform(5, 100, (objects, 1)) + np.linspace(0, 40, 10)).ravel()
        track = np.repeat(np.arange(objects), 10)
        quality = (rng.random(objects) < probability - 0.05)[track]
        assured.append(evaluate(distance, quality, track).assured_range(0.5, probability))
    print(f"level curve just under {probability}: assured range above 0 in {np.mean(np.array(assured) > 0):.1%}")


def brier(samples: Samples, estimator: str) -> float:
    """Over the nine qualities, each track predicted from the others' folds."""
    total = 0.0
    for fold in range(FOLDS):
        known, held = samples[samples.track % FOLDS != fold], samples[samples.track % FOLDS == fold]
        result = evaluate(known.distance, known.quality, known.track, estimator)
        total += sum(np.sum((result.probability(held.distance, q) - (held.quality > q)) ** 2) for q in GRID)
    return total / len(GRID) / len(samples)


if __name__ == "__main__":
    for duration, kind in itertools.product((600, 60), KINDS):
        known_truth(duration, *kind)
    single_target()
    level_curve(0.5)
    level_curve(0.8)
    for table, real in real_tables():
        for each in ESTIMATORS:
            change_points = evaluate(real.distance, real.quality, real.track, each).change_points
            print(f"{table}, {each}: Brier score {brier(real, each):.4f}, {len(change_points)} change points")
