"""Ape-X (Horgan et al., 2018): DQN whose experience comes from many actors."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
import torch
from pydantic import Field

from rlrun.algos.context import RunContext
from rlrun.algos.dqn import DQN, DQNSettings
from rlrun.algos.exploration import EpsilonGreedyPolicy
from rlrun.algos.q_learning import QAgent, of_action
from rlrun.algos.q_model import QModel, mask_q_values
from rlrun.algos.replay_builder import build_sampler, build_storage
from rlrun.buffers.gaps import RowRange
from rlrun.buffers.replay import ReplayBuffer
from rlrun.buffers.samplers import PrioritizedSampler
from rlrun.core.errors import InputError
from rlrun.core.settings import Device, Size
from rlrun.core.specs import Array, Obs
from rlrun.core.state import State
from rlrun.core.transition import StepResult, Transition
from rlrun.utils.devices import to_numpy
from rlrun.utils.resources import PROCESS_BYTES
from rlrun.utils.seeding import Stream, create_generator

PRIORITY_BATCH_SIZE = 256


class ApexSettings(DQNSettings):
    actors: Annotated[Size, Field(le=4096)]
    actor_device: Device
    handover: Size
    handover_episodes: bool
    hold_ratio: bool
    skip_key: str | None

    @property
    def actor_count(self) -> int:
        return self.actors


class SharedSampler(PrioritizedSampler):
    """Samples the transition batches of many actors.

    Each batch repeats the rows that its first stack and its last return need. Those rows have
    priority 0, so they are never sampled.
    """

    saved = ("transition_count",)
    transition_count = 0

    def __len__(self) -> int:
        return self.transition_count

    def exclude_rows(self, ranges: Sequence[RowRange]) -> None:
        super().exclude_rows(ranges)
        self.transition_count = int((self.priorities.weights > 0).sum())

    def append_rows(self, rows: State, context_row_count: int, errors: np.ndarray) -> None:
        """`errors` belong to the transitions after the first `context_row_count` rows."""
        storage, start = self.storage, self.storage.row_count
        storage.set_row_count(start + len(rows["frames"][0]) // storage.row_width)
        storage.import_rows(start, storage.row_count, rows)
        # The oldest remaining rows have lost the frames before them.
        evicted = storage.get_slots(start, storage.row_count + storage.layout.stack - 1)
        self.transition_count += len(errors) - int((self.priorities.weights[evicted] > 0).sum())
        self.priorities.set_weights(evicted, self.device.create_zeros((len(evicted),), np.float32))
        if len(errors):
            slots = evicted[context_row_count * storage.row_width :][: len(errors)]
            self.set_priorities(slots, self.device.upload_array(errors))


class Apex(QAgent[ApexSettings, QModel[ApexSettings]]):
    """The learner."""

    settings_class = ApexSettings
    model_class = QModel
    buffers = ("prioritized",)
    supports_recurrence = False

    loss = DQN.loss

    def create_sampler(self) -> SharedSampler:
        settings, context, spaces = self.settings, self.context, self.model.spaces
        stack = spaces.leaves[0].stack
        _check_settings(settings, stack, context)
        repeated_fraction = (stack - 1 + settings.n_step) / -(
            -settings.handover // context.num_envs
        )
        slot_count = math.ceil(context.buffer.capacity * (1 + repeated_fraction))
        storage = build_storage(spaces, context, settings, slot_count=slot_count)
        rng = create_generator(context.seed, Stream.BUFFER)
        return SharedSampler(storage, rng, context.buffer, context.progress)

    def reserve_actor_memory(self) -> None:
        count = self.settings.actors
        self.context.memory.reserve_bytes(count * PROCESS_BYTES, f"algo.actors={count}")

    def add_transitions(self, batch: State) -> None:
        """Add the result of an actor's `export_transitions`."""
        sampler, errors = self.replay.sampler, batch["errors"]
        assert isinstance(sampler, SharedSampler)
        sampler.append_rows(batch["rows"], batch["context_row_count"], errors)
        fields = batch["rows"]["fields"]
        self.reward_scaler.observe_rewards(np.ravel(fields["reward"]), np.ravel(fields["terminal"]))
        first = batch["context_row_count"] * self.context.num_envs
        new_frames = (frames[first : first + len(errors)] for frames in batch["rows"]["frames"])
        self.model.encoder.observe_frames(tuple(map(self.context.device.upload_array, new_frames)))


