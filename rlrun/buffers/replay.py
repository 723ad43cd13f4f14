"""A replay buffer: storage, a sampler, and transforms that build batches from sampled slots."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from torch import Tensor

from rlrun.buffers.samplers import UniformSampler
from rlrun.buffers.transforms import FrameStackTransform, NStepTransform, NStepTransition
from rlrun.core.specs import Array
from rlrun.core.state import Stateful

# Several batches are gathered at once, which is faster, up to this size. On the host it keeps
# them in a core's cache.
HOST_GATHER_BYTES, TENSOR_GATHER_BYTES = 2**20, 2**26


class Batch(NamedTuple):
    obs: tuple[Tensor, ...]
    action: Tensor
    reward: Tensor  # discounted over the n steps
    discount: Tensor  # of the value of `next_obs`: 0 after a terminal step
    next_obs: tuple[Tensor, ...]
    weight: Tensor  # the importance weight
    indices: Tensor  # the slots in the storage


class ReplayBuffer(Stateful):
    saved = ("storage", "sampler")
    transitions_per_sample = 1

    def __init__(self, sampler: UniformSampler, gamma: float) -> None:
        self.sampler, self.storage = sampler, sampler.storage
        self._n_step = NStepTransform(self.storage, gamma)
        self._frame_stack = FrameStackTransform(self.storage)
        layout = self.storage.layout
        gather_bytes = HOST_GATHER_BYTES if sampler.device.is_host else TENSOR_GATHER_BYTES
        sample_bytes = layout.stack * layout.row_bytes // layout.num_envs
        # Each update changes the priorities, so those batches cannot be sampled ahead.
        self._max_gather_size = 0 if sampler.is_prioritized else gather_bytes // sample_bytes

    def __len__(self) -> int:
        return len(self.sampler)

    def sample_batches(self, count: int, batch_size: int) -> Iterator[Batch]:
        """Call `sampler.prepare_sampling` first."""
        group_size = max(self._max_gather_size // batch_size, 1)
        for first in range(0, count, group_size):
            batch_count = min(group_size, count - first)
            sample_count = batch_count * batch_size // self.transitions_per_sample
            batch = self.gather_batch(*self.sampler.sample_slots(sample_count))
            yield from _split_nested(batch, batch_count) if batch_count > 1 else [batch]

    def gather_batch(self, slots: Array, weights: Array) -> Batch:
        return self._assemble_batch(slots, self._n_step.compute_n_step_returns(slots), weights)

    def update_priorities(self, indices: Tensor, errors: Tensor) -> None:
        """Call it with a batch's `indices`, and an error for each."""
        self.sampler.update_priorities(indices, errors)

    def _assemble_batch(self, slots: Array, returns: NStepTransition, weights: Array) -> Batch:
        to_tensor = self.storage.device.to_tensor
        last_slots, reward, discount = returns
        return Batch(
            tuple(map(to_tensor, self._frame_stack.gather_observations(slots))),
            to_tensor(self.storage.fields["action"][slots]),
            to_tensor(reward),
            to_tensor(discount),
            tuple(map(to_tensor, self._frame_stack.gather_next_observations(last_slots))),
            to_tensor(weights),
            to_tensor(slots),
        )


def _split_nested(value: Any, count: int) -> Iterable[Any]:
    """Split a tensor, or each one in nested tuples, into `count` equal parts."""
    if isinstance(value, Tensor):
        return value.chunk(count)
    parts = zip(*(_split_nested(item, count) for item in value), strict=True)
    return map(value._make, parts) if hasattr(value, "_make") else parts
