"""The outermost wrappers, after which every backend can treat an env alike."""

from typing import Any

import gymnasium as gym
import numpy as np

from rlrun.core.settings import EnvSettings
from rlrun.envs.action_mask import ActionMaskWrapper
from rlrun.envs.spaces import describe_actions
from rlrun.envs.wrapper_chain import Env


class UnflattenAction(gym.ActionWrapper[Any, Any, Any]):
    """Accepts the flat vector of a Tuple or Dict action, as well as the action itself."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self._actions = describe_actions(env.action_space)

    def action(self, action: Any) -> Any:
        return self._actions.unflatten_action(action) if isinstance(action, np.ndarray) else action


SPACE_ADAPTERS = (ActionMaskWrapper, UnflattenAction)


def adapt_spaces(env: Env, settings: EnvSettings) -> Env:
    if isinstance(env.action_space, gym.spaces.Dict | gym.spaces.Tuple):
        env = UnflattenAction(env)
    return ActionMaskWrapper(env) if settings.action_mask else env
