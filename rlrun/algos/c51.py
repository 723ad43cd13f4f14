"""C51 (Bellemare et al., 2017): each action's return as a distribution over evenly spaced atoms."""

from typing import Annotated, Self

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from rlrun.algos.context import RunContext
from rlrun.algos.q_learning import QAgent
from rlrun.algos.q_model import QModel, build_q_head
from rlrun.algos.return_range import ReturnRange
from rlrun.algos.reward_scaling import get_host_rewards
from rlrun.algos.settings import QSettings
from rlrun.buffers.replay import Batch
from rlrun.core.settings import Auto, Real, Size
from rlrun.core.state import State
from rlrun.core.transition import Transition
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.updater import Loss

MAX_PRIORITY = 100.0
# An automatic support extends this fraction of the observed range beyond each end of it.
SUPPORT_MARGIN = 0.2
FLOAT32_MAX = torch.finfo(torch.float32).max


class C51Settings(QSettings):
    atoms: Annotated[Size, Field(ge=2)]
    v_min: Real | Auto
    v_max: Real | Auto

    @property
    def has_automatic_support(self) -> bool:
        return "auto" in (self.v_min, self.v_max)

    def get_reward_unit(self) -> float:
        return 1.0  # logits do not depend on the size of the returns

    @model_validator(mode="after")
    def _check_support(self) -> Self:
        if self.v_min != "auto" and self.v_max != "auto" and self.v_min >= self.v_max:
            raise ValueError("algo.v_min must be below algo.v_max")
        if self.reward_unit != 1 and not isinstance(self.reward_unit, str):
            raise ValueError("algo.reward_unit has no effect here: set algo.v_min and algo.v_max")
        return self


class C51Model(QModel[C51Settings]):
    """The network gives logits, `[B, actions, atoms]`."""

    support: Tensor
    return_range: Tensor  # the returns that an automatic support covers; empty while low > high

    def __init__(self, settings: C51Settings, builder: NetworkBuilder) -> None:
        super().__init__(settings, builder)
        self._settings, is_saved = settings, settings.has_automatic_support
        self.register_buffer("support", self._compute_support(0.0, 0.0), is_saved)
        self.register_buffer("return_range", torch.tensor([FLOAT32_MAX, -FLOAT32_MAX]), is_saved)

    def fit_support(self, low: float, high: float) -> None:
        """Make the automatic ends of the support cover the returns from `low` to `high`."""
        self.return_range.copy_(torch.tensor([low, high]))
        self.support.copy_(self._compute_support(low, high))

    def _compute_support(self, low: float, high: float) -> Tensor:
        v_min, v_max = self._settings.v_min, self._settings.v_max
        # The lower limit keeps adjacent atoms distinct in float32.
        margin = SUPPORT_MARGIN * (max(high - low, 0.01 * abs(high)) or 1)
        if v_min == "auto":
            v_min = (low if v_max == "auto" else min(low, v_max)) - margin
        if v_max == "auto":
            v_max = max(high, v_min) + margin
        return torch.linspace(v_min, v_max, self._settings.atoms)

    def build_head(
        self, settings: C51Settings, builder: NetworkBuilder, features: int
    ) -> nn.Module:
        head = build_q_head(settings, builder, features, settings.atoms)
        return nn.Sequential(head, nn.Unflatten(1, (-1, settings.atoms)))

    def compute_q_values(self, outputs: Tensor) -> Tensor:
        return outputs.softmax(2) @ self.support


def project_distribution(
    returns: Tensor, probs: Tensor, v_min: float | Tensor, v_max: float | Tensor
) -> Tensor:
    """Split each return's probability between its two adjacent atoms. All are `[B, atoms]`."""
    last = returns.shape[1] - 1
    position = ((returns - v_min) * (last / (v_max - v_min))).clamp(0, last)
    below = position.long().clamp(0, last - 1)
    upper_mass = probs * (position - below)
    projected = _add_at_indices(torch.zeros_like(probs), below, probs - upper_mass)
    return _add_at_indices(projected, below + 1, upper_mass)


def _add_at_indices(base: Tensor, indices: Tensor, values: Tensor) -> Tensor:
    if base.is_cpu:
        return base.scatter_add(1, indices, values)
    # CUDA's scatter_add sums duplicates in a nondeterministic order.
    is_target = indices[:, None] == torch.arange(base.shape[1], device=base.device)[:, None]
    return base + (is_target * values[:, None]).sum(2)


class C51(QAgent[C51Settings, C51Model]):
    settings_class = C51Settings
    model_class = C51Model

    def __init__(self, settings: C51Settings, model: C51Model, context: RunContext) -> None:
        super().__init__(settings, model, context)
        low, high = model.return_range.tolist()  # not empty under train.init_from
        self.return_range = ReturnRange(settings.gamma, context.num_envs, low, high)

    def add_transition(self, transition: Transition) -> None:
        super().add_transition(transition)
        if self.settings.has_automatic_support:
            rewards = get_host_rewards(transition, self.compute_reward)
            if self.return_range.add_rewards(rewards, transition.result.terminal):
                self.model.fit_support(self.return_range.low, self.return_range.high)

    def state_dict(self) -> State:
        state = super().state_dict()
        if self.settings.has_automatic_support:
            state["return_range"] = self.return_range.state_dict()
        return state

    def load_state_dict(self, state: State) -> None:
        state = dict(state)
        if self.settings.has_automatic_support:
            self.return_range.load_state_dict(state.pop("return_range", {}))
        super().load_state_dict(state)

    def loss(self, batch: Batch) -> Loss:
        support, settings = self.model.support, self.settings
        v_min = support[0] if settings.v_min == "auto" else settings.v_min
        v_max = support[-1] if settings.v_max == "auto" else settings.v_max
        returns = batch.reward[:, None] + batch.discount[:, None] * support
        target = project_distribution(returns, self.following(batch).softmax(1), v_min, v_max)
        log_probs = self.taken(batch).log_softmax(1)
        losses = -(target * log_probs).sum(1)
        return Loss(
            (batch.weight * losses).mean(),
            {"q": log_probs.detach().exp() @ support},
            errors=losses.detach().clamp(max=MAX_PRIORITY),
        )
