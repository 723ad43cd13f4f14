"""What `auto` selects, and what each device is sent, against mocks of the hardware."""

import numpy as np
import pytest
import torch

import rlrun
from rlrun.config.compose import Composer
from rlrun.config.serialization import read_config
from rlrun.core.specs import ActionSpec, ObservationSpec, Spaces
from rlrun.experiment import builders, hardware
from rlrun.utils.devices import Device
from tests.compilation.emulated_cuda import OperatorRecorder, list_tensors
from tests.helpers import assert_refused, get_small_overrides, have_equal_weights, load_weights

FRAMES = ObservationSpec((), "image", (4, 84, 84), "uint8", stack=4, stack_axis=True, scale=255.0)
FEATURES = ObservationSpec((), "vector", (4,), "float64")


def build_model(overrides):
    config = Composer().compose_job(overrides.split()).config
    actions = ActionSpec("discrete", (), "int64", (0,), (3,))
    if config.algo.name == "sac":
        actions = ActionSpec("continuous", (1,), "float32", (-1.0,), (1.0,))
    spaces = Spaces((FRAMES if config.env.game else FEATURES,), actions)
    return config, builders.build_model(config, spaces)


def resolve_config(overrides):
    config, model = build_model(overrides)
    return hardware.resolve_hardware(config, builders.find_algorithm(config).settings, model)


@pytest.mark.unit
@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ("algo=dqn", ("cpu", True, "float32", "auto")),
        ("algo=ppo train.steps=2e4", ("cpu", False, "float32", "auto")),
        ("algo=dqn network.recurrent=gru device=cpu", ("cpu", False, "float32", "auto")),
        ("algo=dqn env=pong", ("cuda", "capture", "tf32", "device")),
        ("algo=dqn env=breakout", ("cuda", True, "tf32", "device")),
        ("preset=ppo_atari_2017", ("cuda", True, "tf32", "device")),
        ("algo=ppo_rnd env=mountain_car", ("cpu", True, "float32", "auto")),
        ("preset=dqn_2015", ("cuda", True, "tf32", "host")),
        ("preset=sac_2018", ("cuda", True, "tf32", "device")),
    ],
)
def test_auto_with_an_8_gb_gpu(monkeypatch, overrides, expected):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    monkeypatch.setattr("torch.cuda.mem_get_info", lambda _: (8e9, 8e9))
    config = resolve_config(overrides)
    assert (config.device, config.compile, config.precision, config.buffer.storage) == expected


@pytest.mark.unit
def test_auto_never_selects_mps(monkeypatch):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    monkeypatch.setattr("torch.mps.device_count", lambda: 1)
    assert resolve_config("env=pong").device == "cpu"
    assert resolve_config("env=pong device=mps").device == "mps"


@pytest.mark.unit
@pytest.mark.parametrize("overrides", ["env=pong", "algo=sac env=hopper"])
def test_mps_is_sent_no_float64_and_no_channel_shuffle(monkeypatch, overrides):
    model, move_tensor = build_model(overrides)[1].to("meta"), torch.Tensor.to
    [leaf] = model.spaces.leaves
    with monkeypatch.context() as patch:
        patch.setattr(torch.Tensor, "to", lambda tensor, _: move_tensor(tensor, "meta"))
        obs = Device("mps").to_tensor(np.zeros((2, *leaf.shape), leaf.dtype))
    with OperatorRecorder(keep_views=True) as recorder:
        model(obs)
    assert not [x for x, *_ in recorder.calls if "channel_shuffle" in str(x)]
    assert torch.float64 not in {x.dtype for x in list_tensors([obs, recorder.calls])}


@pytest.mark.parametrize("algo", ["dqn", "ppo"])
def test_bfloat16_is_recorded_and_keeps_float32_weights(algo):
    runs = [
        rlrun.train(*get_small_overrides(algo, 96), "device=cpu", f"precision={precision}")
        for precision in ("auto", "bfloat16")
    ]
    assert [run.summary["precision"] for run in runs] == ["float32", "bfloat16"]
    assert not have_equal_weights(*(run.path for run in runs))
    weights = load_weights(runs[1].path)
    assert {weights[name].dtype for name in weights if "weight" in name} == {torch.float32}
    assert rlrun.evaluate(runs[1].path, "seed=0", model="final").mean == runs[1].final_score


def test_tf32_is_refused_on_a_cpu(cli):
    assert_refused(cli("device=cpu", "precision=tf32"), "precision=tf32 CUDA")


def test_gpu_run_repeats_on_a_cpu():
    run = rlrun.train(*get_small_overrides("dqn", 8), "device=cpu")
    text = run.config_file.read_text().replace("device: cpu", "device: cuda")
    text = text.replace("precision: float32", "precision: tf32")
    run.config_file.write_text(text.replace("compile: false", "compile: capture"))
    config = read_config(rlrun.repeat(run.path, "device=cpu").path)
    assert (config.device, config.precision, config.compile) == ("cpu", "float32", False)
