"""Hindsight experience replay (Andrychowicz et al., 2017). Goals are relabelled when sampling."""

import logging
from collections.abc import Callable, Iterator

import numpy as np

from rlrun.buffers.episode_index import EpisodeIndex
from rlrun.buffers.replay import Batch, ReplayBuffer
from rlrun.buffers.samplers import UniformSampler
from rlrun.buffers.storage import ReplayLayout, ReplayStorage
from rlrun.core.settings import BufferSettings
from rlrun.core.specs import Array
from rlrun.core.transition import Transition
from rlrun.utils.devices import Device

log = logging.getLogger(__name__)

# From batches of achieved and desired goals to rewards, and terminal flags if the env has them.
type GoalFunction = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray | None]]


class HindsightStorage(ReplayStorage):
    """Keeps the final frames of terminated episodes too, since they hold an achieved goal.

    To that end it stores every episode as truncated, and the env's flag as `env_terminal`.
    """

    def __init__(self, layout: ReplayLayout, device: Device) -> None:
        super().__init__(layout, device)
        self.fields["env_terminal"] = np.zeros(self.slot_count, bool)
        self._no_terminal = np.zeros(self.row_width, bool)

    def write_row(self, transition: Transition, state: Array | None = None) -> None:
        super().write_row(transition._replace(terminal=self._no_terminal), state)
        slots = self.get_slots(self.row_count, self.row_count + 1)
        self.fields["env_terminal"][slots] = transition.terminal

    def commit_row(self, transition: Transition) -> None:
        result = transition.result._replace(terminal=self._no_terminal)
        super().commit_row(transition._replace(result=result))


class HindsightReplayBuffer(ReplayBuffer):
    """Samples from a `HindsightStorage` on the host."""

    def __init__(
        self,
        sampler: UniformSampler,
        gamma: float,
        settings: BufferSettings,
        evaluate_goals: GoalFunction,
    ) -> None:
        super().__init__(sampler, gamma)
        self._settings, self._evaluate_goals = settings, evaluate_goals
        layout = self.storage.layout
        self._achieved_index, self._desired_index = layout.spaces.find_goal_leaves()
        self._episodes = EpisodeIndex(self.storage)
        self._window_offsets = layout.num_envs * np.arange(layout.n_step)
        self._discounts = (gamma ** np.arange(layout.n_step)).astype(np.float32)
        self._has_checked_rewards = False

    def sample_batches(self, count: int, batch_size: int) -> Iterator[Batch]:
        self._episodes.index_new_rows(self.sampler.lost_rows)
        return super().sample_batches(count, batch_size)

    def gather_batch(self, slots: np.ndarray, weights: np.ndarray) -> Batch:
        storage, to_tensor = self.storage, self.storage.device.to_tensor
        if not self._has_checked_rewards:
            self._check_rewards(slots)
        batch = super().gather_batch(slots, weights)
        window = (slots[:, None] + self._window_offsets) % storage.slot_count
        rewards, terminal = storage.fields["reward"][window], storage.fields["env_terminal"][window]
        is_relabelled = self.sampler.rng.random(len(slots)) < self._settings.relabel_fraction
        if len(indices := np.flatnonzero(is_relabelled)):
            goals = self._gather_achieved_goals(self._sample_goal_slots(slots[indices]))
            achieved = self._gather_achieved_goals(window[indices].ravel())
            new_rewards, new_terminal = self._evaluate_goals(
                achieved, goals.repeat(window.shape[1], axis=0)
            )
            # Of a reward with several components, the first is the env's.
            np.atleast_3d(rewards)[indices, :, 0] = new_rewards.reshape(len(indices), -1)
            if new_terminal is not None:
                terminal[indices] = new_terminal.reshape(len(indices), -1)
            leaf = storage.layout.spaces.leaves[self._desired_index]
            goals = (goals[:, None] if leaf.stack_axis else goals).astype(leaf.dtype, copy=False)
            for obs in batch.obs, batch.next_obs:
                obs[self._desired_index][to_tensor(indices)] = to_tensor(goals)

        is_last = terminal | storage.fields["done"][window]
        is_included = is_last.cumsum(1) == is_last  # no earlier step is the last
        reward = np.einsum("bn,bn...->b...", is_included * self._discounts, rewards)
        discount = batch.discount * to_tensor(~(terminal & is_included).any(1))
        return batch._replace(reward=to_tensor(reward), discount=discount)

    def _sample_goal_slots(self, slots: np.ndarray) -> np.ndarray:
        before, after = self._episodes.count_neighbors(slots)
        match self._settings.goal_strategy:
            case "future":
                offsets = self.sampler.rng.integers(after + 1)
            case "episode":
                offsets = self.sampler.rng.integers(-before, after + 1)
            case "final":
                offsets = after
        return (slots + offsets * self.storage.row_width) % self.storage.slot_count

    def _gather_achieved_goals(self, slots: np.ndarray) -> np.ndarray:
        """The goals that the steps at `slots` achieved, which their successors hold."""
        storage, index = self.storage, self._achieved_index
        goals = storage.frames[index][(slots + storage.row_width) % storage.slot_count]
        is_last = storage.fields["done"][slots]
        goals[is_last] = storage.final_frames[index][storage.final_frame_index[slots[is_last]]]
        return goals

    def _check_rewards(self, slots: np.ndarray) -> None:
        self._has_checked_rewards = True
        desired = self.storage.frames[self._desired_index][slots]
        computed, _ = self._evaluate_goals(self._gather_achieved_goals(slots), desired)
        stored = self.storage.fields["reward"][slots].reshape(len(slots), -1)[:, 0]
        if len(indices := np.flatnonzero(~np.isclose(computed, stored, rtol=1e-3, atol=1e-5))):
            log.warning(
                "buffer=her: compute_reward gives %g for a step whose reward was %g, so relabelled "
                "and real steps have different rewards. Apply any reward wrapper, env.clip_reward "
                "or env.frame_skip in compute_reward too.",
                computed[indices[0]],
                stored[indices[0]],
            )
