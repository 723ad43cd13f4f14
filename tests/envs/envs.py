"""Envs and wrappers that users bring. Unless stated otherwise, the best score is 5."""

import gymnasium as gym
import numpy as np
import torch
from gymnasium import spaces, wrappers
from torch import nn

from tests.envs.worker_envs import Cue, register_env


def get_env_overrides(name, **kwargs):
    keys = [f"env.kwargs.{key}={value}" for key, value in kwargs.items()]
    return ["env=gym", f"env.id=tests.envs.envs:{name}-v0", *keys]


def create_time_limited_env(limit):
    return wrappers.TimeLimit(Cue(length=None), limit)


gym.register("TimeLimited-v0", create_time_limited_env)


@register_env
class ImageCue(Cue):
    """Sets the first or the second half of the rows to `value`."""

    def __init__(self, shape=(8, 8, 3), dtype="float32", high=1.0, value=1.0, **kwargs):
        super().__init__(**kwargs)
        self.observation_space = spaces.Box(0, high, tuple(shape), np.dtype(dtype).type)
        self.value = value

    def create_observation(self, cue):
        image = np.zeros(self.observation_space.shape, self.observation_space.dtype)
        image[..., 4 * cue : 4 * cue + 4, :] = self.value
        return image


@register_env
class ArrayResults(Cue):
    """Episodes differ in length, so an evaluation mixes active and inactive envs."""

    def step(self, action):
        observation, reward, terminated, _, info = super().step(action)
        if self.cue:
            reward, terminated = 5 * reward, True
        return observation, np.array([reward]), np.array([terminated]), np.array([False]), info


@register_env
class VectorReward(Cue):
    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, np.array([reward, reward]), *rest


@register_env
class FourValueStep(Cue):
    def step(self, action):
        return self.create_observation(self.cue), 0.0, False, {}


@register_env
class SlicedStep(Cue):
    def step(self, action):
        return super().step(action)[:4]


@register_env
class UnseededReset(Cue):
    def reset(self):
        return super().reset()[0]


@register_env
class ResetWithoutInfo(Cue):
    def reset(self, **kwargs):
        return super().reset(**kwargs)[0]


@register_env
class WrongDtype(Cue):
    observation_space = spaces.Box(0, 255, (1,), np.uint8)

    def create_observation(self, cue):
        return np.array([0.25 + cue / 2])


@register_env
class FailingConstructor(Cue):
    def __init__(self, is_type_error):
        self.load_calibration(TypeError if is_type_error else KeyError)

    def load_calibration(self, error_class):
        raise error_class("no calibration")


@register_env
class Payout(Cue):
    """One step, in which action i pays `rewards[i]`."""

    def __init__(self, rewards):
        super().__init__()
        self.rewards, self.action_space = rewards, spaces.Discrete(len(rewards))

    def step(self, action):
        return self.create_observation(self.cue), self.rewards[action], True, False, {}


@register_env
class Growing(Cue):
    """Rewards double at each step up to the 20th, and are small again after it."""

    def __init__(self, **kwargs):
        super().__init__(length=45, **kwargs)

    def step(self, action):
        self.reward = 2.0**self.step_count if self.step_count < 20 else 1.0
        return super().step(action)


def create_preprocessed_env(**kwargs):
    """The preprocessing that is customary for PPO on MuJoCo."""
    env = wrappers.NormalizeObservation(wrappers.RecordEpisodeStatistics(Cue(**kwargs)))
    env = wrappers.TransformObservation(env, lambda x: np.clip(x, -5, 5), env.observation_space)
    return wrappers.TransformReward(wrappers.NormalizeReward(env), lambda x: np.clip(x, -10, 10))


gym.register("Preprocessed-v0", create_preprocessed_env)


class SquareObservation(gym.ObservationWrapper):
    def observation(self, observation):
        return observation**2


class SubtractRunningMean(gym.ObservationWrapper):
    total, count = 0.0, 0

    def observation(self, observation):
        self.total, self.count = self.total + observation, self.count + 1
        return observation - self.total / self.count


class GymStyleNormalizer(gym.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        self.obs_rms = wrappers.utils.RunningMeanStd(shape=env.observation_space.shape)


class SumReward(gym.RewardWrapper):
    def reward(self, reward):
        return reward.sum()


class DecayingBonus(gym.RewardWrapper):
    count = 0

    def reward(self, reward):
        self.count += 1
        return reward + 1 / self.count


class RepeatTwice(gym.Wrapper):
    def step(self, action):
        self.env.step(action)
        return self.env.step(action)


class ScaleReward(gym.RewardWrapper):
    def __init__(self, env, factor):
        super().__init__(env)
        self.factor = factor

    def reward(self, reward):
        return self.factor * reward


class BatchNormTorso(nn.Sequential):
    def __init__(self, shapes):
        super().__init__(nn.Linear(shapes[0][0], 4), nn.BatchNorm1d(4))


@register_env
class ConsumesArguments(Cue):
    def __init__(self, options):
        super().__init__(length=1)
        self.payout = options.pop("payout", 0)

    def step(self, action):
        return self.create_observation(self.cue), self.payout, True, False, {}


class SubtractLifetimeMean(gym.Wrapper):
    total = count = 0

    def reset(self, **kwargs):
        observation, info = self.env.reset(**kwargs)
        return self.center_observation(observation), info

    def step(self, action):
        observation, *rest = self.env.step(action)
        return self.center_observation(observation), *rest

    def center_observation(self, observation):
        self.total, self.count = self.total + observation, self.count + 1
        return observation - self.total / self.count


class SubtractEpisodeMean(SubtractLifetimeMean):
    def reset(self, **kwargs):
        self.total = self.count = 0
        return super().reset(**kwargs)


@register_env
class RareBonus(Cue):
    """Pays a bonus of 1000 once, at its 20th step of all."""

    total_step_count = 0

    def step(self, action):
        self.total_step_count += 1
        observation, reward, *rest = super().step(action)
        return observation, reward + 1000 * (self.total_step_count == 20), *rest


@register_env
class TorchDraws(Cue):
    def create_observation(self, cue):
        return super().create_observation(cue) + torch.rand(1).item()
