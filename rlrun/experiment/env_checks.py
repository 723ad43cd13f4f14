"""Refusing an env that lacks what `env.action_mask` or `buffer=her` needs, before a run starts."""

import numpy as np

from rlrun.core.settings import Config
from rlrun.envs.backend import Backend
from rlrun.envs.goals import check_goal_functions
from rlrun.rendering.frame_sink import FrameBroadcaster


def check_env_features(config: Config, backend: Backend, broadcaster: FrameBroadcaster) -> None:
    uses_goals = config.buffer.name == "her"
    if not (uses_goals or config.env.action_mask):
        return
    with broadcaster.pause_broadcast():  # the mask's wrapper checks the first observation
        frames, _ = backend.reset(np.arange(backend.num_envs), [0] * backend.num_envs)
    if uses_goals:
        goals = [frames[index] for index in backend.spaces.find_goal_leaves()]
        backend.call_function(check_goal_functions, *goals)
