"""Stacking frames on the device that uses them, so that each frame is uploaded once."""

from collections.abc import Sequence

import numpy as np

from rlrun.core.specs import Array, Obs, Spaces
from rlrun.core.state import Stateful
from rlrun.utils.devices import Device


class FrameStack(Stateful):
    saved = ("obs",)

    def __init__(self, spaces: Spaces, num_envs: int, padding: str, device: Device) -> None:
        leaves, self._device = spaces.leaves, device
        self.obs: Obs = tuple(device.create_zeros((num_envs, *x.shape), x.dtype) for x in leaves)
        self._is_stacked, self._repeats_first_frame = leaves[0].stack_axis, padding == "repeat"
        self._padding_frames = [device.upload_array(x.create_padding_frame()) for x in leaves]

    def reset(self, frames: Obs) -> None:
        """Start an episode in every env. `frames` are on the host."""
        upload = self._device.upload_array
        self.push_frames([*map(upload, frames)], upload(np.ones(len(frames[0]), bool)))

    def push_frames(self, frames: Sequence[Array], episode_start: Array) -> None:
        if self._is_stacked:
            leaves = zip(self.obs, frames, self._padding_frames, strict=True)
            frames = [self._append_frame(*leaf, episode_start) for leaf in leaves]
        self.obs = self._device.assign_arrays(self.obs, frames)

    def _append_frame(
        self, stack: Array, frame: Array, padding_frame: Array, episode_start: Array
    ) -> Array:
        xp, history, newest = self._device.xp, stack[:, 1:], frame[:, None]
        if self._device.may_have_true(episode_start):
            padding = newest if self._repeats_first_frame else padding_frame
            history = xp.where(episode_start.reshape(-1, *[1] * frame.ndim), padding, history)
        return xp.concatenate([history, newest], axis=1)
