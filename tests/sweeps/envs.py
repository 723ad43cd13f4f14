"""An env for sweep tests: `env.id=tests.sweeps.envs:ConstantReward`."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np


class ConstantReward(gym.Env):
    """Episodes of one step, which pays `reward`. `failure` selects how and when the env fails."""

    observation_space = gym.spaces.Box(0, 1, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, reward=1.0, failure="none", api_key=None):
        if failure == "kill_in_constructor":
            os.kill(os.getpid(), signal.SIGKILL)
        self.reward, self.failure = reward, failure

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.ones(1, np.float32), {}

    def step(self, action):
        if self.failure == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        elif self.failure == "exit":
            sys.exit(3)
        elif self.failure == "hang":
            subprocess.Popen(["sleep", "600"])
            Path(f"hanging-{os.getpid()}").touch()
            time.sleep(600)
        return np.ones(1, np.float32), self.reward, True, False, {}


gym.register("ConstantReward", ConstantReward)
