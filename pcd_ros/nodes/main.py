"""The executable of every node: `detector_node --ros-args ...`, or `python -m pcd_ros.nodes.main detector_node`."""

import os
import sys
from importlib import import_module
from pathlib import Path

from pcd_ros.environment import tuned
from pcd_ros.errors import BAD_INPUT, InputError, one_line
from pcd_ros.nodes.hang_timer import HangTimer
from pcd_ros.nodes.signals import interrupt_on_signals


def main() -> int:
    """Run the node that the executable is named after, until a stop signal."""
    name = Path(sys.argv[0]).name
    interrupt_on_signals()  # before the imports, which take a second
    os.environ.update(tuned(os.environ))
    try:
        hang_timer = HangTimer()
        from pcd_ros.nodes.session import ros_session

        kind = getattr(import_module(f"pcd_ros.nodes.{name}"), name.title().replace("_", ""))
        with ros_session(sys.argv):
            kind(name).run(hang_timer)
    except (InputError, OSError) as error:
        print(f"{name}: {one_line(error)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        pass
    return 0


if __name__ == "__main__":
    del sys.argv[0]
    sys.exit(main())
