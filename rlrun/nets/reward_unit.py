"""The reward that a model's value outputs count as 1."""

from typing import Any

import torch
from torch import nn

from rlrun.core.settings import AutoRewardUnit


class RewardUnit(nn.Module):
    """It is in the state dict only if it is not 1, so most models have no entry for it."""

    def __init__(self, setting: float | AutoRewardUnit) -> None:
        super().__init__()
        self.is_automatic, self.scales_returns = isinstance(setting, str), setting == "auto_return"
        self.value = 1.0 if isinstance(setting, str) else setting
        self.register_state_dict_post_hook(_save_unit)
        self.register_load_state_dict_pre_hook(_load_unit)


def _save_unit(unit: RewardUnit, state_dict: Any, prefix: str, *_: Any) -> None:
    if unit.value != 1:
        state_dict[f"{prefix}value"] = torch.tensor(unit.value, dtype=torch.float64)


def _load_unit(unit: RewardUnit, state_dict: Any, prefix: str, *_: Any) -> None:
    value = float(state_dict.pop(f"{prefix}value", 1.0))
    if value != unit.value and not unit.is_automatic:
        raise ValueError(f"It needs algo.reward_unit={value}, not {unit.value}.")
    unit.value = value
