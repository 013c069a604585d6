import os
import pty
import select
import signal
import subprocess
import sys

from support.ros import Domain, wait_for


def test_a_running_node_is_shown_on_a_terminal_and_in_a_pipe(tmp_path):
    with Domain(tmp_path) as domain:
        domain.node_process("envelope_node", "-r", "__ns:=/pcd")
        once = domain.pcd("watch", "--once", "--wait", 60)
        terminal, other_end = pty.openpty()
        command = [sys.executable, "-m", "pcd_ros", "watch"]
        live = subprocess.Popen(command, env=domain.environment | {"TERM": "xterm"}, stdout=other_end)
        drawn = bytearray()

        def has_drawn(text):
            while select.select([terminal], [], [], 0)[0]:
                drawn.extend(os.read(terminal, 65536))
            return text in drawn

        try:
            wait_for(lambda: has_drawn(b"assured range 0.0 m"), "the envelope")
        finally:
            live.send_signal(signal.SIGINT)
        wait_for(lambda: has_drawn(b"\x1b[?25h\x1b[?1049l"), "the cursor and the shell's screen to come back")
        # Python ends by the signal if that came inside an exec(), even though it was caught.
        assert live.wait(30) in (0, -signal.SIGINT)
        assert once.wait(60) == 0
        os.close(terminal)
        os.close(other_end)
        assert "vehicle" in once.log.read_text()
        assert "\x1b" not in once.log.read_text()
