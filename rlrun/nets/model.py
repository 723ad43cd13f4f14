"""The base of every algorithm's model, which holds all that a saved policy consists of."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from rlrun.core.errors import InputError
from rlrun.core.settings import AlgoSettings
from rlrun.core.specs import Array
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.context_encoder import ContextInputs
from rlrun.nets.decoder import ActionDecoder
from rlrun.nets.encoder import Inputs
from rlrun.nets.layers import Torso
from rlrun.nets.normalization import RunningMeanStd
from rlrun.nets.recurrent import RecurrentTorso
from rlrun.nets.reward_unit import RewardUnit
from rlrun.utils.devices import Device


class Model(nn.Module, ABC):
    """Subclasses add networks. Methods take encoded inputs and give actions for `decoder`."""

    supports_action_mask: ClassVar[bool] = False  # whether its actions obey `get_action_mask`

    def __init__(self, settings: AlgoSettings, builder: NetworkBuilder) -> None:
        super().__init__()
        if builder.spaces.has_mask and not self.supports_action_mask:
            raise InputError(
                f"algo={settings.name} cannot apply env.action_mask, since "
                f"{type(self).__name__}.supports_action_mask is false. Use algo=ppo or algo=dqn."
            )
        self.spaces = builder.spaces
        self.network_settings = builder.settings  # with `auto` resolved
        self.encoder = builder.encoder
        self.reward_unit = RewardUnit(settings.get_reward_unit())
        self.decoder = ActionDecoder(builder.spaces.actions)

    @abstractmethod
    def compute_greedy_action(self, inputs: Inputs) -> Tensor: ...

    @abstractmethod
    def compute_values(self, inputs: Inputs) -> dict[str, Tensor]: ...

    def sample_noise(self, batch_size: int, rng: Any) -> Array:
        """The random input of `sample_action`."""
        return rng.standard_normal((batch_size, self.spaces.actions.size), np.float32)

    def sample_action(self, inputs: Inputs, noise: Tensor) -> Tensor:
        """An action from the stochastic policy, if the model has one."""
        return self.compute_greedy_action(inputs)

    @functools.cached_property
    def state_size(self) -> int:
        """The width of the recurrent state; 0 for a feed-forward model."""
        return sum(torso.state_size for torso in self._recurrent_torsos)

    def compute_next_state(self, inputs: Inputs) -> Tensor:
        """The state after one step on `inputs`. A torso that has run on them is not run again."""
        assert isinstance(inputs, ContextInputs)
        for torso in self._recurrent_torsos:
            if torso.offset not in inputs.next_states:
                torso(inputs)
        return torch.cat([state for _, state in sorted(inputs.next_states.items())], 1)

    def forward(self, *obs: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        """The exported policy: from the leaves of raw observations to the env's actions.

        A recurrent model takes its state last, and also returns the next state.
        """
        inputs = self.encoder(obs)
        action = self.decoder(self.compute_greedy_action(inputs))
        return (action, self.compute_next_state(inputs)) if self.state_size else action

    def move_to_device(self, device: Device, use_bfloat16: bool = False) -> None:
        self.to(device.torch_device)
        for module in self.modules():
            if isinstance(module, RunningMeanStd):
                module.move_arrays(device)
            elif isinstance(module, Torso):
                module.autocast_dtype = torch.bfloat16 if use_bfloat16 else None

    @functools.cached_property
    def _recurrent_torsos(self) -> list[RecurrentTorso]:
        return [module for module in self.modules() if isinstance(module, RecurrentTorso)]


def create_mode_setter(model: nn.Module) -> Callable[[bool], object]:
    """An equivalent of `model.train`, which itself costs as much as a small update."""
    modules = list(model.modules())
    if any(type(module).train is not nn.Module.train for module in modules):
        return model.train
    attributes = [vars(module) for module in modules]

    def set_training(training: bool) -> None:
        for attribute in attributes:
            attribute["training"] = training

    return set_training
