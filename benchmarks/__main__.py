"""The speed table: `python -m benchmarks [AREA ...]`. Run it on an idle machine."""

import os
import pkgutil
import sys
from importlib import import_module

from benchmarks import speed
from pcd_ros.environment import tuned

os.environ.update(tuned(os.environ), ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def main() -> None:
    print("| Feature | Interface | Input | ms | Peer | Its ms | Ratio |\n|---|---|---|--:|---|--:|--:|")
    for area in sys.argv[1:] or [module.name for module in pkgutil.iter_modules(speed.__path__)]:
        for row in import_module(f"benchmarks.speed.{area}").measure():
            peer = [row.peer, figure(row.peer_ms), figure(row.peer_ms / row.ms)] if row.peer_ms else [""] * 3
            print("|", " | ".join([row.feature, row.interface, row.size, figure(row.ms), *peer]), "|", flush=True)


if __name__ == "__main__":
    main()
