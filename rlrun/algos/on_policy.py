"""Learning from the latest rollout, in shuffled minibatches."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar

import torch
from torch import Tensor

from rlrun.algos.agent import Agent
from rlrun.algos.context import RunContext
from rlrun.algos.settings import OnPolicySettings
from rlrun.buffers.rollout import RolloutBuffer, compute_lambda_returns
from rlrun.buffers.sequence_rollout import SequenceRolloutBuffer
from rlrun.core.specs import Array, Obs, select_rows
from rlrun.core.transition import Transition
from rlrun.nets.encoder import Inputs
from rlrun.nets.model import Model
from rlrun.nets.updater import Loss

# The input size of one forward pass without gradients. On a CPU it stays in the cache.
CPU_CHUNK_BYTES, GPU_CHUNK_BYTES = 2**20, 2**25


class OnPolicyAgent[S: OnPolicySettings, M: Model](Agent[S, M]):
    buffers = ("rollout",)
    supports_recurrence = True
    saved: ClassVar[tuple[str, ...]] = ("rollout",)

    def __init__(self, settings: S, model: M, context: RunContext) -> None:
        super().__init__(settings, model, context)
        step_bytes = sum(leaf.frame_bytes * leaf.stack for leaf in model.spaces.leaves)
        step_bytes += 4 * model.state_size
        if context.device.is_host:  # shuffling makes a second copy
            byte_count = 2 * settings.rollout * context.num_envs * step_bytes
            context.memory.reserve_bytes(byte_count, f"algo.rollout={settings.rollout}")
        chunk_bytes = CPU_CHUNK_BYTES if self.device.type == "cpu" else GPU_CHUNK_BYTES
        self._chunk_size = max(chunk_bytes // step_bytes, 64)
        self.rollout = self._create_rollout()
        # Minibatches are made of samples: single steps, or the sequences of a recurrent model.
        self._sample_count, length = settings.rollout * context.num_envs, 1
        if isinstance(self.rollout, SequenceRolloutBuffer):
            self._sample_count, length = self.rollout.sequence_slots.shape
        self._samples_per_batch = settings.batch_size // length
        self.train_step = self.add_train_step(model, self.loss)
        capture = context.executor.capture_array_function
        self._write_step = capture(self.rollout.write_step)
        self._compute_returns = capture(self._compute_lambda_returns, copy_inputs=True)
        self._run_epoch = capture(self._run_minibatch_updates, copy_inputs=True)

    @abstractmethod
    def compute_targets(self) -> tuple[Tensor, ...]:
        """The second argument of `loss`, with a row for each step of the rollout."""

    @abstractmethod
    def loss(self, obs: tuple[Tensor, ...], targets: tuple[Tensor, ...]) -> Loss: ...

    def add_transition(self, transition: Transition) -> None:
        self._write_step(transition)
        self.rollout.commit_step(transition)
        if self.rollout.is_full:
            self._learn_from_rollout()
            self.rollout.clear()

    def truncate_episodes(self, final_obs: Obs) -> None:
        self.rollout.truncate_episodes(final_obs)

    def apply_in_chunks(self, obs: Obs, function: Callable[[Inputs], Tensor]) -> Tensor:
        return torch.cat([function(self.model.encoder(x)) for x in self.split_into_chunks(obs)])

    def split_into_chunks(self, obs: Obs) -> Iterator[tuple[Tensor, ...]]:
        size, to_tensor = self._chunk_size, self.context.device.to_tensor
        for start in range(0, len(obs[0]), size):
            yield tuple(map(to_tensor, select_rows(obs, slice(start, start + size))))

    def compute_returns(
        self, reward: Array, values: Tensor, compute_value: Callable[[Inputs], Tensor]
    ) -> Tensor:
        """The rollout's lambda returns, given the `values` of `rollout.obs`."""
        device, final_values = self.context.device, None
        if self.rollout.final_slots:
            final_obs = self.rollout.concatenate_final_observations()
            final_values = device.to_array(self.apply_in_chunks(final_obs, compute_value))
        next_values = self.rollout.compute_next_values(device.to_array(values), final_values)
        return device.to_tensor(self._compute_returns(reward, next_values))

    def _create_rollout(self) -> RolloutBuffer:
        spaces, length, context = self.model.spaces, self.settings.rollout, self.context
        if (state := self.policy.recurrent_state) is None:
            return RolloutBuffer(spaces, length, context.num_envs, context.device)
        max_length = min(context.buffer.sequence_length, self.settings.batch_size)
        return SequenceRolloutBuffer(spaces, length, max_length, state, context.device)

    def _compute_lambda_returns(self, reward: Array, next_values: Array) -> Array:
        rollout, settings = self.rollout, self.settings
        reward, next_values, is_last = (
            x.reshape(rollout.shape) for x in (reward, next_values, rollout.done | rollout.terminal)
        )
        gamma, gae_lambda = settings.gamma, settings.gae_lambda
        return compute_lambda_returns(reward, next_values, is_last, gamma, gae_lambda).reshape(-1)

    def _learn_from_rollout(self) -> None:
        # The normalizer is constant from acting to learning, so both use the same policy. Only
        # the first rollout, which an untrained network collected, is encoded with new statistics.
        encoder, settings = self.model.encoder, self.settings
        encoder.observe_stacks(self.rollout.obs)
        if not self.update_count:
            encoder.apply_statistics()
        with torch.no_grad():
            targets = self.compute_targets()
        self.begin_updates()
        obs = tuple(map(self.context.device.to_tensor, self.rollout.obs))
        for _ in range(settings.epochs):
            loss = self._run_epoch(obs, targets)
        self.update_count += settings.epochs * -(-self._sample_count // self._samples_per_batch)
        self.end_updates(loss)
        encoder.apply_statistics()

    def _run_minibatch_updates(self, obs: Obs, targets: tuple[Tensor, ...]) -> Loss:
        for minibatch in self._shuffle_minibatches(obs, targets):
            loss = self.train_step(*minibatch)
        return loss

    def _shuffle_minibatches(self, obs: Obs, targets: Obs) -> Iterator[tuple[Obs, ...]]:
        rollout, size = self.rollout, self._samples_per_batch
        order = self.context.device.to_tensor(self._device_rng.permutation(self._sample_count))
        if isinstance(rollout, SequenceRolloutBuffer):
            return (
                (rollout.gather_sequences(obs, slots), select_rows(targets, slots.flatten()))
                for slots in rollout.sequence_slots[order].split(size)
            )
        split_groups = (
            zip(*(x.index_select(0, order).split(size) for x in group), strict=True)
            for group in (obs, targets)
        )
        return zip(*split_groups, strict=True)
