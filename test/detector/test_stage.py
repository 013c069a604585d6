import sys

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.detector import detr_model, plain_frame, stage_of

from pcd_ros import boxes
from pcd_ros.detector.pixels import Fit, Preprocessing, free_size
from pcd_ros.detector.signature import corners
from pcd_ros.detector.stage import DetectorStage
from pcd_ros.errors import InputError
from pcd_ros.settings import Settings
from pcd_ros.settings.file import load_settings

PERSON, BICYCLE, CAR, MOTORCYCLE, TRUCK, DOG = 1, 2, 3, 4, 8, 18
BOX = (0.5, 0.5, 0.2, 0.2)


@pytest.fixture
def model(tmp_path):
    return detr_model(tmp_path / "model.onnx", [({CAR: 0.9}, BOX)])


def test_a_van_that_is_both_car_and_truck_is_one_vehicle(tmp_path):
    queries = [({CAR: 0.5, TRUCK: 0.4}, BOX), ({TRUCK: 0.6}, (0.51, 0.5, 0.2, 0.2)), ({PERSON: 0.3}, BOX)]
    found = stage_of(detr_model(tmp_path / "m.onnx", queries)).detect(plain_frame())
    assert found.class_name.tolist() == ["vehicle", "pedestrian"]
    assert found.confidence == pytest.approx([0.9, 0.3])
    assert (found.stamp, found.frame_id) == (12.5, "camera")


def test_weak_foreign_and_broken_answers_leave_an_empty_result(tmp_path):
    queries = [({CAR: 0.04}, BOX), ({DOG: 0.9}, BOX), ({CAR: 0.9}, (np.nan,) * 4), ({CAR: 0.9}, (2, 2, 0.1, 0.1))]
    found = stage_of(detr_model(tmp_path / "m.onnx", queries)).detect(plain_frame(), masks=True)
    assert (found.box.shape, found.confidence.shape, found.class_name.shape) == ((0, 4), (0,), (0,))
    assert found.mask is None


def test_the_resolution_may_change_between_frames(tmp_path):
    stage = stage_of(detr_model(tmp_path / "m.onnx", [({CAR: 0.9}, (0.5, 0.5, 1.2, 0.5))], shape=(1, 3, "h", "w")))
    for width, height in ((1920, 1080), (1242, 376), (480, 640), (2, 2)):
        box = stage.detect(plain_frame(width, height)).box
        assert box == pytest.approx(np.array([[0, height / 4, width, height * 3 / 4]]))
    assert stage.timing_ms.keys() == {"preprocess", "inference", "postprocess"}


def test_identity_follows_what_changes_the_detections_and_nothing_else(tmp_path):
    any_size = detr_model(tmp_path / "a.onnx", [({CAR: 0.9}, BOX)], shape=(1, 3, "h", "w"))
    other = detr_model(tmp_path / "b.onnx", [({CAR: 0.8}, BOX)], shape=(1, 3, "h", "w"))
    identity = stage_of(any_size).identity
    changed = [stage_of(other), stage_of(any_size, megapixels=0.5), stage_of(any_size, min_confidence=0.3)]
    assert identity not in [stage.identity for stage in changed]
    assert stage_of(any_size.rename(tmp_path / "moved.onnx"), threads=2).identity == identity


def test_weights_beside_the_model_are_part_of_its_hash(model):
    weights = model.with_name("model.onnx.data")
    weights.write_bytes(b"1")
    before = stage_of(model).model_hash
    weights.write_bytes(b"2")
    assert stage_of(model).model_hash != before


@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: b"", lambda data: b"<html>\n404\n</html>"])
def test_a_broken_model_gives_one_line_that_names_it(model, damage, capfd):
    model.write_bytes(damage(model.read_bytes()))
    with pytest.raises(InputError, match=r"^model .*model\.onnx: onnxruntime cannot load it: .*\Z"):
        stage_of(model)
    assert capfd.readouterr() == ("", "")


def test_a_model_for_a_fixed_batch_is_refused_before_the_first_frame(tmp_path):
    with pytest.raises(InputError, match="cannot run it"):
        stage_of(detr_model(tmp_path / "m.onnx", [({CAR: 0.9}, BOX)], shape=(4, 3, 320, 640)))


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.onnx: no such file"):
        stage_of(tmp_path / "absent.onnx")


