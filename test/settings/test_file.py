import pytest

from pcd_ros.errors import InputError
from pcd_ros.resources import share
from pcd_ros.settings import Settings
from pcd_ros.settings.file import declared, load_settings, parameters_of, write_parameters

PLAIN = "envelope:\n  deceleration: 5\ninputs:\n  lidar: [/a]\nrules:\n  nominal: {quality: 0.4}\n"
EXPECTED = Settings(envelope={"deceleration": 5.0}, inputs={"lidar": ["/a"]}, rules={"nominal": {"quality": 0.4}})


def indented(text, by):
    return "".join(" " * by + line for line in text.splitlines(keepends=True))


def loaded(tmp_path, content):
    (tmp_path / "s.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(tmp_path / "s.yaml")


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "/**:\n  ros__parameters:\n    use_sim_time: true\n" + indented(PLAIN, 4),
        "pcd:\n  envelope_node:\n    ros__parameters:\n" + indented(PLAIN, 6),
        "envelope.deceleration: 5e0\ninputs.lidar: /a\nrules.nominal.quality: .4\nplanner:\n",
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
    ],
)
def test_every_form_gives_the_same_settings(tmp_path, content):
    assert loaded(tmp_path, content) == EXPECTED
    assert EXPECTED.rules["nominal"].probability == 0.5
    assert list(EXPECTED.rules) == ["warning", "nominal", "braking"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("envelope: {decelaration: 5}", "the nearest is envelope.deceleration"),
        ("envelop: {deceleration: 5}", "the nearest is envelope.deceleration"),
        ("deceleration: 5", "the nearest is envelope.deceleration"),
        ("rules: {mine: {quality: 0.5, probabilty: 0.5}}", "the nearest is rules.mine.probability"),
        ("rules: {mine: {quality: 0.5}}", "rules.mine.probability"),
        ("envelope: {deceleration: .nan}", "envelope.deceleration is nan"),
        ("envelope: {deceleration: true}", "envelope.deceleration is True"),
        ("envelope:\n  deceleration: 5,5", "envelope.deceleration is '5,5'"),
        ("envelope:\n  deceleration:", "envelope.deceleration has no value"),
        ("required_classes: [bicycle]", "bicycle"),
        ("planner: {nav2: true}", "planner.top_speed"),
        ("base_frame: a\nbase_frame: b", "duplicate key"),
        ("a: {ros__parameters: {base_frame: a}}\nb: {ros__parameters: {base_frame: b}}", "sets base_frame twice"),
        ("envelope:\n\tdeceleration: 5", "not valid YAML"),
        ("- a", "name: value"),
    ],
)
def test_a_mistake_is_named_in_one_line(tmp_path, content, cause):
    with pytest.raises(InputError) as refusal:
        loaded(tmp_path, content)
    assert cause in str(refusal.value)
    assert "s.yaml" in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_the_nodes_get_the_settings_that_the_command_read(tmp_path):
    write_parameters(tmp_path / "p.yaml", parameters_of(EXPECTED))
    assert load_settings(tmp_path / "p.yaml") == EXPECTED


def test_the_shipped_file_holds_the_defaults():
    assert load_settings(share() / "config" / "vehicle.yaml") == Settings(required_classes=["vehicle", "pedestrian"])


def test_inputs_take_one_topic_or_a_list_and_numbers_in_quotes(tmp_path):
    inputs = loaded(tmp_path, "inputs: {image: /a, detections: [/b], camera_info: '', image_bits: '12'}").inputs
    assert (inputs.image, inputs.detections, inputs.camera_info, inputs.image_bits) == (("/a",), ("/b",), (), 12)


def test_every_setting_is_described():
    assert [name for name, field in declared(Settings) if not field.description] == []
