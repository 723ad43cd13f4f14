import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from gymnasium.vector.utils import batch_space

import rlrun
from tests import probes
from tests.helpers import get_probe_overrides, get_small_overrides, parametrize_values

ALGOS = ["dqn", "c51", "qr_dqn", "rainbow", "qdu", "pqn", "ppo", "sac"]
DEFAULT_PAIRS = [("rainbow", "nested"), ("sac", "offset")]


def assert_exports_match_policy(run, space):
    policy, space = rlrun.load(run.path), batch_space(space, 1000)
    space.seed(0)
    observations = space.sample()
    leaves = {leaf.name: leaf.extract_array(observations) for leaf in policy.spaces.leaves}
    expected = policy.act(observations)
    for name in ("policy.onnx", "policy.pt2"):
        rlrun.export(run.path, name)
    session, module = onnxruntime.InferenceSession("policy.onnx"), torch.export.load("policy.pt2")
    for size in (1, 1000):
        inputs = {name: leaf[:size] for name, leaf in leaves.items()}
        from_torch = module.module()(*map(torch.from_numpy, inputs.values())).numpy()
        for actions in (session.run(None, inputs)[0], from_torch):
            np.testing.assert_allclose(actions, expected[:size], atol=1e-5, rtol=0, strict=True)
    return expected


@pytest.mark.parametrize(
    ("algo", "form"),
    [
        pytest.param(*pair, marks=[] if pair in DEFAULT_PAIRS else [pytest.mark.thorough])
        for pair in itertools.product(ALGOS, ["offset", "channels_first", "nested"])
    ],
)
def test_export_matches_policy(algo, form):
    overrides = [
        *get_probe_overrides("Guess", algo, form=form),
        "network.normalize=true",
        "algo.lr=0.003",
    ]
    assert_exports_match_policy(
        rlrun.train(*get_small_overrides(algo, 200), *overrides), probes.FORMS[form][0]
    )


@pytest.mark.thorough
def test_apex_export_matches_policy():
    run = rlrun.train(
        *get_small_overrides("apex", 200),
        *get_probe_overrides("Guess", form="offset"),
        "algo.actors=1",
    )
    assert_exports_match_policy(run, probes.FORMS["offset"][0])


@pytest.mark.parametrize(
    "form", parametrize_values(["offset", "multi_discrete", "multi_binary", "far"], ["far"])
)
def test_export_applies_action_offsets_and_bounds(form):
    run = rlrun.train(*get_small_overrides("ppo", 64), *get_probe_overrides("Aim", form=form))
    actions = assert_exports_match_policy(run, probes.Probe.observation_space)
    assert all(map(probes.TARGETS[form][0].contains, actions))


@pytest.mark.thorough
def test_exported_file_runs_without_rlrun(cli):
    run = rlrun.train(*get_small_overrides("rainbow", 8))
    assert cli("export", run.path, "--out", "policy.zip").status == 2
    assert cli("export", run.path, "--out", "policy.pt2").status == 0
    assert str(Path(rlrun.__file__).parent).encode() not in Path("policy.pt2").read_bytes()
    code = "import sys, torch; sys.modules['rlrun'] = None; "
    code += "print(torch.export.load('policy.pt2').module()(torch.ones(3, 4)).tolist())"
    out = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert out.strip() == str(rlrun.load(run.path).act(np.ones((3, 4))).tolist())
