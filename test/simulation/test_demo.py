import json
import tempfile

from pcd_ros.cli.demo import PROFILE
from pcd_ros.cli.main import main
from pcd_ros.simulation import scenario_files as scenarios

EARLIER = """
duration: 6.5
camera: {rate: 1.5, width: 640, height: 360}
lidar: {rate: 5, step: 0.4, field_of_view: 60}
radar: {rate: 0}
poles: false
actors: [{kind: suv, x: 27, y: -9, speed: 12}, {kind: suv, x: 27, y: -4.5, speed: 12}, {kind: suv, x: 27, speed: 12},
  {kind: suv, x: 27, y: 4.5, speed: 12}, {kind: suv, x: 27, y: 9, speed: 12}]
weather: {rain: {kind: rain, start: 3.2, rate: 0.1}}
"""
TODAY = "{extends: demo_profile, length: 10, duration: 1.5}"


def test_the_demo_makes_a_profile_and_drives_with_the_limit_and_without(tmp_path, monkeypatch, capsys):
    for name, text in {"demo_profile": EARLIER, "demo": TODAY}.items():
        (tmp_path / f"{name}.yaml").write_text(text)
    monkeypatch.setattr(scenarios, "BUILT_IN", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["demo"]) == 0
    printed, out = capsys.readouterr().out, tmp_path / "out" / "demo"
    assert "With the limit" in printed and "Limit ignored" in printed
    summary = json.loads((out / "summary.json").read_text())
    assert summary["provenance"]["settings"]["envelope"]["profile"] == f"out/demo/{PROFILE}"
    assert summary["drive"]["unlimited"]["arrived"]
    page = (out / "report.html").read_text()
    assert f"{tempfile.gettempdir()}/" not in page and ".pcd-unfinished" not in page
