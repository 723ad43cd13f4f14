"""The learner: it owns the optimizers, and learns from the transitions that its policy collects."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from rlrun.algos.context import RunContext
from rlrun.algos.exploration import BehaviorPolicy
from rlrun.buffers.storage import ReplayStorage
from rlrun.core.errors import InputError, RunError
from rlrun.core.schedules import evaluate_schedule
from rlrun.core.settings import AlgoSettings
from rlrun.core.specs import Obs
from rlrun.core.state import State, get_saved_state, load_saved_state
from rlrun.core.transition import StepResult, Transition
from rlrun.nets.model import Model, create_mode_setter
from rlrun.nets.updater import Loss, TrainStep


class Agent[S: AlgoSettings, M: Model](ABC):
    """At each vector step, the collector calls `run_pending_updates`, then `add_transition`."""

    settings_class: ClassVar[type[AlgoSettings]]
    model_class: ClassVar[type[Model]]
    action_kinds: ClassVar[tuple[str, ...]] = ("discrete",)
    buffers: ClassVar[tuple[str, ...]]
    supports_recurrence: ClassVar[bool] = False
    saved: ClassVar[tuple[str, ...]] = (
        "model", "policy", "train_steps", "rng", "update_count", "metrics",
    )  # fmt: skip

    state_dict = get_saved_state
    load_state_dict = load_saved_state

    def __init__(self, settings: S, model: M, context: RunContext) -> None:
        recurrent = model.network_settings.recurrent
        if recurrent != "none" and not (self.supports_recurrence and model.state_size):
            raise InputError(
                f"algo={settings.name} cannot train network.recurrent={recurrent}. Use algo=ppo, "
                "pqn or dqn, or give it earlier observations with env.stack."
            )
        self.settings, self.model, self.context = settings, model.eval(), context
        self.progress, self.rng = context.progress, context.rng
        self.device = context.device.torch_device
        self.policy = self.create_policy()
        self.train_steps: list[TrainStep] = []
        self.update_count = 0
        self._device_rng = context.device.wrap_generator(self.rng)
        self._set_training = create_mode_setter(model)
        self._metrics: dict[str, float] = {}
        self._last_loss: Loss | None = None

    @abstractmethod
    def create_policy(self) -> BehaviorPolicy:
        """Called once, when `settings`, `model` and `context` are set."""

    @abstractmethod
    def add_transition(self, transition: Transition) -> None: ...

    @abstractmethod
    def truncate_episodes(self, final_obs: Obs) -> None:
        """Treat every running episode as truncated at `final_obs`."""

    def run_pending_updates(self) -> None:
        """Run the gradient updates that are due while the envs step asynchronously."""
        return

    def compute_reward(self, result: StepResult) -> np.ndarray:
        """The reward to learn from."""
        return result.reward

    def episode_columns(self, env_index: int) -> dict[str, float]:
        """Further columns of episodes.csv for the episode that just ended."""
        return {}

    def get_replay_storage(self) -> ReplayStorage | None:
        return None

    def get_counters(self) -> State:
        """Totals for the run's summary."""
        return {"updates": self.update_count, "reward_unit": self.model.reward_unit.value}

    def add_train_step(
        self, module: nn.Module, loss: Callable[..., Loss], **overrides: Any
    ) -> TrainStep:
        """An optimizer of `module` for `loss`. `overrides` replace keys of `algo`, such as `lr`."""
        settings = type(self.settings).model_validate(self.settings.model_dump() | overrides)
        self.train_steps.append(TrainStep(module, loss, settings, self.context.executor))
        return self.train_steps[-1]

    def sample_noise(self, *shape: int) -> Tensor:
        """Standard normal noise for a loss, which may not draw random numbers itself."""
        return self.context.device.to_tensor(self._device_rng.standard_normal(shape, np.float32))

    def begin_updates(self) -> None:
        self._set_training(True)
        factor = evaluate_schedule(self.settings.lr_schedule, self.progress)
        self._metrics["lr"] = self.settings.lr * factor
        for train_step in self.train_steps:
            train_step.set_lr_factor(factor)

    def end_updates(self, last_loss: Loss) -> None:
        self._set_training(False)
        self._last_loss = last_loss
        if self.context.executor.is_synchronous:  # otherwise when the metrics are read
            _check_loss(last_loss.total.item())

    @property
    def metrics(self) -> dict[str, float]:
        """The latest update's metrics. On a GPU, reading them waits for that update."""
        if (loss := self._last_loss) is not None:
            tensors, self._last_loss = {"loss": loss.total, **loss.metrics}, None
            self._metrics |= {name: x.detach().mean().item() for name, x in tensors.items()}
            _check_loss(self._metrics["loss"])
        return self._metrics

    @metrics.setter
    def metrics(self, values: dict[str, float]) -> None:
        self._metrics = values


def _check_loss(total: float) -> None:
    """Divergence persists, so checking only some of the losses detects it."""
    if not math.isfinite(total):
        raise RunError(f"The loss is {total}. Try a lower algo.lr.")