def test_without_onnxruntime_the_error_says_what_to_install(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"^onnxruntime cannot be imported.*install one of"):
        stage_of(model)


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="needs the CPU build")
class TestWithoutGpu:
    @pytest.mark.parametrize("provider", ["cuda", "tensorrt"])
    def test_a_provider_that_is_not_installed_is_an_error(self, model, provider):
        with pytest.raises(InputError, match=f"provider is {provider}, but .*onnxruntime-gpu"):
            stage_of(model, provider=provider)

    @pytest.mark.filterwarnings("ignore:Specified provider")
    def test_a_provider_that_is_listed_but_does_not_start_is_an_error_unless_auto(self, model, monkeypatch, caplog):
        listed = ["CUDAExecutionProvider", "CPUExecutionProvider"]
        monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)
        with pytest.raises(InputError, match="fell back from CUDAExecutionProvider"):
            stage_of(model, provider="cuda")
        assert stage_of(model, provider="auto").provider == "CPUExecutionProvider"
        assert "runs on the CPU" in caplog.text


def test_int8_on_a_gpu_is_refused():
    with pytest.raises(InputError, match="int8 runs on the CPU"):
        DetectorStage(load_settings(None, {"detector.provider": "cuda", "detector.precision": "int8"}))


@given(st.integers(200, 4000), st.floats(0.5, 5))
def test_a_free_size_keeps_the_aspect_and_a_height_of_320(height, aspect):
    size = free_size((round(height * aspect), height), 0.34)
    assert size[1] >= 320
    assert size[0] / size[1] == pytest.approx(aspect, rel=0.05)
    assert size[0] % 32 == size[1] % 32 == 0


@given(
    st.integers(300, 1500),
    st.integers(300, 1500),
    st.sampled_from([None, (640, 384)]),
    st.sampled_from(Fit),
    st.booleans(),
)
def test_a_box_drawn_in_the_frame_maps_back_to_itself(width, height, size, fit, antialias):
    box = np.array([0.25 * width, 0.45 * height, 0.5 * width, 0.6 * height]).astype(int)
    bgr = np.zeros((height, width, 3), np.uint8)
    bgr[box[1] : box[3], box[0] : box[2]] = 255
    preprocessing = Preprocessing(size, fit=fit, antialias=antialias)
    placement = preprocessing.place((width, height), 0.34, (height // 3, height * 2 // 3))
    rows, columns = np.nonzero(preprocessing.tensor(bgr, placement)[0, 0] > 127)
    seen = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
    assert placement.to_frame(seen) == pytest.approx(
        box, abs=max(width / placement.size[0], height / placement.size[1], 1)
    )


def test_bicycles_and_motorcycles_are_kept_beside_their_riders_under_the_same_identity(tmp_path):
    path = detr_model(tmp_path / "m.onnx", [({PERSON: 0.9}, BOX), ({BICYCLE: 0.5, MOTORCYCLE: 0.3}, BOX)])
    people = {"pedestrian": ["person"]}
    both, one = (
        DetectorStage(Settings(classes=classes, detector={"model": str(path), "provider": "cpu"}))
        for classes in (people | {"cyclist": ["bicycle", "motorcycle"]}, people)
    )
    found = both.detect(plain_frame())
    assert found.class_name.tolist() == ["pedestrian", "cyclist"]
    assert found.confidence == pytest.approx([0.9, 0.8])
    assert both.identity == one.identity


@pytest.mark.parametrize("seed", range(5))
def test_a_box_is_dropped_only_for_a_stronger_one_of_its_class_that_is_kept(tmp_path, seed):
    random = np.random.default_rng(seed)
    queries = [
        ({random.choice([PERSON, CAR]): score}, tuple(random.normal(BOX, 0.03))) for score in np.linspace(0.9, 0.1, 60)
    ]
    found = stage_of(detr_model(tmp_path / "m.onnx", queries)).detect(plain_frame())
    box = corners(np.array([box for _, box in queries])) * (1280, 720, 1280, 720)
    kind = np.array([CAR in scores for scores, _ in queries])
    repeats, kept = (boxes.iou(box, box) > 0.7) & (kind[:, None] == kind), []
    for row in range(len(box)):
        if not repeats[row, kept].any():
            kept.append(row)
    assert len(kept) < len(box)
    assert found.box == pytest.approx(box[kept], abs=0.01)
