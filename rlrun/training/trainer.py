"""The one training loop."""

import contextlib
import math
from typing import Any

from rlrun.algos.agent import Agent
from rlrun.algos.off_policy import OffPolicyAgent
from rlrun.core.credentials import redact_text
from rlrun.core.errors import Interrupted, RunError
from rlrun.core.settings import Config
from rlrun.core.state import State, Stateful
from rlrun.storage.checkpoints import Checkpoint, CheckpointStore, check_user_state
from rlrun.storage.models import check_finite
from rlrun.storage.run_directory import Run
from rlrun.training.callback_list import CallbackList
from rlrun.training.collector import Collector
from rlrun.utils.process import GlobalGenerators
from rlrun.utils.signals import StopRequest


class Trainer(Stateful):
    # Restoring the envs replays them, which may draw from the global generators: those come last.
    saved = ("progress", "agent", "collector", "callbacks", "timer", "finish_reason", "generators")

    def __init__(
        self,
        config: Config,
        run: Run,
        agent: Agent[Any, Any],
        collector: Collector,
        callbacks: CallbackList,
        stop_request: StopRequest,
    ) -> None:
        self.config, self.run, self.agent, self.collector = config, run, agent, collector
        self.callbacks, self.stop_request = callbacks, stop_request
        self.progress, self.timer = agent.progress, agent.context.executor.timer
        self.generators = GlobalGenerators()
        self.checkpoints = CheckpointStore(run.checkpoint_directory, agent.get_replay_storage())
        self.status = "running"
        self.finish_reason: str | None = None  # set if the run finishes before its budget
        self.is_exact_resume = True
        self.metrics: dict[str, float] = {}  # callbacks set these, and loggers write them
        self.summary: State = {  # callbacks add to it
            "resumed_from": None,
            "checkpoint_step": None,
            "inexact_resumes": [],
            "finished_results": [],
        }

    @property
    def is_last_budget(self) -> bool:
        """False while the run follows an entry of `train.budget_history`."""
        progress, settings = self.progress, self.config.train
        budget = progress.step_budget, progress.episode_budget
        return budget == (settings.steps, settings.episodes)

    def train(self) -> None:
        """Train to the end of the budget, or until a callback calls `request_finish`."""
        with self.stop_request.install_handlers():
            try:
                self._start_training()
                self._train_through_budgets()
                self._end_training("finished")
            except Interrupted:
                self._end_training("interrupted")
                raise
            except Exception as error:
                self.summary["error"] = redact_text(f"{type(error).__name__}: {error}")
                with contextlib.suppress(Exception):  # the first error names the cause
                    self._end_training("failed")
                error.add_note(f"The run failed at step {self.progress.steps:,}.")
                raise

    def request_finish(self, reason: str) -> None:
        """Finish after the current step, as at the end of the budget. The first `reason` is kept.

        A request at the budget's last step or later has no effect.
        """
        if self.finish_reason is None and self.status == "running" and self.progress.fraction < 1:
            self.finish_reason = str(reason)

    def run_step(self) -> None:
        for episode in self.collector.collect_step():
            self.progress.episodes += 1
            self.callbacks.call_hook("on_episode_end", self, episode)
        for on_step in self.callbacks.step_hooks:
            on_step(self)

    def save_checkpoint(self) -> None:
        if not (steps := self.progress.steps):
            return
        check_finite(self.agent.model.state_dict())
        with self.timer.measure_seconds("checkpoints"):
            self.callbacks.call_hook("on_checkpoint", self)
            state = self.state_dict()
            check_user_state(state, RunError)
            self.checkpoints.save_checkpoint(steps, state, self.config.to_dict())
        self.summary["checkpoint_step"] = steps

    def restore_checkpoint(self, checkpoint: Checkpoint) -> None:
        self.load_state_dict(checkpoint.state)
        if checkpoint.lost_rows:
            assert isinstance(self.agent, OffPolicyAgent)
            self.agent.replay.sampler.exclude_rows(checkpoint.lost_rows)
        self.summary["resumed_from"] = self.summary["checkpoint_step"] = self.progress.steps

    def _start_training(self) -> None:
        if not self.progress.steps:
            self.collector.reset()
        self.timer.end_startup()
        self.callbacks.call_hook("on_train_start", self)
        if self.progress.steps:
            self.callbacks.call_hook("on_resume", self)

    def _train_through_budgets(self) -> None:
        """An extended run is repeated under each of its budgets, since schedules depend on them."""
        progress, settings = self.progress, self.config.train
        budgets = [(x.steps, x.episodes, x.until_step) for x in settings.budget_history]
        last_budget = settings.steps, settings.episodes, math.inf
        finished_budgets = [
            (result["step_budget"], result["episode_budget"])
            for result in self.summary["finished_results"]
            if result["steps"] <= progress.steps
        ]
        budgets = [x for x in budgets if progress.steps <= x[2] and x[:2] not in finished_budgets]
        for steps, episodes, until_step in (*budgets, last_budget):
            progress.step_budget, progress.episode_budget = steps, episodes
            while progress.fraction < 1 and progress.steps < until_step:
                if self.finish_reason is not None and progress.steps:
                    break
                self.stop_request.raise_if_requested()
                self.run_step()
            if until_step == math.inf:
                self.collector.close()  # an env may allow only one instance at a time
            if progress.fraction >= 1 or until_step == math.inf:
                self.callbacks.call_hook("on_budget_reached", self)
            if progress.steps >= until_step:
                self.finish_reason = None  # the repeated run was extended from this step

    def _end_training(self, status: str) -> None:
        self.status = status
        self.callbacks.call_hook_despite_errors("on_train_end", self)
