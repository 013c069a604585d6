import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from support.labelled_images import (
    APPROACH,
    RED_SCORE,
    box_of,
    coco,
    draw,
    numbers,
    pcd,
    red_model,
    refusal,
    results,
    rle,
    write_csv,
    write_json,
    xywh,
)

from pcd_ros.envelope.profile import load_profile
from pcd_ros.recordings.tables import read_samples


@pytest.fixture
def rows(tmp_path):
    return draw(tmp_path / "images", visible_to=50)


@pytest.fixture
def score(capsys, tmp_path):
    """The vehicles' numbers for COCO annotations and results."""

    def run(content, found, *options):
        labels, found = write_json(tmp_path / "labels.json", content), write_json(tmp_path / "found.json", found)
        return numbers(capsys, labels, "--results", found, *options)[0]

    return run


def test_images_without_results_are_misses(score, rows):
    printed = score(coco(rows), results(coco(rows), reach=50))
    assert (printed["samples"], printed["objects"]) == (20, 1)
    assert printed["rules"]["nominal"]["pcd"] == pytest.approx(50, abs=5)
    assert (printed["ar"], printed["f1"]) == pytest.approx((1 / 2, 2 / 3))
    assert printed["ap50"] == printed["ap50_95"] == pytest.approx(51 / 101)  # COCO reads precision at 101 recalls


def test_apcd_sees_confidence_and_distance_where_ap_does_not(score, rows):
    content = coco(rows)
    sure, unsure = score(content, results(content, 0.95, reach=70)), score(content, results(content, 0.25))
    assert sure["apcd"] > 2 * unsure["apcd"]
    assert sure["ap50"] < unsure["ap50"] == pytest.approx(1)


@pytest.mark.parametrize(("overlap", "kind"), [("box", "bbox"), ("mask", "segm")])
def test_classic_scores_are_those_of_pycocotools_run_by_itself(score, rows, tmp_path, overlap, kind):
    content, random, found = coco(rows), np.random.default_rng(1), []
    for entry, row in [*zip(content["annotations"], rows, strict=True)] * 2:
        box = (box_of(row) + random.integers(-2, 3, 4)).tolist()
        shape = {"bbox": xywh(box), "segmentation": rle([*box[:3], box[3] - 1]), "score": random.random()}
        found.append({key: entry[key] for key in ("image_id", "category_id")} | shape)
    printed = score(content, found, "--iou", overlap)
    truth = COCO(str(tmp_path / "labels.json"))
    theirs = COCOeval(truth, truth.loadRes(found), kind)
    theirs.params.catIds = [7]
    theirs.evaluate(), theirs.accumulate(), theirs.summarize()
    assert [printed["ap50_95"], printed["ap50"], printed["ar"]] == pytest.approx(theirs.stats[[0, 1, 8]])
    assert 0.1 < printed["ap50_95"] < 0.9


