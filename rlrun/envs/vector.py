"""The one vector env: whole episodes, true successors, and a state that can be restored."""

import logging
import math
from typing import Any

import numpy as np

from rlrun.core.errors import RunError
from rlrun.core.settings import EnvSettings
from rlrun.core.specs import Obs
from rlrun.core.state import State, Stateful
from rlrun.core.transition import EpisodeRecord, StepResult
from rlrun.envs.backend import Backend, BackendStep
from rlrun.envs.info_columns import InfoColumns
from rlrun.utils.seeding import Stream, derive_seed

MAX_SUMMED_SIZE = 32

log = logging.getLogger(__name__)


class VectorEnv(Stateful):
    """Steps a backend and resets its envs, so that no autoreset transition is ever seen.

    Simulators cannot be saved. Instead each env's actions are logged since it was last seeded,
    and restoring replays them.

    With `episode_count`, exactly that many episodes are run, each from its own seed.
    """

    saved = (
        "vector_step_count", "started_episode_count", "episode_numbers", "seeds", "seed_steps",
    )  # fmt: skip

    def __init__(
        self,
        backend: Backend,
        settings: EnvSettings,
        seed: int,
        stream: Stream = Stream.TRAIN_ENVS,
        episode_count: int | None = None,
    ) -> None:
        self.backend, self.settings, self.spaces = backend, settings, backend.spaces
        self.num_envs = num_envs = backend.num_envs
        # The newest frame of each env's running episode.
        self.frames: Obs = tuple(
            np.zeros((num_envs, *leaf.frame_shape), leaf.dtype) for leaf in self.spaces.leaves
        )
        self.is_active = np.ones(num_envs, bool)
        self.scores_were_restored = True
        self.vector_step_count = self.started_episode_count = 0
        self.episode_numbers, self.seeds, self.seed_steps, self._start_steps, self._lives = (
            np.zeros((5, num_envs), np.int64)
        )
        self._scores, self._wrapped_scores, self._clipped_scores = np.zeros((3, num_envs))
        # The sum of the wrapped returns since each env was seeded, to verify a replay.
        self._checksums = np.zeros(num_envs)
        self._wrapper_states: list[list[Any]] = [[] for _ in range(num_envs)]  # when last seeded
        self._info_columns = InfoColumns(settings.info_keys)
        self._seed_path = (seed, stream)
        self._episode_limit = episode_count or math.inf
        self._reseed_interval = 0 if episode_count else backend.reseed_interval
        # One buffer, since thousands of small arrays would fragment the heap that updates use.
        self._action_log = bytearray()
        actions = self.spaces.actions
        self._log_row_dtype = np.dtype((actions.dtype, (num_envs, *actions.shape)))
        self._max_log_bytes = backend.max_log_rows * self._log_row_dtype.itemsize

    def reset(self) -> None:
        """Start a newly seeded episode in every env."""
        self._start_next_episodes(np.arange(self.num_envs), np.ones(self.num_envs, bool))

    def send(self, actions: np.ndarray) -> None:
        if len(self._action_log) < self._max_log_bytes:
            self._action_log += actions.astype(self._log_row_dtype.base, copy=False).tobytes()
        self.backend.send(actions, self.is_active)

    def recv(self) -> tuple[StepResult, list[EpisodeRecord]]:
        """The result of `send`, and the episodes that it ended."""
        step = self.backend.recv()
        self.vector_step_count += 1
        self._check_finite(step.frames, step.reward)
        reward = np.sign(step.reward) if self.settings.clip_reward else step.reward
        # Not in place, which takes NumPy three times as long for one env.
        self._scores = self._scores + step.env_reward
        if self.backend.has_reward_wrappers:
            self._wrapped_scores = self._wrapped_scores + step.reward
        if self.settings.clip_reward:
            self._clipped_scores = self._clipped_scores + reward
        life_lost = step.lives < self._lives
        self._lives, self.frames = step.lives, step.frames

        done = step.terminated | step.truncated
        if self.settings.max_steps is not None:
            done = done | (self._start_steps <= self.vector_step_count - self.settings.max_steps)
        if done_count := np.count_nonzero(done):
            done = done & self.is_active
        terminal = step.terminated | life_lost if self.settings.life_loss else step.terminated
        result = StepResult(
            step.frames, reward, step.env_reward, terminal, done, life_lost, step.infos
        )
        if not done_count or not len(env_indices := np.flatnonzero(done)):
            return result, []
        rows = self.backend.source_rows
        episodes = [
            self._create_episode_record(index, step)
            for index in env_indices.tolist()
            if rows is None or rows[index] == index
        ]
        if self.backend.has_reward_wrappers:
            self._checksums[env_indices] += self._wrapped_scores[env_indices]
        steps_since_seeding = self.vector_step_count - self.seed_steps[env_indices]
        self._start_next_episodes(env_indices, steps_since_seeding >= self._reseed_interval)
        return result, episodes

    def state_dict(self) -> State:
        log_bytes = bytes(self._action_log) if self._is_replayable() else b""
        action_log = np.frombuffer(log_bytes, self._log_row_dtype)
        return super().state_dict() | {
            "action_log": action_log,
            "scores": self._get_wrapped_scores(),
            "checksums": self._checksums.copy(),
            "wrapper_states": list(self._wrapper_states),
        }

    def load_state_dict(self, state: State) -> None:
        """Replay the action log. The caller compares `frames` with the ones it saved."""
        state = dict(state)
        action_log, scores = state.pop("action_log"), state.pop("scores")
        checksums, wrapper_states = state.pop("checksums"), state.pop("wrapper_states")
        for env_index, wrapper_state in enumerate(wrapper_states):
            self.backend.set_wrapper_state(env_index, wrapper_state)
        self._replay_actions(action_log, state)
        super().load_state_dict(state)
        self._action_log = bytearray(action_log.tobytes())
        self.scores_were_restored = np.array_equal(scores, self._get_wrapped_scores()) and (
            checksums is None or np.array_equal(checksums, self._checksums)
        )
        if not self._is_replayable():
            self.scores_were_restored = False
            log.warning(
                "A native vector env is restored only within %s vector steps of its seeding.",
                f"{self.backend.max_log_rows:,}",
            )

    def _is_replayable(self) -> bool:
        return self.vector_step_count - int(self.seed_steps.min()) <= self.backend.max_log_rows

    def _get_wrapped_scores(self) -> np.ndarray:
        return self._wrapped_scores if self.backend.has_reward_wrappers else self._scores

    def _replay_actions(self, action_log: np.ndarray, state: State) -> None:
        self.reset()
        self.is_active = np.zeros(self.num_envs, bool)
        last_step = state["vector_step_count"]
        for step in range(last_step - len(action_log), last_step + 1):
            self.vector_step_count = step
            env_indices = np.flatnonzero(state["seed_steps"] == step)
            self.is_active[env_indices] = True
            self._reset_envs(env_indices, state["seeds"][env_indices].tolist())
            if step < last_step:
                self.send(action_log[step - last_step])
                self.recv()

    def _create_episode_record(self, env_index: int, step: BackendStep) -> EpisodeRecord:
        received = self._clipped_scores if self.settings.clip_reward else self._get_wrapped_scores()
        columns = {"clipped_return": float(received[env_index])}
        if self.backend.has_reward_wrappers:
            columns["wrapped_return"] = float(self._wrapped_scores[env_index])
        return EpisodeRecord(
            env_index,
            int(self.episode_numbers[env_index]),
            float(self._scores[env_index]),
            self.vector_step_count - int(self._start_steps[env_index]),
            capped=not (step.terminated[env_index] or step.truncated[env_index]),
            columns=columns | self._info_columns.extract_values(step.infos[env_index]),
        )

    def _start_next_episodes(self, env_indices: np.ndarray, reseed: np.ndarray) -> None:
        numbers = self.started_episode_count + np.arange(len(env_indices))
        self.episode_numbers[env_indices] = numbers
        self.started_episode_count += len(env_indices)
        self.is_active[env_indices] = is_needed = numbers < self._episode_limit
        seeds = [derive_seed(*self._seed_path, x) for x in numbers[reseed & is_needed].tolist()]
        self._reset_envs(env_indices[reseed & is_needed], seeds)
        self._reset_envs(env_indices[~reseed & is_needed], None)

    def _reset_envs(self, env_indices: np.ndarray, seeds: list[int] | None) -> None:
        if not len(env_indices):
            return
        first_frames, self._lives[env_indices] = self.backend.reset(env_indices, seeds)
        self._check_finite(first_frames)
        self._scores[env_indices] = self._clipped_scores[env_indices] = 0
        if self.backend.has_reward_wrappers:
            self._wrapped_scores[env_indices] = 0
        self._start_steps[env_indices] = self.vector_step_count
        self.frames = tuple(array.copy() for array in self.frames)  # a StepResult shares them
        for array, new in zip(self.frames, first_frames, strict=True):
            array[env_indices] = new
        if seeds is not None:
            self.seeds[env_indices], self._checksums[env_indices] = seeds, 0
            for index in env_indices.tolist():
                self._wrapper_states[index] = self.backend.get_wrapper_state(index)
            self.seed_steps[env_indices] = self.vector_step_count
            needed_rows = self.vector_step_count - int(self.seed_steps.min())
            needed_bytes = needed_rows * self._log_row_dtype.itemsize
            del self._action_log[: max(len(self._action_log) - needed_bytes, 0)]

    def _check_finite(self, frames: Obs, reward: np.ndarray | None = None) -> None:
        for index, values in enumerate(frames if reward is None else (*frames, reward)):
            # Summing a few Python floats takes a third of the time of two NumPy calls.
            if values.size <= MAX_SUMMED_SIZE and math.isfinite(sum(values.ravel().tolist())):
                continue
            if values.dtype.kind == "f" and np.count_nonzero(np.isfinite(values)) < values.size:
                name = self.spaces.leaves[index].name if index < len(frames) else "reward"
                raise RunError(f"The env's {name} is {values[~np.isfinite(values)][0]}.")
