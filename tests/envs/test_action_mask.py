"""The env's side of `env.action_mask` and `env.exclude_observations`."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

import rlrun
from rlrun.envs.action_mask import ActionMaskWrapper
from tests.helpers import assert_refused, get_small_overrides
from tests.probes import Probe, register_env

PROBE = "env.id=tests.envs.test_action_mask:"


@register_env
class ScriptedMask(Probe):
    """Gives `masks[t]` after step t, through `source`, and terminates at the last one."""

    def __init__(self, masks=(None,), source="info", action_space=None):
        self.masks, self.source = masks, source
        self.action_space = action_space or spaces.Discrete(3)
        if source == "observation":
            entries = {"action_mask": spaces.MultiBinary(3), "state": self.observation_space}
            self.observation_space = spaces.Dict(entries)
        if source == "method":
            self.action_masks = lambda: self.masks[self.step_count]

    def compute_step(self, action):
        return 0.0, self.step_count == len(self.masks) - 1, False

    def get_observation(self):
        state = super().get_observation()
        if self.source != "observation":
            return state
        return {"action_mask": self.masks[self.step_count], "state": state}

    def get_info(self):
        return {"action_mask": self.masks[self.step_count]} if self.source == "info" else {}


@register_env
class Instructed(Probe):
    observation_space = spaces.Dict(
        task=spaces.Dict(mission=spaces.Text(8), level=spaces.Discrete(2)),
        state=Probe.observation_space,
    )

    def compute_step(self, action):
        return 0.0, True, False

    def get_observation(self):
        return {"task": {"mission": "go", "level": 1}, "state": np.ones(1, np.float32)}


@pytest.mark.parametrize("source", ["info", "observation", "method"])
def test_each_source_gives_the_mask_of_the_current_state(source):
    env = ActionMaskWrapper(gym.wrappers.TimeLimit(ScriptedMask(np.eye(3, dtype=int), source), 9))
    observations = [env.reset()[0], env.step(0)[0], env.step(1)[0]]
    assert np.array_equal([x["action_mask"] for x in observations], np.eye(3))
    assert all(map(env.observation_space.contains, observations))


@pytest.mark.parametrize("final_mask", [None, [0, 0, 0]])
def test_a_final_observation_needs_no_valid_action(final_mask):
    env = ActionMaskWrapper(ScriptedMask([[1, 0, 0], final_mask]))
    env.reset()
    assert env.step(0)[0]["action_mask"].all()


def test_the_masks_of_several_dimensions_are_concatenated():
    masks = [(np.array([0, 1]), np.array([1, 0, 1])), [1, 1, 0, 0, 0], None]
    env = ActionMaskWrapper(ScriptedMask(masks, action_space=spaces.MultiDiscrete([2, 3])))
    assert env.reset()[0]["action_mask"].tolist() == [0, 1, 1, 0, 1]
    with pytest.raises(rlrun.RunError, match="no valid action"):
        env.step(np.array([1, 0]))


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ([f"{PROBE}ScriptedMask"], "gave no mask"),
        ([f"{PROBE}ScriptedMask", "env.kwargs.masks=[[1,1]]"], "needs 3 values"),
        ([f"{PROBE}ScriptedMask", "env.kwargs.masks=[[0,-1e9,0]]"], "1 for a valid action"),
        (["algo=ppo", "env=pendulum"], "needs discrete actions"),
        pytest.param(["env=pong", "env.num_envs=1"], "no action mask", marks=pytest.mark.thorough),
    ],
)
def test_an_unusable_mask_is_refused(cli, overrides, words):
    assert_refused(cli(*overrides, "env.action_mask=true"), words)


def test_the_mask_is_the_last_leaf_and_no_input_of_the_torso(train_and_get_trainer):
    keys = ["env.id=Taxi-v4", "env.action_mask=true", "env.stack=2", "eval.max_steps=2"]
    model = train_and_get_trainer(*get_small_overrides("dqn", 60), *keys).agent.model
    leaves = [(leaf.name, leaf.kind, leaf.shape) for leaf in model.spaces.leaves]
    assert leaves == [("observation", "category", (2,)), ("action_mask", "mask", (2, 6))]
    assert model.encoder.shapes == [(1000,)]


@pytest.mark.parametrize(
    ("excluded", "words"),
    [
        ("[]", "env.exclude_observations=[task.mission]"),
        ("[state]", "env.exclude_observations=[state,task.mission]"),
        ("[task.mision]", "Did you mean task.mission?"),
        ("[task,state]", "leaves nothing"),
    ],
)
def test_a_refusal_names_the_entry_to_exclude(cli, excluded, words):
    assert_refused(cli(f"{PROBE}Instructed", f"env.exclude_observations={excluded}"), words)


def test_a_policy_ignores_excluded_entries():
    keys = [f"{PROBE}Instructed", "env.exclude_observations=[task.mission]"]
    policy = rlrun.load(rlrun.train(*get_small_overrides("dqn", 60), *keys).path)
    names = {leaf.name for leaf in policy.spaces.leaves}
    assert names == {"observation.state", "observation.task.level"}
    assert policy.act({"task": {"mission": ["go"], "level": [1]}, "state": [[1.0]]}).shape == (1,)
