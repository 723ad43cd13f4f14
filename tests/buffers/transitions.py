"""Random transitions for buffers, with a plain reference that stacks frames in Python lists."""

from typing import NamedTuple

import numpy as np

from rlrun.core.specs import ActionSpec, ObservationSpec, Spaces
from rlrun.core.transition import StepResult, Transition
from rlrun.envs.frame_stack import FrameStack


class ReferenceStep(NamedTuple):
    obs: np.ndarray
    next_obs: np.ndarray
    reward: np.ndarray
    terminal: np.ndarray
    done: np.ndarray


def create_spaces(stack):
    shape = (stack, 1) if stack > 1 else (1,)
    leaf = ObservationSpec((), "vector", shape, "float32", stack=stack, stack_axis=stack > 1)
    return Spaces((leaf,), ActionSpec("discrete", (), "int64", (0,), (1,)))


def generate_transitions(device, spaces, num_envs, padding, step_count):
    """Frames are unique, episodes end in both ways, and the action identifies the transition."""
    rng, [leaf] = np.random.default_rng(step_count), spaces.leaves
    stack, upload = FrameStack(spaces, num_envs, padding, device), device.create_uploader()

    def draw_frames():
        return 1 + rng.random((num_envs, 1), np.float32)

    def stack_episodes():
        padded = [[x[0] * (padding == "repeat")] * leaf.stack + x for x in episodes]
        return np.array([x[-leaf.stack :] for x in padded]).reshape(num_envs, *leaf.shape)

    frames = draw_frames()
    episodes = [[frame] for frame in frames]
    stack.reset((frames,))
    for index in range(step_count):
        terminated, truncated, life_lost = rng.random((3, num_envs)) < [[0.15], [0.15], [0.1]]
        terminal, done = terminated | life_lost, terminated | truncated
        reward, final_frames = rng.normal(size=num_envs).astype(np.float32), draw_frames()
        obs = stack_episodes()
        episodes = [[*x, frame] for x, frame in zip(episodes, final_frames, strict=True)]
        reference = ReferenceStep(obs, stack_episodes(), reward, terminal, done)
        frames = np.where(done[:, None], draw_frames(), final_frames)
        episodes = [[frames[n]] if done[n] else x for n, x in enumerate(episodes)]

        action = index * num_envs + np.arange(num_envs)
        *arrays, new_frames = upload(action, reward, terminal, done, frames)
        result = StepResult((final_frames,), reward, reward, terminal, done, life_lost, [])
        yield Transition(stack.obs, *arrays, result), reference
        stack.push_frames([new_frames], arrays[-1])
