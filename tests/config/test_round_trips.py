"""An accepted config comes back equal from every file and process that it passes through."""

import json
import math
import tempfile
from pathlib import Path

import pytest
import torch
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import rlrun
from rlrun.config.compose import Composer
from rlrun.config.serialization import read_config, to_yaml
from rlrun.config.validate import validate_config
from tests.config.envs import SHORT_RUN, compute_checksum, get_env_overrides, write_file
from tests.helpers import read_column

AMBIGUOUS_TEXTS = [
    *"1 1e3 1.5e3 0x1f 012 1_000 1:30 .inf nan true no y null ~ << = 2020-01-01 #a *a".split(),  # noqa: SIM905
    *("", " ", "a: b", "a\nb\n", "é😀", "\x85", "\ufeff", "\\", "'\""),
]
TEXTS = st.sampled_from(AMBIGUOUS_TEXTS) | st.text(max_size=6).filter(
    lambda text: "${" not in text and text != "???"
)
FLOATS = st.floats(allow_nan=False, allow_subnormal=False)
KEYS = st.none() | st.booleans() | st.integers() | FLOATS | TEXTS
VALUES = st.recursive(
    KEYS | st.just(math.nan) | st.integers(min_value=2**64),
    lambda children: st.lists(children, max_size=3) | st.dictionaries(KEYS, children, max_size=3),
    max_leaves=10,
)
AWKWARD_VALUE = {
    "keys": {3: "int", "3": "text", 2.5: "float", True: "bool", None: "null"},
    "numbers": [math.inf, -math.inf, math.nan, -0.0, 1e-300, 1e22, 2**70],
    "texts": AMBIGUOUS_TEXTS,
    "empty": [{}, [], None],
}


def write_env_file(value):
    """Return a config directory whose `env=mine` passes `value` to a Checksum env."""
    directory = Path(tempfile.mkdtemp(dir="."))
    content = {"id": "tests.config.envs:config/Checksum-v0", "kwargs": {"value": value}}
    text = yaml.dump(content, default_style='"', sort_keys=False)
    write_file(directory / "env/mine.yaml", text)
    return directory


def assert_stored_configs_hold(run, value):
    config = read_config(run.path)
    assert repr(config.env.kwargs["value"]) == repr(value)
    files = [*run.path.glob("models/*.pt"), *run.path.glob("checkpoints/step_*.pt")]
    assert {file.parent.name for file in files} == {"models", "checkpoints"}
    for file in files:
        stored = validate_config(torch.load(file, weights_only=True)["config"])
        assert stored == config
        assert repr(stored.env.kwargs["value"]) == repr(value)
    assert set(read_column(run.path, "return")) == {compute_checksum({"value": value})}


@pytest.mark.unit
@given(VALUES)
def test_any_value_survives_config_yaml(value):
    directory = write_env_file(value)
    config = Composer(directory).compose_job(["env=mine"]).config
    stored = read_config(write_file(directory / "saved.yaml", to_yaml(config)))
    assert stored == config
    assert repr(stored.env.kwargs["value"]) == repr(value)


@settings(max_examples=10, phases=[Phase.generate])
@given(st.lists(VALUES, min_size=4, max_size=4))
def test_any_value_survives_models_and_checkpoints(value):
    run = rlrun.train("env=mine", *SHORT_RUN, config_dir=write_env_file(value))
    assert_stored_configs_hold(run, value)


@pytest.mark.parametrize("example_count", [1, pytest.param(5, marks=pytest.mark.thorough)])
@pytest.mark.thorough
def test_any_value_survives_a_sweep_worker(example_count):
    @settings(max_examples=example_count, phases=[Phase.generate])
    @given(st.lists(VALUES, min_size=10, max_size=10))
    def check_sweep(values):
        value = [AWKWARD_VALUE, *values]
        keys = ["env=mine", *SHORT_RUN, "seed=0,1", "hydra.launcher.n_jobs=1"]
        sweep = rlrun.sweep(*keys, config_dir=write_env_file(value))
        assert not sweep.failures
        for run in sweep.runs:
            assert_stored_configs_hold(run, value)

    check_sweep()


@pytest.mark.thorough
def test_awkward_values_reach_apex_actors():
    keys = ["env=mine", *SHORT_RUN, "algo=apex", "algo.actors=1", "algo.handover=4"]
    run = rlrun.train(*keys, config_dir=write_env_file(AWKWARD_VALUE))
    assert_stored_configs_hold(run, AWKWARD_VALUE)


def test_integer_keys_and_infinity_hold_in_eval_resume_and_repeat(cli):
    keys = ["env.kwargs.table={3:100}", "env.kwargs.limit=inf"]
    run = rlrun.train(*get_env_overrides("Lookup"), *SHORT_RUN, *keys)
    assert run.final_score == 100
    assert json.loads(cli("eval", run.path, "--trust", "--json").out)["mean"] == 100
    assert rlrun.repeat(run.path).final_score == 100
    assert rlrun.repeat(run.path, "env.kwargs.table.3=7").final_score == 7
    assert rlrun.resume(run.path, "train.steps=16").final_score == 100


def test_text_that_looks_like_an_interpolation_stays_literal():
    keys = [r"env.kwargs.value='\${seed} \${oc.env:HOME}'", "env.kwargs.other=nan"]
    expected = compute_checksum({"value": "${seed} ${oc.env:HOME}", "other": math.nan})
    run = rlrun.train(*get_env_overrides("Checksum"), *SHORT_RUN, *keys)
    assert run.final_score == expected
    assert rlrun.resume(run.path, "train.steps=16").final_score == expected
    assert rlrun.repeat(run.path, "seed=${eval.episodes}").final_score == expected
    assert rlrun.evaluate(run.path, trust=True).mean == expected
