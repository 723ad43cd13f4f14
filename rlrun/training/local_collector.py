"""The collector that steps the envs of its own process."""

import logging
from collections.abc import Sequence

import numpy as np

from rlrun.core.specs import Array, get_newest_frames
from rlrun.core.state import State
from rlrun.core.transition import EpisodeRecord, Transition
from rlrun.envs.frame_stack import FrameStack
from rlrun.envs.vector import VectorEnv
from rlrun.rendering.frame_sink import FrameBroadcaster
from rlrun.training.collector import Collector, TransitionConsumer
from rlrun.utils.devices import to_numpy

log = logging.getLogger(__name__)


class LocalCollector(Collector):
    saved = ("envs", "stack")

    def __init__(
        self, agent: TransitionConsumer, envs: VectorEnv, broadcaster: FrameBroadcaster
    ) -> None:
        self.agent, self.envs, self._broadcaster = agent, envs, broadcaster
        context = agent.context
        self.stack = FrameStack(envs.spaces, envs.num_envs, context.padding, context.device)
        self._policy, self._progress = agent.policy, context.progress
        self._decode_action = agent.policy.model.decoder.decode_array
        action_dtype = np.float32 if envs.spaces.actions.has_continuous else np.int64
        self._upload = context.device.create_uploader(action_dtype, np.float32)
        self._recurrent_state = agent.policy.recurrent_state
        self._advance = context.executor.capture_array_function(self._advance_observations)

    def reset(self) -> None:
        self.envs.reset()
        self.stack.reset(self.envs.frames)
        if self._recurrent_state is not None:
            self._recurrent_state.reset_state()

    def collect_step(self) -> list[EpisodeRecord]:
        agent, envs, obs = self.agent, self.envs, self.stack.obs
        action = self._policy.select_action(obs)
        if envs.backend.source_rows is not None:
            action = action[envs.backend.source_rows]
        envs.send(self._decode_action(action))
        self._progress.steps += envs.num_envs
        agent.run_pending_updates()
        result, episodes = envs.recv()

        action, reward, terminal, done, *frames = self._upload(
            action,
            agent.compute_reward(result),
            result.terminal,
            result.done,
            *envs.frames,
        )
        agent.add_transition(Transition(obs, action, reward, terminal, done, result))
        self._advance(frames, done)
        return [self._complete_record(episode) for episode in episodes] if episodes else episodes

    def close(self) -> None:
        self.envs.backend.close()

    def get_counters(self) -> State:
        return {"env_workers": self.envs.backend.worker_count}

    def load_state_dict(self, state: State) -> None:
        with self._broadcaster.pause_broadcast():
            super().load_state_dict(state)
        saved_frames = map(to_numpy, get_newest_frames(self.envs.spaces.leaves, self.stack.obs))
        frames_match = all(map(np.array_equal, saved_frames, self.envs.frames, strict=True))
        self.is_exact = frames_match and self.envs.scores_were_restored
        if not self.is_exact:
            log.warning(
                "The env did not repeat itself when its actions were replayed. The running "
                "episodes are truncated, so this run will differ from an uninterrupted one."
            )
            self.agent.truncate_episodes(self.stack.obs)
            self.reset()

    def _advance_observations(self, frames: Sequence[Array], done: Array) -> None:
        self.stack.push_frames(frames, done)
        if self._recurrent_state is not None:
            self._recurrent_state.advance_state(done)

    def _complete_record(self, episode: EpisodeRecord) -> EpisodeRecord:
        index = episode.env_index
        columns = episode.columns | self.agent.episode_columns(index)
        step = self._progress.steps - self.envs.num_envs + index + 1
        return episode._replace(columns=columns | self._policy.end_episode(index), step=step)
