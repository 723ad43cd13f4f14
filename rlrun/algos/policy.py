"""A trained model, on NumPy arrays."""

import logging
from typing import Any

import numpy as np
import torch

from rlrun.algos.policy_inputs import extract_leaves, validate_state
from rlrun.algos.reward_scaling import VALUE_NAMES
from rlrun.core.errors import InputError
from rlrun.core.specs import Obs, get_newest_mask
from rlrun.nets.encoder import Inputs
from rlrun.nets.model import Model
from rlrun.utils.devices import Device, to_numpy

type PolicyState = np.ndarray | None  # None at an episode's start, and if feed-forward

log = logging.getLogger(__name__)


class Policy:
    """Observations are batches, as the configured env returns them.

    For a Dict or Tuple space, that is the same structure with a batch in each leaf, and so are
    actions. Under `env.action_mask`, the argument `action_mask` replaces the entry of that name.
    """

    def __init__(self, model: Model, device: torch.device | str = "cpu") -> None:
        self.device = Device(device)
        model.move_to_device(self.device)
        self.model, self.spaces = model.eval(), model.spaces
        self._should_warn_of_state = model.state_size > 0

    def act(
        self,
        observations: Any,
        sample: bool = False,
        rng: np.random.Generator | None = None,
        *,
        action_mask: Any = None,
    ) -> Any:
        """The greedy actions; with `sample`, draws from a stochastic policy."""
        obs, _ = extract_leaves(self.spaces, observations, action_mask)
        if self._should_warn_of_state:
            self._should_warn_of_state = False
            log.warning(
                "This policy is recurrent, and act() takes each observation as the first of an "
                "episode. Use predict(observation, state) to follow an episode."
            )
        action, _ = self.compute_step(obs, None, _select_generator(sample, rng))
        return self.spaces.actions.unflatten_batch(action)

    def predict(
        self,
        observation: Any,
        state: PolicyState = None,
        episode_start: Any = None,
        *,
        action_mask: Any = None,
        sample: bool = False,
        rng: np.random.Generator | None = None,
    ) -> tuple[Any, PolicyState]:
        """The action for one observation or a batch, and the `state` of the next call.

        `episode_start` marks the rows of a batch whose state is reset first.
        """
        obs, is_single = extract_leaves(self.spaces, observation, action_mask, allow_single=True)
        state = validate_state(state, episode_start, len(obs[0]), self.model.state_size)
        action, state = self.compute_step(obs, state, _select_generator(sample, rng))
        if is_single:
            single_state = None if state is None else state[0]
            return self.spaces.actions.unflatten_action(action[0]), single_state
        return self.spaces.actions.unflatten_batch(action), state

    @torch.inference_mode()
    def values(
        self, observations: Any, state: PolicyState = None, *, action_mask: Any = None
    ) -> dict[str, np.ndarray]:
        """A masked action's values are minus infinity."""
        obs, _ = extract_leaves(self.spaces, observations, action_mask)
        state = validate_state(state, None, len(obs[0]), self.model.state_size)
        units = dict.fromkeys(VALUE_NAMES, self.model.reward_unit.value)
        tensors = self.model.compute_values(self._encode_leaves(obs, state))
        values = {name: to_numpy(value) * units.get(name, 1) for name, value in tensors.items()}
        if self.spaces.has_mask:
            mask = get_newest_mask(obs)
            for value in values.values():
                if value.shape == mask.shape:
                    value[~mask] = -np.inf
        return values

    def best(
        self, observations: Any, state: PolicyState = None, *, action_mask: Any = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The greedy action for each observation, and its value, for models of action values."""
        values = self.values(observations, state, action_mask=action_mask)
        action_values = values.get("u", values.get("q"))
        if action_values is None:
            raise InputError("This model has no action values. Use act() and values().")
        return self.predict(observations, state, action_mask=action_mask)[0], action_values.max(1)

    @torch.inference_mode()
    def compute_step(
        self, obs: Obs, state: PolicyState, rng: np.random.Generator | None = None
    ) -> tuple[np.ndarray, PolicyState]:
        """The actions and the next state, for validated leaves. It samples if `rng` is given."""
        model, inputs = self.model, self._encode_leaves(obs, state)
        if rng is None:
            action = model.compute_greedy_action(inputs)
        else:
            noise = self.device.to_tensor(model.sample_noise(len(obs[0]), rng))
            action = model.sample_action(inputs, noise)
        state = to_numpy(model.compute_next_state(inputs)) if model.state_size else None
        return model.decoder.decode_array(to_numpy(action)), state

    def sample_uniform_action(self, obs: Obs, index: int, rng: np.random.Generator) -> np.ndarray:
        """A random valid action of a discrete space, for the row `index` of validated leaves."""
        space = self.spaces.actions
        if self.spaces.has_mask:
            scores = get_newest_mask(obs)[index] + rng.random(sum(space.counts))
            choices = np.array([x.argmax() for x in np.split(scores, np.cumsum(space.counts)[:-1])])
        else:
            choices = rng.integers(space.counts)
        return (space.low + choices).reshape(space.shape)

    def _encode_leaves(self, obs: Obs, state: PolicyState) -> Inputs:
        if size := self.model.state_size:
            obs = (*obs, np.zeros((len(obs[0]), size), np.float32) if state is None else state)
        return self.model.encoder(tuple(map(self.device.to_tensor, obs)))


def _select_generator(sample: bool, rng: np.random.Generator | None) -> np.random.Generator | None:
    return (rng or np.random.default_rng()) if sample else None
