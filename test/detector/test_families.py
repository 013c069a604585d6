"""Each family's signature, on graphs with known answers. The frame is 1280 x 720 unless a test says otherwise."""

import json

import numpy as np
import pytest
from onnx import TensorProto
from support.detector import BGR, constant_model, detr_model, image_fed, plain_frame, stage_of

from pcd_ros.detector.families.coco import COCO_80, COCO_91
from pcd_ros.errors import InputError

RGB = np.array(BGR[::-1])
IMAGENET = (RGB / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
SQUARE = [1, 3, 640, 640]
CAR = 2  # of COCO's 80
STRETCH = {"type": "Resize", "size": [640, 360]}, {"type": "Normalize", "mean": [0] * 3, "std": [1] * 3, "to_rgb": True}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def assert_finds(stage, *expected):
    found = stage.detect(plain_frame())
    assert found.class_name.tolist() == [name for name, _, _ in expected]
    assert found.confidence == pytest.approx([confidence for _, confidence, _ in expected], abs=1e-3)
    assert found.box == pytest.approx(np.array([box for _, _, box in expected]), abs=0.01)


def box_around(mask):
    rows, columns = np.nonzero(mask)
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def test_coco_ids_are_the_published_ones():
    assert (len(COCO_91), len(COCO_80)) == (91, 80)
    assert [COCO_91.index(name) for name in ("person", "car", "bus", "truck", "toothbrush")] == [1, 3, 6, 8, 90]
    assert [COCO_80.index(name) for name in ("person", "car", "bus", "truck", "tv")] == [0, 2, 5, 7, 62]


def test_detr_takes_normalised_rgb_and_gives_shares_of_the_image(path):
    stage = stage_of(detr_model(path, [({3: 0.6}, (0.5, 0.5, 0.25, 0.5)), ({1: 0.9}, (0.1, 0.5, 0.1, 0.2))]))
    assert_finds(stage, ("pedestrian", 0.9, (64, 288, 192, 432)), ("vehicle", 0.6, (480, 180, 800, 540)))
    assert image_fed(stage, plain_frame())[:, -1, -1] == pytest.approx(IMAGENET, abs=1e-5)


def test_a_detr_of_any_size_keeps_the_aspect_and_gets_a_full_pixel_mask(path):
    inputs = {"pixel_values": ["n", 3, "h", "w"], "pixel_mask": (["n", "h", "w"], TensorProto.INT64)}
    stage = stage_of(constant_model(path, inputs, {"logits": np.zeros((1, 1, 92)), "pred_boxes": np.ones((1, 1, 4))}))
    fed, _ = stage.prepare(plain_frame())
    assert fed["pixel_values"].shape == (1, 3, 448, 800)
    assert np.array_equal(fed["pixel_mask"], np.ones((1, 448, 800)))


def test_rt_detr_from_transformers_has_sigmoid_scores_and_plain_scaling(path):
    logits = np.full((1, 1, 80), -20.0)
    logits[0, 0, [CAR, 7]] = np.log(3), 0  # a car at 0.75 and a truck at 0.5, which do not add up
    outputs = {"logits": logits, "pred_boxes": [[[0.5, 0.5, 0.25, 0.5]]]}
    stage = stage_of(constant_model(path, {"pixel_values": [1, 3, "h", "w"]}, outputs))
    assert_finds(stage, ("vehicle", 0.75, (480, 180, 800, 540)))
    image = image_fed(stage, plain_frame())
    assert image.shape == (3, 640, 640)
    assert image[:, -1, -1] == pytest.approx(RGB / 255)


def test_a_checkpoints_own_labels_and_normalisation_are_read_from_beside_it(path):
    path.with_name("config.json").write_text(json.dumps({"id2label": {"1": "Van", "0": "cone"}}))
    path.with_name("preprocessor_config.json").write_text(json.dumps({"image_mean": [0.5] * 3, "image_std": [0.5] * 3}))
    stage = stage_of(detr_model(path, [({1: 0.7, 0: 0.2}, (0.5, 0.5, 0.25, 0.5))], classes=3))
    assert_finds(stage, ("vehicle", 0.7, (480, 180, 800, 540)))
    assert image_fed(stage, plain_frame())[:, 0, 0] == pytest.approx(RGB / 127.5 - 1, abs=1e-6)


def test_other_classes_than_cocos_need_their_labels(path):
    detr_model(path, [({0: 0.7}, (0.5, 0.5, 0.25, 0.5))], classes=3)
    with pytest.raises(InputError, match=r"3 classes.*detector\.labels"):
        stage_of(path)
    with pytest.raises(InputError, match=r"none of its labels \(cone, sign\)"):
        stage_of(path, labels=("cone", "sign"))
    assert_finds(stage_of(path, labels=("pedestrian", "cone")), ("pedestrian", 0.7, (480, 180, 800, 540)))


def rt_detr(path, label):
    inputs = {"images": ["n", 3, 320, 640], "orig_target_sizes": (["n", 2], TensorProto.INT64)}
    return constant_model(path, inputs, {"labels": [[label]], "boxes": [[[64.0, 32, 128, 160]]], "scores": [[0.8]]})


def test_rt_detr_and_d_fine_get_a_stretched_image_and_its_width_and_height(path):
    stage = stage_of(rt_detr(path, 0))
    assert_finds(stage, ("pedestrian", 0.8, (128, 72, 256, 360)))
    assert stage.prepare(plain_frame())[0]["orig_target_sizes"].tolist() == [[640, 320]]
    assert image_fed(stage, plain_frame())[:, -1, -1] == pytest.approx(RGB / 255)


def test_a_class_id_beyond_the_labels_is_refused(path):
    with pytest.raises(InputError, match="class id 200"):
        stage_of(rt_detr(path, 200))


@pytest.mark.parametrize("box", [(0.5, 0.5, np.log(4), np.log(2)), (168, 88, 64, 32)], ids=["raw", "decoded"])
def test_yolox_takes_raw_bgr_in_the_corner_and_gives_grid_cells(path, box):
    rows = np.zeros((1, 8400, 85))
    cell = 80 * 80 + 5 * 40 + 10  # column 10 of row 5 at stride 16
    rows[0, cell, [0, 1, 2, 3, 4, 5 + CAR]] = (*box, 0.8, 0.5)
    stage = stage_of(constant_model(path, {"images": SQUARE}, {"output": rows}))
    assert_finds(stage, ("vehicle", 0.4, (272, 144, 400, 208)))
    image = image_fed(stage, plain_frame())
    assert (image[:, 359, 0].tolist(), image[:, 360, 0].tolist()) == (list(BGR), [114] * 3)


@pytest.mark.parametrize(("rows", "heads"), [(25200, {}), (25500, {}), (25200, {"345": np.zeros((1, 3, 2, 2, 6))})])
def test_an_early_yolov5_is_told_from_yolox_by_its_rows(path, rows, heads):
    table = np.zeros((1, rows, 6))
    table[0, 7] = 100, 240, 40, 20, 0.8, 0.5
    stage = stage_of(constant_model(path, {"images": SQUARE}, {"output": table} | heads), labels=["car"])
    assert_finds(stage, ("vehicle", 0.4, (160, 180, 240, 220)))
    assert image_fed(stage, plain_frame())[:, 140, 0] == pytest.approx(RGB / 255)


def test_ultralytics_takes_centred_rgb_and_names_its_own_classes(path):
    columns = np.zeros((1, 7, 10))
    columns[0, :, :3] = np.transpose(
        [(100, 240, 40, 20, 0, 0.9, 0), (101, 240, 40, 20, 0, 0, 0.8), (300, 300, 40, 20, 0.9, 0, 0)]
    )
    names = "{0: 'dog', 1: 'car', 2: 'bus'}"
    stage = stage_of(constant_model(path, {"images": SQUARE}, {"output0": columns}, names=names, task="detect"))
    assert_finds(stage, ("vehicle", 0.9, (160, 180, 240, 220)))
    image = image_fed(stage, plain_frame())
    assert image[:, 139, 0] == pytest.approx(114 / 255)
    assert image[:, 140, 0] == pytest.approx(RGB / 255)


@pytest.mark.parametrize(
    "row", [(80, 230, 120, 250, 0.45, CAR), (100, 240, 40, 20, 0.9, 0, 0, 0.5, *[0] * 77)], ids=["final", "v5"]
)
def test_ultralytics_rows_are_read_too_and_in_half_precision(path, row):
    inputs = {"images": (["n", 3, "h", "w"], TensorProto.FLOAT16)}
    stage = stage_of(constant_model(path, inputs, {"output0": np.array([[row]], np.float16)}, imgsz="[640, 640]"))
    assert_finds(stage, ("vehicle", 0.45, (160, 180, 240, 220)))


def test_an_ultralytics_mask_is_its_prototypes_cut_to_its_box(path):
    columns = np.zeros((1, 4 + 80 + 2, 3))
    columns[0, [0, 1, 2, 3, 4 + CAR, 84, 85], 1] = 200, 300, 80, 80, 0.9, 0, 2
    prototypes = np.ones((1, 2, 160, 160))
    prototypes[0, 1, :, 50:] = -1  # right of x = 200
    stage = stage_of(constant_model(path, {"images": SQUARE}, {"output0": columns, "output1": prototypes}))
    assert stage.detect(plain_frame()).mask is None
    (mask,) = stage.detect(plain_frame(), masks=True).mask
    assert mask.shape == (720, 1280)
    assert (box_around(mask), mask.sum()) == ([320, 240, 400, 400], 80 * 160)


@pytest.mark.parametrize(("metadata", "cause"), [({"task": "pose"}, "pose"), ({"head": "RTDETRDecoder"}, "RT-DETR")])
def test_other_ultralytics_heads_are_refused_by_name(path, metadata, cause):
    with pytest.raises(InputError, match=cause):
        stage_of(constant_model(path, {"images": SQUARE}, {"output0": np.zeros((1, 300, 6))}, **metadata))


def rf_detr(path, classes, found, metadata=None, labels=(), **outputs):
    logits = np.full((1, 2, classes), -20.0)
    logits[0, 0, found] = np.log(0.8 / 0.2)
    outputs = {"dets": [[[0.5, 0.25, 0.25, 0.5], [0.5, 0.5, 1, 1]]], "labels": logits, **outputs}
    described = {"rfdetr_inference": json.dumps(metadata)} if metadata else {}
    return stage_of(constant_model(path, {"input": [1, 3, 384, 384]}, outputs, **described), labels=labels)


def test_rf_detr_is_not_taken_for_mmdeploy(path):
    stage = rf_detr(path, 91, COCO_91.index("car"))
    assert_finds(stage, ("vehicle", 0.8, (480, 0, 800, 360)))
    assert image_fed(stage, plain_frame())[:, -1, -1] == pytest.approx(IMAGENET, abs=1e-5)


def test_a_retrained_rf_detr_needs_its_labels_from_the_file_or_the_settings(path):
    with pytest.raises(InputError, match=r"has 3 classes.*detector\.labels"):
        rf_detr(path, 3, 1)
    described = {"class_id_to_name": {0: "van", 1: "person"}, "means": [0] * 3, "stds": [1] * 3}
    for stage in (rf_detr(path, 3, 1, labels=["van", "person", "-"]), rf_detr(path, 3, 1, described)):
        assert_finds(stage, ("pedestrian", 0.8, (480, 0, 800, 360)))
    assert image_fed(stage, plain_frame())[:, 0, 0] == pytest.approx(RGB / 255)


def test_an_rf_detr_mask_covers_the_input(path):
    masks = np.full((1, 2, 96, 96), -5.0)
    masks[0, 0, 12:24, 42:54] = 5
    found = rf_detr(path, 91, 3, masks=masks).detect(plain_frame(), masks=True)
    assert box_around(found.mask[0]) == [560, 90, 720, 180]


def mmdeploy(path, shape, box, *steps, **outputs):
    if steps:
        transforms = [{"type": "LoadImageFromFile"}, *steps, {"type": "Pad", "size_divisor": 32}, {"type": "Collect"}]
        path.with_name("pipeline.json").write_text(json.dumps({"pipeline": {"tasks": [{"transforms": transforms}]}}))
    return stage_of(constant_model(path, {"input": shape}, {"dets": [[[*box, 0.7]]], "labels": [[CAR]], **outputs}))


def test_mmdeploy_without_a_pipeline_is_refused_with_an_example_that_works(path):
    with pytest.raises(InputError, match=r"no pipeline\.json.*--dump-info") as refusal:
        mmdeploy(path, [1, 3, "h", "w"], (0, 0, 1333, 375))
    path.with_name("pipeline.json").write_text("{" + str(refusal.value).partition("{")[2])
    stage = mmdeploy(path, [1, 3, "h", "w"], (0, 0, 1333, 375))
    assert_finds(stage, ("vehicle", 0.7, (0, 0, 1280, 360)))
    image = image_fed(stage, plain_frame())
    assert image.shape == (3, 768, 1344)
    assert image[:, 0, 0] == pytest.approx(IMAGENET, abs=1e-5)
    assert image[:, -1, -1] == pytest.approx(0, abs=0.01)


def test_a_pipeline_that_leaves_the_normalisation_open_is_refused(path):
    with pytest.raises(InputError, match="needs a Resize and a Normalize"):
        mmdeploy(path, SQUARE, (0, 0, 1, 1), {"type": "Resize", "size": [640, 640]})


def test_mmdeploy_follows_its_pipeline(path):
    stage = mmdeploy(
        path,
        [1, 3, "h", "w"],
        (10, 20, 110, 120),
        {"type": "Resize", "size": [640, 640], "keep_ratio": True},
        {"type": "Pad", "size": [640, 640], "pad_val": {"img": [114, 114, 114]}},
        {"type": "Normalize", "mean": [10, 20, 50], "std": [2, 2, 2], "to_rgb": False},
    )
    assert_finds(stage, ("vehicle", 0.7, (20, 40, 220, 240)))
    image = image_fed(stage, plain_frame())
    assert (image[:, 359, 0].tolist(), image[:, 639, 0].tolist()) == ([0, 50, 100], [52, 47, 32])


def test_an_unknown_step_in_the_pipeline_is_refused_by_name(path):
    with pytest.raises(InputError, match="CenterCrop"):
        mmdeploy(path, SQUARE, (0, 0, 1, 1), {"type": "CenterCrop"})


def test_a_small_mmdeploy_mask_covers_its_box(path):
    masks = np.zeros((1, 1, 28, 28))
    masks[..., 14:, :] = 1
    stage = mmdeploy(path, [1, 3, 360, 640], (100, 100, 200, 200), *STRETCH, masks=masks)
    assert box_around(stage.detect(plain_frame(), masks=True).mask[0]) == [200, 300, 400, 400]


@pytest.mark.parametrize("box", [(100, 100, 200, 200), (0, 0, 0, 0), (0, 0, 640, 360)], ids=["boxed", "none", "whole"])
def test_a_large_mmdeploy_mask_covers_the_input_and_stands_in_for_a_missing_box(path, box):
    masks = np.zeros((1, 1, 180, 320))
    masks[..., 50:100, 50:100] = 1
    found = mmdeploy(path, [1, 3, 360, 640], box, *STRETCH, masks=masks).detect(plain_frame(), masks=True)
    assert found.box.tolist() == [box_around(found.mask[0])] == [[200, 200, 400, 400]]


def test_an_unknown_signature_is_refused_with_its_inputs_and_outputs(path):
    with pytest.raises(InputError, match=r"unknown signature.*data \(\?x3x224x224\).*prob \(1x1000\)"):
        stage_of(constant_model(path, {"data": ["n", 3, 224, 224]}, {"prob": np.zeros((1, 1000))}))


def test_known_names_on_other_shapes_are_refused_in_one_line(path):
    with pytest.raises(InputError, match=r"model\.onnx is not what"):
        stage_of(constant_model(path, {"input": SQUARE}, {"logits": np.zeros(3), "pred_boxes": np.zeros(3)}))
