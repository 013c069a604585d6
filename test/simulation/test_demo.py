from pcd_ros.cli.demo import PROFILE, planner_table
from pcd_ros.cli.main import main
from pcd_ros.simulation import scenario_files as scenarios

BRIEF = """
duration: 6.5
camera: {rate: 1.5, width: 640, height: 360}
lidar: {rate: 5, step: 0.4, field_of_view: 60}
radar: {rate: 0}
poles: false
actors: [{kind: suv, x: 27, y: -9, speed: 12}, {kind: suv, x: 27, y: -4.5, speed: 12}, {kind: suv, x: 27, speed: 12},
  {kind: suv, x: 27, y: 4.5, speed: 12}, {kind: suv, x: 27, y: 9, speed: 12}]
weather: {rain: {kind: rain, start: 3.2, rate: 0.1}}
"""


def test_the_demo_makes_a_profile_and_drives_with_it(tmp_path, monkeypatch, capsys):
    for name in ("demo", "demo_profile"):
        (tmp_path / f"{name}.yaml").write_text(BRIEF)
    monkeypatch.setattr(scenarios, "BUILT_IN", tmp_path)
    assert main(["demo", "--out", str(tmp_path / "out")]) == 0
    assert "The planner gets" in capsys.readouterr().out
    assert (tmp_path / "out" / PROFILE).is_file()
    assert PROFILE in (tmp_path / "out" / "summary.json").read_text()


def test_the_table_has_what_the_planner_got_in_each_span(tmp_path):
    rows = "".join(f"{100 + time},{metres},{metres / 2}\n" for time, metres in enumerate((0, 40, 30, 42, 20)))
    (tmp_path / "planner.csv").write_text(f"time,assured_range,max_speed\n{rows}")
    _, clear, rain = planner_table(tmp_path / "planner.csv", 100, {"clear": (1, 4), "rain": (4, 5)}).splitlines()
    assert clear.split() == ["clear", "40.0", "m", "30.0", "m", "20.0", "m/s"]
    assert rain.split() == ["rain", "20.0", "m", "20.0", "m", "10.0", "m/s"]
