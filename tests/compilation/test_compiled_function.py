"""Eager, compiled and captured updates are the same updates."""

import itertools
import random
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import rlrun
from rlrun.compilation.compiled_function import CompiledFunction
from rlrun.config.compose import Composer
from rlrun.experiment.trainer_builder import build_dry_run_agent
from rlrun.nets import dense
from rlrun.storage.run_directory import Run
from rlrun.utils.process import limit_threads
from tests.helpers import (
    ALGOS,
    assert_same_run,
    get_classic_env,
    get_small_overrides,
    load_weights,
    read_column,
    spawn_rlrun,
)

# Wide enough for oneDNN's product, with a target network and a normalizer that both change.
WIDE = [
    *get_small_overrides("dqn", 120),
    "network.hidden=[256,256]",
    "algo.batch_size=64",
    "algo.lr=1e-3",
]
WIDE += ["algo.optimizer.eps=1e-3", "algo.clip_norm=0.5"]
WIDE += ["algo.dueling=true", "algo.head_hidden=[128]"]  # two products' gradients add up
PONG = ["env=pong", "env.frame_size=42", "env.max_steps=20", "buffer.capacity=1000"]


@pytest.fixture(autouse=True)
def assert_no_eager_fallback(caplog):
    yield
    assert not [
        x.message
        for x in caplog.get_records("call")
        if x.name == "rlrun.compilation.compiled_function"
    ]


def assert_runs_match(overrides, first, second):
    runs = [rlrun.train(*overrides, *more.split()) for more in (first, second)]
    torch.testing.assert_close(*(load_weights(run.path) for run in runs), atol=2e-4, rtol=1e-3)
    assert read_column(runs[0].path, "length") == read_column(runs[1].path, "length")
    return runs[1]


def test_compiled_run_matches_eager_and_resumes_exactly(run_until_step):
    overrides = [*WIDE, "device=cpu"]
    expected = assert_runs_match(overrides, "compile=false", "compile=true")
    run_until_step(80, rlrun.train, *overrides, "compile=true", "hydra.run.dir=resumed")
    assert_same_run(expected.path, rlrun.resume("resumed").path)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("algo", "override"),
    [("ppo", "algo.clip_schedule.name=linear"), ("sac", "algo.learn_temperature=true")],
)
def test_other_losses_match_eager_when_compiled(algo, override):
    overrides = [
        *get_small_overrides(algo, 96),
        "env=pendulum",
        override,
        "algo.optimizer.eps=1e-3",
        "device=cpu",
    ]
    assert_runs_match(overrides, "compile=false", "compile=true")


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("algo", "env"),
    [(x, get_classic_env(x)) for x in ALGOS] + [(x, "pong") for x in ALGOS if x != "sac"],
)
def test_every_loss_matches_eager_when_compiled(algo, env):
    overrides = [*PONG, "network=small_cnn"] if env == "pong" else [env]
    overrides += [
        *get_small_overrides(algo, 96),
        "algo.lr=1e-3",
        "algo.optimizer.eps=1e-3",
        "device=cpu",
    ]
    assert_runs_match(overrides, "compile=false", "compile=true")


@pytest.mark.thorough
@pytest.mark.parametrize("network", ["impala_cnn", "nature_cnn"])
def test_large_image_networks_match_eager_when_compiled(network):
    overrides = [
        *get_small_overrides("dqn", 64),
        *PONG,
        f"network={network}",
        "network.layer_norm=all",
    ]
    overrides += ["env.frame_size=84", "algo.batch_size=48"]  # which is convolved in two parts
    overrides += ["algo.lr=1e-3", "algo.optimizer.eps=1e-2", "eval.episodes=1", "device=cpu"]
    assert_runs_match(overrides, "compile=false", "compile=true")


@pytest.mark.thorough
def test_the_pong_recipe_matches_eager_when_compiled():
    overrides = [
        *PONG,
        "env.num_envs=4",
        "algo.learning_starts=160",
        "train.steps=240",
        "device=cpu",
    ]
    assert_runs_match(
        [*overrides, "eval.episodes=1", "algo.optimizer.eps=1e-2"], "compile=false", "compile=true"
    )


@pytest.mark.thorough
def test_compiling_draws_no_random_number_and_accepts_any_strides():
    def get_generator_states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    before, x = get_generator_states(), torch.arange(12.0).view(3, 4)
    graph = CompiledFunction(lambda _, x: [x + 1])
    for matrix in x, x.t().contiguous().t(), x.repeat(1, 2)[:, :4]:
        assert torch.equal(graph(matrix)[0], x + 1)
    assert get_generator_states() == before


@pytest.mark.parametrize("transposed", list(itertools.product([False, True], repeat=2)))
def test_decomposed_matmul_matches_matmul(transposed):
    from rlrun.compilation.decompositions import CPU_DECOMPOSITIONS

    for rows, inner, columns in [(1, 20, 30), (20, 3, 30), (20, 30, 2), (2, 3, 4), (5, 20, 1)]:
        left, right = (
            torch.randn(shape[::-1]).t() if transpose else torch.randn(shape)
            for shape, transpose in zip([(rows, inner), (inner, columns)], transposed, strict=True)
        )
        product = CPU_DECOMPOSITIONS[torch.ops.aten.mm.default](left, right)
        torch.testing.assert_close(product, left @ right)