class ApexActor:
    """Collects transitions and computes their initial priorities. It has no optimizer."""

    def __init__(
        self, settings: ApexSettings, model: QModel[ApexSettings], context: RunContext
    ) -> None:
        self.settings, self.model, self.context = settings, model.eval(), context
        self.policy = EpsilonGreedyPolicy(model, context)
        storage = build_storage(
            model.spaces, context, settings.model_copy(update={"batch_size": 1})
        )
        self.replay = ReplayBuffer(build_sampler(storage, context), settings.gamma)
        self.exported_row_count = 0
        self._in_play_score = 0.0

    def run_pending_updates(self) -> None:
        pass

    def compute_reward(self, result: StepResult) -> np.ndarray:
        return result.reward

    def add_transition(self, transition: Transition) -> None:
        key, result = self.settings.skip_key, transition.result
        if key is None or result.done[0] or not result.infos[0].get(key):
            self.replay.storage.write_row(transition)
            self.replay.storage.commit_row(transition)
            self._in_play_score += float(result.raw_reward[0])

    def truncate_episodes(self, final_obs: Obs) -> None:
        self.replay.storage.truncate_episodes(final_obs)

    def episode_columns(self, env_index: int) -> dict[str, float]:
        score, self._in_play_score = self._in_play_score, 0.0
        return {} if self.settings.skip_key is None else {"in_play_return": score}

    def find_complete_slots(self) -> Array:
        """The unexported transitions whose n steps are known."""
        storage, row_count = self.replay.storage, self.replay.storage.row_count
        all_done = storage.fields["done"][storage.get_slots(row_count - 1, row_count)].all()
        stop_row = row_count - (0 if all_done else self.settings.n_step)
        return storage.get_slots(self.exported_row_count, stop_row)

    def export_transitions(self) -> State:
        storage, slots, first = (
            self.replay.storage,
            self.find_complete_slots(),
            self.exported_row_count,
        )
        self.exported_row_count += len(slots) // self.context.num_envs
        starts = range(0, len(slots), PRIORITY_BATCH_SIZE)
        errors = [self._compute_td_errors(slots[x : x + PRIORITY_BATCH_SIZE]) for x in starts]
        start_row = max(first - storage.layout.stack + 1, 0)
        return {
            "rows": storage.export_rows(start_row, storage.row_count),
            "context_row_count": first - start_row,
            "errors": np.concatenate([[], *errors]),
        }

    @torch.inference_mode()
    def _compute_td_errors(self, slots: np.ndarray) -> np.ndarray:
        batch = self.replay.gather_batch(slots, np.ones(len(slots), np.float32))
        inputs, next_inputs = map(self.model.encoder, (batch.obs, batch.next_obs))
        q, next_q = self.model.net(inputs), mask_q_values(self.model.net(next_inputs), next_inputs)
        target = batch.reward / self.model.reward_unit.value + batch.discount * next_q.amax(1)
        return to_numpy(of_action(q, batch.action) - target)


def _check_settings(settings: ApexSettings, stack: int, context: RunContext) -> None:
    if settings.handover > context.buffer.capacity:
        raise InputError(
            f"algo.handover={settings.handover} is larger than "
            f"buffer.capacity={context.buffer.capacity}. Lower the first or raise the second."
        )
    if context.buffer.uniform_mix:
        raise InputError("algo=apex samples by priority alone. Set buffer.uniform_mix=0.")
    if settings.handover_episodes and context.num_envs > 1:
        raise InputError("algo.handover_episodes needs env.num_envs=1, one env for each actor.")
    if settings.skip_key is not None and max(context.num_envs, stack) > 1:
        raise InputError("algo.skip_key needs env.num_envs=1 and env.stack=1. Set those, or null.")
