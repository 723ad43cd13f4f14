"""A partially observed CartPole."""

import gymnasium as gym
import numpy as np

POSITION_INDICES = [0, 2]


class HideVelocities(gym.ObservationWrapper):
    """Keeps the cart's position and the pole's angle."""

    def __init__(self, env: gym.Env) -> None:
        super().__init__(env)
        space = env.observation_space
        assert isinstance(space, gym.spaces.Box)
        bounds = (space.low[POSITION_INDICES], space.high[POSITION_INDICES])
        self.observation_space = gym.spaces.Box(*bounds)

    def observation(self, observation: np.ndarray) -> np.ndarray:
        return observation[POSITION_INDICES]
