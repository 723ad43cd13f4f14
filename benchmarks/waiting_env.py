"""An env that waits 5 ms in each step, as one does for a remote simulator."""

import time
from typing import Any

import gymnasium as gym
from gymnasium.envs.classic_control import CartPoleEnv


class WaitingEnv(CartPoleEnv):
    def step(self, action: Any) -> Any:
        time.sleep(0.005)
        return super().step(action)


gym.register("Waiting-v0", WaitingEnv, max_episode_steps=500)
