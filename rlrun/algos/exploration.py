"""Behavior policies, which select the actions of training. They need no optimizer."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rlrun.algos.context import RunContext
from rlrun.algos.q_model import ActionValueModel, mask_q_values
from rlrun.buffers.recurrent_state import RecurrentState
from rlrun.core.schedules import compute_ladder_exponents, evaluate_schedule
from rlrun.core.specs import Array, Obs
from rlrun.core.state import State, Stateful
from rlrun.nets.layers import list_noisy_layers, resample_noise
from rlrun.nets.model import Model
from rlrun.utils.devices import to_numpy


class BehaviorPolicy(Stateful, ABC):
    """State that lasts for an episode is listed in `saved`, and reset in `end_episode`."""

    def __init__(self, model: Model, context: RunContext) -> None:
        self.model, self.context = model, context
        self.recurrent_state: RecurrentState | None = None
        if size := model.state_size:
            self.recurrent_state = RecurrentState(context.num_envs, size, context.device)

    @abstractmethod
    def select_action(self, obs: Obs) -> np.ndarray:
        """An action for each env, as the network encodes it."""

    def end_episode(self, env_index: int) -> dict[str, float]:
        """Returns further columns of episodes.csv."""
        return {}

    def compile_inference_function(self, function: Callable[..., Tensor]) -> Callable[..., Tensor]:
        """Turn `function(inputs, *tensors)` into a function of `(obs, *arrays)`.

        For a recurrent model it also computes the next state, so it must be called at every step.
        """
        if self.recurrent_state is not None:
            return self._compile_recurrent_function(function, self.recurrent_state)
        encode, leaf_count = self.model.encoder.forward, len(self.model.spaces.leaves)
        to_tensor = self.context.device.to_tensor
        run = self.context.executor.compile_inference_function(
            lambda *tensors: function(encode(tensors[:leaf_count]), *tensors[leaf_count:])
        )
        return lambda obs, *arrays: run(*map(to_tensor, obs + arrays))

    def state_dict(self) -> State:
        state = super().state_dict()
        if self.recurrent_state is not None:
            state["recurrent_state"] = self.recurrent_state.state_dict()
        return state

    def load_state_dict(self, state: State) -> None:
        state = dict(state)
        if self.recurrent_state is not None:
            self.recurrent_state.load_state_dict(state.pop("recurrent_state", {}))
        super().load_state_dict(state)

    def _compile_recurrent_function(
        self, function: Callable[..., Tensor], state: RecurrentState
    ) -> Callable[..., Tensor]:
        model, device, count = self.model, self.context.device, len(self.model.spaces.leaves) + 1

        def compute_step(*tensors: Tensor) -> tuple[Tensor, Tensor]:
            inputs = model.encoder(tensors[:count])
            return function(inputs, *tensors[count:]), model.compute_next_state(inputs)

        run = self.context.executor.compile_inference_function(compute_step)

        def run_step(obs: Obs, *arrays: Array) -> Tensor:
            output, next_state = run(*map(device.to_tensor, (*obs, state.current, *arrays)))
            state.next[:] = device.to_array(next_state)
            return output

        return run_step


class EpsilonGreedyPolicy(BehaviorPolicy):
    """With `schedule.persistence`, a random action tends to be repeated, which builds momentum."""

    saved = ("max_q_values", "repeated_actions")

    def __init__(self, model: ActionValueModel, context: RunContext) -> None:
        super().__init__(model, context)
        self.max_q_values = np.full(context.num_envs, -np.inf)  # of each running episode
        self.repeated_actions = np.full(context.num_envs, -1)  # the last action, if it was random
        self._base_epsilon, self.epsilon = 1.0, np.ones(context.num_envs)
        [self._action_count] = model.spaces.actions.counts
        self._exponents = compute_ladder_exponents(context.exploration, context.num_envs)
        capture = context.executor.capture_array_function
        self._compute_q_values = capture(
            self.compile_inference_function(
                lambda x: mask_q_values(model.compute_q_values(model.net(x)), x)
            )
        )
        self._has_mask = model.spaces.has_mask
        self._noisy_layers = list_noisy_layers(model.net)
        self._resample_noise = capture(functools.partial(resample_noise, self._noisy_layers))

    def select_action(self, obs: Obs) -> np.ndarray:
        schedule, rng, env_count = self.context.exploration, self.context.rng, self.context.num_envs
        if self._noisy_layers:
            self._resample_noise()
        if (base := evaluate_schedule(schedule, self.context.progress)) != self._base_epsilon:
            self._base_epsilon, self.epsilon = base, base**self._exponents
        draws = rng.random((2, env_count))
        is_random = draws[0] < self.epsilon
        if not np.count_nonzero(is_random) and not schedule.persistence:
            return self._evaluate_actions(obs).argmax(1)
        q_values = None
        if self._has_mask:  # the values show the mask, which saves a GPU a second download
            q_values = self._evaluate_actions(obs)
            is_valid = q_values != -np.inf
            counts = is_valid.cumsum(1)
            action = (counts > (draws[1] * counts[:, -1])[:, None]).argmax(1)
            self.repeated_actions[~is_valid[np.arange(env_count), self.repeated_actions]] = -1
        else:
            action = (draws[1] * self._action_count).astype(int)
        if schedule.persistence:
            repeats = (self.repeated_actions >= 0) & (rng.random(env_count) < schedule.persistence)
            is_random |= repeats
            action = np.where(repeats, self.repeated_actions, action)
            self.repeated_actions = np.where(is_random, action, -1)
        if q_values is None:
            # The forward pass is skipped if no env needs it and each episode has a max_q to log.
            can_skip = np.count_nonzero(is_random) == env_count and self.recurrent_state is None
            if can_skip and self.max_q_values.min() > -np.inf:
                return action
            q_values = self._evaluate_actions(obs)
        return np.where(is_random, action, q_values.argmax(1))

    def end_episode(self, env_index: int) -> dict[str, float]:
        epsilon, max_q = float(self.epsilon[env_index]), float(self.max_q_values[env_index])
        self.max_q_values[env_index], self.repeated_actions[env_index] = -np.inf, -1
        return {"epsilon": epsilon, "max_q": max_q * self.model.reward_unit.value}

    def _evaluate_actions(self, obs: Obs) -> np.ndarray:
        q_values = to_numpy(self._compute_q_values(obs))
        self.max_q_values = np.maximum(self.max_q_values, np.maximum.reduce(q_values, 1))
        return q_values


class CorrelatedNoise(Stateful):
    """Standard normal noise, correlated between steps, which builds momentum."""

    saved = ("value",)

    def __init__(self, shape: tuple[int, int], correlation: float, rng: Any) -> None:
        self._correlation, self._rng = correlation, rng
        self.value: Array = rng.standard_normal(shape, np.float32)

    def sample_noise(self) -> Array:
        innovation = self._rng.standard_normal(self.value.shape, np.float32)
        scale = math.sqrt(1 - self._correlation**2)
        self.value[:] = self._correlation * self.value + scale * innovation
        return self.value


class SamplingPolicy(BehaviorPolicy):
    """Acts by `model.sample_action`. For the first `warmup_steps`, actions are uniform."""

    saved = ("noise",)

    def __init__(
        self,
        model: Model,
        context: RunContext,
        noise_correlation: float = 0.0,
        warmup_steps: int = 0,
    ) -> None:
        super().__init__(model, context)
        self._rng, self._warmup_steps = context.device.wrap_generator(context.rng), warmup_steps
        actions = model.spaces.actions
        shape, self._action_kind = (context.num_envs, actions.size), actions.kind
        self._continuous_columns = slice(len(actions.counts) - actions.size, None)
        self.noise = CorrelatedNoise(shape, noise_correlation, self._rng)
        sample_action = self.compile_inference_function(model.sample_action)
        self._sample_action = context.executor.capture_array_function(
            lambda obs: sample_action(obs, self._sample_noise())
        )

    def select_action(self, obs: Obs) -> np.ndarray:
        if self.context.progress.steps < self._warmup_steps:
            # erf maps standard normal noise to the uniform distribution on (-1, 1).
            return to_numpy(torch.erf(torch.as_tensor(self._sample_noise()) / math.sqrt(2)))
        return to_numpy(self._sample_action(obs))

    def _sample_noise(self) -> Array:
        if self._action_kind == "continuous":
            return self.noise.sample_noise()
        noise = self.model.sample_noise(self.context.num_envs, self._rng)
        if self._action_kind == "mixed":
            columns = self._continuous_columns
            noise[:, columns] = self.noise.sample_noise()[:, columns]
        return noise
