"""The mechanisms of `world` and `scoring`, each off in turn, paired by drive.

python -m benchmarks.accuracy.ablation.reference FOLDER [--held-out] [MECHANISM ...]

The folder keeps the drives and the compiled kernels. A cell is the change in points of per cent, with its standard
error over the drives; bold is more than two of those.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.accuracy.ablation import switches
from benchmarks.accuracy.ablation.mechanisms import MECHANISMS, groups_of


def figure(counts, part, whole):
    return 100 * sum(each[part] for each in counts) / max(sum(each[whole] for each in counts), 1)


def change(on, off, part, whole):
    """The pooled change, and its standard error by the jackknife over drives."""
    without_one = [
        figure(off[:at] + off[at + 1 :], part, whole) - figure(on[:at] + on[at + 1 :], part, whole)
        for at in range(len(on))
    ]
    difference, error = figure(off, part, whole) - figure(on, part, whole), np.std(without_one) * np.sqrt(len(on) - 1)
    text = f"{difference:+.1f} ± {error:.1f}" if max(abs(difference), error) >= 0.05 else "0"
    return f"**{text}**" if text != "0" and abs(difference) > 2 * error else text


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("mechanisms", nargs="*")
    arguments = parser.parse_intermixed_args()
    switches.install(MECHANISMS, arguments.folder / "source")
    from benchmarks.accuracy.ablation.counts import FIGURES, counts_of, truth_of
    from benchmarks.accuracy.ablation.drives import drives

    groups = {
        group: [(each, *truth_of(each)) for each in recordings]
        for group, recordings in drives(arguments.folder, arguments.held_out).items()
    }
    print(f"| Off | Drives | {' | '.join(FIGURES)} |\n" + "|---" * (len(FIGURES) + 2) + "|")
    on = {group: [counts_of(*each) for each in prepared] for group, prepared in groups.items()}
    for group, counts in on.items():
        print(f"| nothing | {group} | {' | '.join(f'{figure(counts, *each):.1f}' for each in FIGURES.values())} |")
    for name in arguments.mechanisms or MECHANISMS:
        switches.chosen[0] = list(MECHANISMS).index(name)
        for group in groups_of(name):
            off = [counts_of(*each) for each in groups[group]]
            cells = (change(on[group], off, *each) for each in FIGURES.values())
            print(f"| {name} | {group} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
