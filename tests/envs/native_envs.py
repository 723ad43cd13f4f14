"""Envs that have only a vector entry point."""

import gymnasium as gym
import numpy as np
import torch
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space


class Countdown(gym.vector.VectorEnv):
    """Observes the steps that remain, from 1 to 4, and pays 1 for action 1. It reuses its arrays.

    With `is_blind` it observes 0, so the last observation of an episode is like any other.
    """

    single_observation_space = spaces.Box(0, 4, (1,))
    single_action_space = spaces.Discrete(2)

    def __init__(self, num_envs, mode, uses_torch=False, is_blind=False, render_mode=None):
        self.num_envs, self.mode, self.render_mode = num_envs, AutoresetMode(mode), render_mode
        self.metadata = {"autoreset_mode": self.mode, "render_fps": 10}
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.convert, self.is_blind = torch.from_numpy if uses_torch else np.asarray, is_blind
        self.remaining = np.zeros((num_envs, 1), np.float32)
        self.lengths = np.zeros(num_envs, int)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        honors_mask = options and self.mode == AutoresetMode.DISABLED
        self.start_episodes(options["reset_mask"] if honors_mask else np.ones(self.num_envs, bool))
        return self.create_observations(), {}

    def step(self, actions):
        assert isinstance(actions, type(self.convert(self.lengths)))
        was_done = self.remaining[:, 0] == 0
        assert self.mode == AutoresetMode.NEXT_STEP or not was_done.any()
        self.remaining -= 1
        self.start_episodes(was_done)
        reward, done = np.asarray(actions) * ~was_done, self.remaining[:, 0] == 0
        info = {"total": self.convert(self.lengths.copy())}
        if self.mode == AutoresetMode.SAME_STEP and done.any():
            info = {
                "final_info": info,
                "_final_info": done,
                "total": self.convert(0 * self.lengths),
            }
            info["final_obs"] = self.create_observations() * 1
            self.start_episodes(done)
        flags = map(self.convert, (reward, done, np.zeros_like(done)))
        return self.create_observations(), *flags, info

    def start_episodes(self, mask):
        mask = np.asarray(mask)
        self.remaining[mask, 0] = self.lengths[mask] = self.np_random.integers(1, 5, mask.sum())

    def create_observations(self):
        return self.convert(0 * self.remaining if self.is_blind else self.remaining)

    def render(self):
        return [np.full((4, 4, 3), x, np.uint8) for x in self.remaining[:, 0]]


gym.register("Countdown-v0", vector_entry_point=Countdown)
