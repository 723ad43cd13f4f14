"""Refusing a batch size at which a user's BatchNorm layer cannot train."""

import copy

import torch
from torch import nn

from rlrun.core.errors import InputError
from rlrun.core.settings import AlgoSettings
from rlrun.nets.model import Model

BATCH_NORM_CLASSES = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d, nn.SyncBatchNorm)


def check_batch_norm(model: Model, settings: AlgoSettings, num_envs: int) -> None:
    if settings.compute_min_batch_size(num_envs) > 1:
        return
    if any(isinstance(module, BATCH_NORM_CLASSES) for module in model.modules()):
        clone = copy.deepcopy(model).train()
        obs = tuple(torch.zeros(1, *leaf.shape) for leaf in model.spaces.leaves)
        obs += (torch.zeros(1, model.state_size),) if model.state_size else ()
        try:  # one sample suffices for a feature map with several positions
            with torch.random.fork_rng(devices=[]):
                clone.compute_values(clone.encoder(obs))
        except ValueError as error:
            raise InputError(
                f"algo.batch_size={settings.batch_size} gives a minibatch of 1 sample, on which "
                "the network's BatchNorm cannot train. Choose a size above 1; for an on-policy "
                "algorithm, one that divides algo.rollout x env.num_envs."
            ) from error