def test_mask_iou_scores_the_mask_and_not_its_box(score, rows, tmp_path):
    content = coco(rows)
    halves = [rle((x1, y1, (x1 + x2) // 2, y2)) for x1, y1, x2, y2 in map(box_of, rows)]
    found = [each | {"segmentation": half} for each, half in zip(results(content), halves, strict=True)]
    for overlap, iou in (("box", 1), ("mask", 0.5)):
        score(content, found, "--iou", overlap, "--out", tmp_path / overlap)
        samples = read_samples(tmp_path / overlap / "scored-found-labels.csv")
        assert samples.iou[samples.class_name == "vehicle"].tolist() == [iou] * 20


@pytest.mark.parametrize("hidden", [{"occluded": 2}, {"truncated": 1}, {"iscrowd": 1}])
def test_detections_of_unscorable_labels_count_neither_way(score, rows, hidden):
    content = coco(rows)
    found = results(content)
    for entry in content["annotations"][:10]:
        entry |= hidden
    printed = score(content, found)
    assert (printed["samples"], printed["ap50"], printed["f1"]) == pytest.approx((15, 1, 1))


def test_one_detection_is_credited_to_one_object_of_its_class(score, rows, tmp_path):
    content = coco([rows[0], rows[0], rows[0] | {"class": "person"}])
    score(content, results(content)[:1], "--out", tmp_path / "out")
    assert read_samples(tmp_path / "out" / "scored-found-labels.csv").quality.tolist() == [0.9, 0, 0]


def test_results_for_a_table_name_images_by_file_and_classes_as_coco_does(capsys, rows, tmp_path):
    found = [
        {"image_id": row["image"][:-4], "category_id": 8, "bbox": xywh(box_of(row)), "score": 1} for row in rows[::2]
    ]
    labels, found = write_csv(tmp_path / "labels.csv", rows), write_json(tmp_path / "found.json", found)
    vehicle, pedestrian = numbers(capsys, labels, "--results", found)
    assert (vehicle["apcd"], pedestrian["apcd"], pedestrian["f1"]) == (100, 0, 0)


def test_coco_ids_can_replace_the_label_files(capsys, score, rows, tmp_path):
    found = [each | {"category_id": 3} for each in results(coco(rows))[::2]]
    assert score(coco(rows), found, "--coco-ids")["f1"] == 1
    assert "--coco-ids" in refusal(capsys, "evaluate", tmp_path / "labels.json", "--results", tmp_path / "found.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image_id": 99}, "[3]: image '99' is none of those"),
        ({"score": 87}, "[3].score is 87"),
        ({"segmentation": None}, "[3]: it has no segmentation"),
        ({"segmentation": {"size": [2, 2], "counts": [0, 4]}}, "[3]: its mask has another size"),
    ],
)
def test_a_wrong_result_is_named(capsys, rows, tmp_path, change, message):
    found = results(coco(rows))
    found[3] |= change
    labels, found = write_json(tmp_path / "labels.json", coco(rows)), write_json(tmp_path / "found.json", found)
    assert message in refusal(capsys, "evaluate", labels, "--results", found, "--iou", "mask")


def test_labels_without_a_class_are_counted_aloud(capsys, rows, tmp_path):
    rows = [row | {"class": row["class"].replace("person", "dummy")} for row in rows]
    command = "evaluate", write_csv(tmp_path / "a.csv", rows), "--results", write_json(tmp_path / "none.json", [])
    _, output, errors = pcd(capsys, *command)
    assert "20 labels 'dummy' have no class" in errors
    assert "matches no label" in errors
    assert "pedestrian" not in output
    assert "pedestrian" in pcd(capsys, *command, "--class", "dummy=pedestrian")[1]


@pytest.mark.parametrize("overlap", ["box", "mask"])
def test_a_model_is_run_on_the_images_and_its_samples_can_be_evaluated_again(capsys, rows, tmp_path, overlap):
    labels, model = write_json(tmp_path / "rain.json", coco(rows)), red_model(tmp_path / "model")
    printed = numbers(capsys, labels, "--model", model, "--iou", overlap, "--out", tmp_path / "out")[0]
    samples = read_samples(tmp_path / "out" / "scored-red-rain.csv")
    assert samples.quality[::2].tolist() == np.where(APPROACH <= 50, RED_SCORE, 0).tolist()
    assert numbers(capsys, tmp_path / "out" / "scored-red-rain.csv")[0]["surface"] == printed["surface"]


def test_a_profile_of_images_is_tied_to_the_model_and_the_camera(capsys, rows, tmp_path):
    labels = write_csv(tmp_path / "a.csv", [row | {"track": number} for number, row in enumerate(rows)])
    options = "--model", red_model(tmp_path / "model"), "--frame-id", "front", "--save-profile", tmp_path / "p.yaml"
    assert pcd(capsys, "evaluate", labels, *options)[0] == 0
    (profile,) = load_profile(tmp_path / "p.yaml").cameras
    assert (profile.camera, "160x128" in profile.detector) == ("front 160x128", True)