@pytest.mark.unit
def test_decomposed_channel_shuffle_interleaves_frames():
    from rlrun.compilation.decompositions import CPU_DECOMPOSITIONS

    pixels = torch.randint(256, (3, 4 * 35, 1, 1), dtype=torch.uint8)
    decompose = CPU_DECOMPOSITIONS[torch.ops.aten.channel_shuffle.default]
    assert torch.equal(decompose(pixels, 4), torch.channel_shuffle(pixels, 4))
    assert decompose(pixels, 5) is NotImplemented


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch lacks oneDNN")
@pytest.mark.parametrize(
    ("threads", "shapes"),
    [
        (2, [(64, 96, 128), (50, 70, 90), (40, 600, 500)]),
        pytest.param(1, [(32, 33, 257), (256, 256, 256), (1, 64, 64)], marks=pytest.mark.thorough),
        pytest.param(3, [(9, 300, 17), (16, 1500, 48), (700, 5, 64)], marks=pytest.mark.thorough),
    ],
)
@pytest.mark.thorough
def test_compiled_linear_layer_and_gradients_match_eager(monkeypatch, threads, shapes):
    def compute_with_gradients(linear, layers):
        results = []
        for x, block, bias in layers:
            weight = block[3:].view(len(bias), -1)  # as in a flat block of parameters
            leaves = [tensor.detach().requires_grad_() for tensor in (x, weight, bias)]
            y = linear(*leaves)
            results += [y.detach(), *torch.autograd.grad(y.sin().sum(), leaves)]
        return results

    monkeypatch.setattr(dense, "ONEDNN_IS_FASTER", True)
    monkeypatch.setattr(dense, "MIN_ONEDNN_MULTIPLICATIONS", 0)
    torch.manual_seed(0)
    layers = [(torch.randn(b, i), torch.randn(3 + i * o) / i, torch.randn(o)) for b, i, o in shapes]
    graph = CompiledFunction(
        lambda _, *layers: compute_with_gradients(dense.apply_linear, layers), [torch.zeros(())]
    )
    with limit_threads(threads):
        results = graph(*layers)
    expected = compute_with_gradients(torch.nn.functional.linear, layers)
    torch.testing.assert_close(list(results), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("compiler", ["no-such-compiler", "false"])
def test_without_a_working_compiler_auto_is_eager(monkeypatch, cli, compiler):
    def select_compile_mode(*overrides):
        return build_dry_run_agent(Composer().compose_job(["device=cpu", *overrides]).config)[
            0
        ].compile

    assert (select_compile_mode("train.steps=1e4"), select_compile_mode()) == (False, True)
    monkeypatch.setenv("CXX", compiler)
    assert not select_compile_mode()
    assert "C++ compiler" in cli("compile=true", "device=cpu").err
    assert not list(Path().iterdir())


def test_compile_failure_falls_back_to_eager(empty_kernel_cache, monkeypatch, caplog):
    monkeypatch.setattr("torch._inductor.compile_fx.compile_fx", lambda *_: 1 / 0)
    assert_runs_match([*WIDE, "device=cpu"], "compile=false", "compile=true")
    assert "Compiling failed (division by zero)" in caplog.text
    caplog.clear()


def test_moved_private_api_falls_back_to_eager(empty_kernel_cache, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "rlrun.compilation.inductor", None)  # importing it fails
        assert CompiledFunction(lambda _, x: [x + 1])(torch.ones(1))[0].item() == 2
    monkeypatch.setattr("rlrun.compilation.inductor.make_fx", None)
    assert CompiledFunction(lambda _, x: [x + 1])(torch.ones(1))[0].item() == 2
    assert caplog.text.count("The run continues uncompiled") == 2
    caplog.clear()


def test_missing_fused_adam_gives_the_same_weights(monkeypatch):
    fused = rlrun.train(*get_small_overrides("dqn", 80))
    monkeypatch.setattr("rlrun.nets.optimizers.fused_adam", None)
    torch.testing.assert_close(
        load_weights(rlrun.train(*get_small_overrides("dqn", 80)).path), load_weights(fused.path)
    )


@pytest.mark.thorough
def test_compiling_leaves_inductor_unpatched(empty_kernel_cache):
    from torch._inductor import cpp_builder, lowering
    from torch._inductor.codegen.cpp import CppScheduling

    def get_inductor_state():
        fusion_rule = CppScheduling.can_fuse_vertical_outer_loop
        return dict(lowering.lowerings), cpp_builder._get_cpu_arch_cflags, fusion_rule

    CompiledFunction(lambda _, x: [x + 1])(torch.ones(3, 4))
    lowerings, *functions = get_inductor_state()
    modules = {x.__module__ for x in (*lowerings.values(), *functions) if hasattr(x, "__module__")}
    assert not {name for name in modules if name and name.startswith("rlrun")}
    assert torch.ops.aten.channel_shuffle.default not in lowering.fallbacks


@pytest.mark.thorough
def test_ctrl_c_while_compiling_stops_and_saves(empty_kernel_cache, monkeypatch):
    compiler = Path("g++").resolve()
    compiler.write_text(
        f"#!{sys.executable}\nimport os, signal, sys\n"
        "if 'main.cpp' in str(sys.argv) and not os.path.exists(sys.argv[0] + '.sent'):\n"
        "    open(sys.argv[0] + '.sent', 'w')\n"
        "    os.killpg(0, signal.SIGINT)\n"
        "os.execvp('g++', ['g++', *sys.argv[1:]])\n"
    )
    compiler.chmod(0o755)
    monkeypatch.setenv("CXX", str(compiler))
    process = spawn_rlrun(
        *get_small_overrides("dqn"), "compile=true", "device=cpu", "hydra.run.dir=run"
    )
    _, errors = process.communicate()
    assert process.returncode == 130, errors
    assert Run(Path("run")).summary["checkpoint_step"] == 4
