"""Learning from replay: when gradient updates and target updates are due."""

from abc import abstractmethod
from collections.abc import Hashable
from typing import ClassVar

from torch import nn

from rlrun.algos.agent import Agent
from rlrun.algos.context import RunContext
from rlrun.algos.replay_builder import build_replay, build_sampler, build_storage
from rlrun.algos.reward_scaling import RewardScaler, get_host_rewards
from rlrun.algos.settings import OffPolicySettings
from rlrun.algos.target_network import TargetNetwork
from rlrun.buffers.replay import Batch, ReplayBuffer
from rlrun.buffers.samplers import UniformSampler
from rlrun.buffers.sequence_replay import SequenceReplayBuffer
from rlrun.buffers.storage import ReplayStorage
from rlrun.core.errors import InputError
from rlrun.core.specs import Obs
from rlrun.core.state import State
from rlrun.core.transition import Transition
from rlrun.nets.model import Model
from rlrun.nets.updater import Loss

MAX_UPDATES_PER_GRAPH = 8


class OffPolicyAgent[S: OffPolicySettings, M: Model](Agent[S, M]):
    buffers: ClassVar[tuple[str, ...]] = ("uniform", "prioritized", "her")
    saved: ClassVar[tuple[str, ...]] = ("replay", "target_networks", "reward_scaler")
    reward_shape: ClassVar[tuple[int, ...]] = ()
    update_period = 1  # `update` repeats its operations after this many calls

    def __init__(self, settings: S, model: M, context: RunContext) -> None:
        super().__init__(settings, model, context)
        self.target_networks: list[TargetNetwork] = []
        self.replay = self._create_replay()
        self.reward_scaler = RewardScaler(
            model.reward_unit, settings.gamma, context.executor, self.reward_shape
        )
        self._encoder = model.encoder  # a module's attributes are slow to look up
        capture = context.executor.capture_array_function
        self._store = capture(self._store_transition)
        self._run_round, self._round_size = self._run_batch_updates, 2**62
        # A user's `update` may branch in Python, so only its train steps are captured.
        if context.executor.capture_graphs and self.update.__module__.startswith("rlrun."):
            self._run_round = capture(self._run_batch_updates, get_key=self._get_graph_key)
            self._round_size = MAX_UPDATES_PER_GRAPH

    @abstractmethod
    def update(self, batch: Batch) -> Loss:
        """Call the train steps on `batch`."""

    def create_sampler(self) -> UniformSampler:
        model, context = self.model, self.context
        storage = build_storage(
            model.spaces, context, self.settings, self.reward_shape, state_size=model.state_size
        )
        return build_sampler(storage, context)

    def add_target_network(
        self, online: nn.Module, tau: float | None = None, period: int | None = None
    ) -> nn.Module:
        """A copy of `online` that follows it, by default under `algo.tau` and `target_every`."""
        tau, period = tau or self.settings.tau, period or self.settings.target_every
        self.target_networks.append(TargetNetwork(online, tau, period))
        return self.target_networks[-1].module

    def add_transition(self, transition: Transition) -> None:
        rewards = get_host_rewards(transition, self.compute_reward)
        self.reward_scaler.observe_rewards(rewards, transition.result.terminal)
        self._store(transition)
        self.replay.storage.commit_row(transition)

    def run_pending_updates(self) -> None:
        self.run_updates(self.count_pending_updates())

    def count_pending_updates(self) -> int:
        settings = self.settings
        rounds = (self.progress.steps - settings.learning_starts) // settings.update_every
        return rounds * settings.updates - self.update_count

    def run_updates(self, count: int) -> None:
        if count <= 0 or not len(self.replay):
            return
        self.begin_updates()
        self.reward_scaler.update_unit()
        self.replay.sampler.prepare_sampling()
        final_count = self.update_count + count
        for start in range(self.update_count, final_count, self._round_size):
            stop = min(start + self._round_size, final_count)
            loss = self._run_round(start, stop)
            self.update_count = stop  # replaying a graph does not run the increments
        self.end_updates(self.reward_scaler.unscale_metrics(loss))

    def truncate_episodes(self, final_obs: Obs) -> None:
        self.replay.storage.truncate_episodes(final_obs)

    def episode_columns(self, env_index: int) -> dict[str, float]:
        return {"replay_size": len(self.replay)}

    def get_replay_storage(self) -> ReplayStorage:
        return self.replay.storage

    def get_counters(self) -> State:
        target_update_count = max(
            (self.update_count // x.period for x in self.target_networks), default=0
        )
        return super().get_counters() | {"target_copies": target_update_count}

    def _create_replay(self) -> ReplayBuffer:
        settings, buffer = self.settings, self.context.buffer
        if not self.model.state_size:
            return build_replay(self.create_sampler(), self.context, settings.gamma)
        if buffer.name == "her":
            raise InputError("buffer=her cannot train network.recurrent. Use buffer=uniform.")
        if settings.batch_size % (length := buffer.sequence_length):
            raise InputError(
                f"algo.batch_size={settings.batch_size} counts steps, so a recurrent network "
                f"needs a multiple of buffer.sequence_length={length}. Change one of the two."
            )
        return SequenceReplayBuffer(self.create_sampler(), settings.gamma, length, buffer.burn_in)

    def _store_transition(self, transition: Transition) -> None:
        self._encoder.observe_stacks(transition.obs)
        state = self.policy.recurrent_state
        self.replay.storage.write_row(transition, state and state.current)
        self.replay.sampler.register_row()

    def _run_batch_updates(self, start: int, stop: int) -> Loss:
        self._encoder.apply_statistics()
        self.update_count, sampler = start, self.replay.sampler
        scales_rewards = self.reward_scaler.is_active
        for batch in self.replay.sample_batches(stop - start, self.settings.batch_size):
            if scales_rewards:
                batch = batch._replace(reward=self.reward_scaler.scale_rewards(batch.reward))
            loss = self.update(batch)
            if sampler.is_prioritized and loss.errors is not None:
                self.replay.update_priorities(batch.indices, loss.errors)
            self.update_count += 1
            for target in self.target_networks:
                if self.update_count % target.period == 0:
                    target.update_weights()
        return loss

    def _get_graph_key(self, start: int, stop: int) -> Hashable:
        """The round's size and phase, the final frames' allocation, and the targets' offsets."""
        count = stop - start
        offsets = [min((-start - 1) % x.period, count) for x in self.target_networks]
        return count, start % self.update_period, len(self.replay.storage.final_frames[0]), *offsets
