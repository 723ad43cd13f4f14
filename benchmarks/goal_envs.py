"""Registers third-party goal-conditioned envs, for `unseen_envs.py`."""

import gymnasium as gym

gym.register(
    "BitFlipping15-v0", "stable_baselines3.common.envs:BitFlippingEnv", kwargs={"n_bits": 15}
)
