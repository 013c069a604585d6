"""All of the CUDA path but the capture itself runs on a CPU. With onnxruntime-gpu, the same tests run on the GPU."""

import onnx
import onnxruntime
import pytest
from support.detector import stage_of, with_graphs

from pcd_ros.detector import cuda_graphs
from pcd_ros.detector.cuda_graphs import MAX_SIZES
from pcd_ros.detector.detr_gpu import for_gpu
from pcd_ros.detector.pixels import trial_picture
from pcd_ros.detector.session import Session
from pcd_ros.detector.views import View
from pcd_ros.sensors.types import Frame

PROVIDER = "cuda" if "CUDAExecutionProvider" in onnxruntime.get_available_providers() else "cpu"
# A DETR of any size with one query, whose car follows the picture.
MODEL = """
<ir_version: 8, opset_import: ["": 17]>
tiny (float[1, 3, height, width] pixel_values) => (float[1, 1, 2] logits, float[1, 1, 4] pred_boxes)
<float[4, 3, 1, 1] kernel = {1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1}, int64[3] shape = {1, 1, 4},
 float[4, 2] head = {1, 0, 1, 0, 1, 0, 1, 0}> {
    features = Conv(pixel_values, kernel)
    pooled = GlobalAveragePool(features)
    %s
    query = Reshape(seen, shape)
    pred_boxes = Sigmoid(query)
    logits = MatMul(pred_boxes, head)
}
"""


# The same, with the name and the 8-bit input of the default model.
LIKE_THE_DEFAULT = MODEL.replace(
    "tiny (float[1, 3, height, width] pixel_values)", "detr (uint8[1, height, width, 3] image)"
).replace(
    "> {\n",
    """, float grey = {128}, float spread = {64}> {
    cast = Cast<to = 1>(image)
    planes = Transpose<perm = [0, 3, 1, 2]>(cast)
    centred = Sub(planes, grey)
    pixel_values = Div(centred, spread)
    """,
)


def stages(tmp_path, step="seen = Identity(pooled)", model=MODEL):
    """One that captures, and one that does not."""
    path = tmp_path / "model.onnx"
    onnx.save(onnx.parser.parse_model(model % step), path)
    stage, plain = (stage_of(path, labels=["car"], provider=PROVIDER) for _ in range(2))
    plain.graphs = None
    return with_graphs(stage, PROVIDER), plain


def assert_same(stage, plain, sizes=((640, 360),)):
    for cells in (2, 3, 5):
        for size in sizes:
            frame = Frame(0.0, "", trial_picture(size, cells))
            found, expected = stage.detect(frame), plain.detect(frame)
            assert len(expected.box) == 1
            assert found.box == pytest.approx(expected.box, abs=0.5)


def test_each_size_gets_its_own_graph_up_to_a_limit(tmp_path, caplog):
    stage, plain = stages(tmp_path)
    assert_same(stage, plain, [(640, 360), (1280, 720), (360, 640)])
    assert stage.graphs.captured == 2
    assert_same(stage, plain, [(width, 100) for width in range(150, 650, 50)])
    assert stage.graphs.captured == MAX_SIZES
    assert not caplog.text


@pytest.mark.parametrize("scaling_works", [True, False])
def test_the_default_model_scales_its_image_itself_if_that_passes_the_check(tmp_path, monkeypatch, scaling_works):
    stage, plain = stages(tmp_path, model=LIKE_THE_DEFAULT)
    if not scaling_works:
        monkeypatch.setattr(cuda_graphs, "for_gpu", lambda path, sizes: b"no model" if sizes else for_gpu(path, sizes))
    assert_same(stage, plain, [(1920, 1080)])
    frame = Frame(0.0, "", trial_picture((1920, 1080), 3))
    placement = stage.prepare(frame)[1]
    fed = stage.graphs.route(placement).feed(frame.bgr, placement)["image"]
    assert (fed.shape[1], stage.graphs.captured) == (1080 if scaling_works else 448, 1)
    assert stage.detect(frame, View(turns=1)).box == pytest.approx(plain.detect(frame, View(turns=1)).box, abs=0.1)
    assert stage.graphs.captured == 2


def test_a_graph_that_replays_stale_outputs_is_not_used(tmp_path, monkeypatch, caplog):
    stage, plain = stages(tmp_path)
    bind = Session.bind

    def frozen(session, inputs, outputs):
        run = bind(session, inputs, outputs)
        return lambda fed: run(inputs)

    monkeypatch.setattr(Session, "bind", frozen)
    assert_same(stage, plain)
    assert stage.graphs.captured == 0
    assert caplog.text.count("two different pictures") == 1


def test_a_graph_is_not_trusted_if_the_two_pictures_cannot_show_it_frozen(tmp_path):
    stage, plain = stages(tmp_path, "seen = Sub(pooled, pooled)")
    assert_same(stage, plain)
    assert stage.graphs.captured == 0


def test_a_model_whose_shapes_depend_on_the_picture_runs_plainly(tmp_path):
    stage, plain = stages(tmp_path, "where = NonZero(pooled) seen = Identity(pooled)")
    assert_same(stage, plain)
    assert stage.graphs.captured == 0


def test_a_model_that_onnxruntime_will_not_capture_runs_plainly(tmp_path, monkeypatch, caplog):
    stage, plain = stages(tmp_path)
    monkeypatch.setattr(cuda_graphs, "Session", lambda model, *rest: Session(b"no model", *rest))
    assert_same(stage, plain)
    assert caplog.text.count("without a CUDA graph") == 1


@pytest.mark.parametrize("name", ["yolox_nano", "deimv2_femto"])
def test_trained_models_pass_the_check(data, name):
    stage = with_graphs(stage_of(data / "models" / f"{name}.onnx", provider=PROVIDER), PROVIDER)
    stage.detect(Frame(0.0, "", trial_picture((640, 360), 9)))
    assert stage.graphs.captured == 1
