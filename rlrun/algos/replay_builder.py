"""From the `buffer` settings to replay's storage and sampler."""

from typing import Any

from rlrun.algos.context import RunContext
from rlrun.algos.settings import OffPolicySettings
from rlrun.buffers.hindsight import HindsightReplayBuffer, HindsightStorage
from rlrun.buffers.replay import ReplayBuffer
from rlrun.buffers.samplers import PrioritizedSampler, UniformSampler
from rlrun.buffers.storage import ReplayLayout, ReplayStorage
from rlrun.core.errors import InputError
from rlrun.core.specs import Spaces
from rlrun.envs.goals import evaluate_goals
from rlrun.utils.seeding import Stream, create_generator


def build_storage(
    spaces: Spaces,
    context: RunContext,
    settings: OffPolicySettings,
    reward_shape: tuple[int, ...] = (),
    slot_count: int | None = None,
    state_size: int = 0,
) -> ReplayStorage:
    """`slot_count` is `buffer.capacity` by default."""
    capacity = context.buffer.capacity
    if settings.batch_size > capacity:
        raise InputError(
            f"algo.batch_size={settings.batch_size} is larger than buffer.capacity={capacity}. "
            "Lower the first or raise the second."
        )
    size, n_step = slot_count or capacity, settings.n_step
    layout = ReplayLayout(spaces, size, context.num_envs, n_step, context.padding, reward_shape)
    if state_size:
        sequence_rows = context.buffer.burn_in + context.buffer.sequence_length
        layout = layout._replace(state_size=state_size, sequence_rows=sequence_rows)
    if context.device.is_host:
        byte_count = layout.ring_row_count * layout.row_bytes
        context.memory.reserve_bytes(byte_count, f"buffer.capacity={capacity}")
    storage_class = HindsightStorage if context.buffer.name == "her" else ReplayStorage
    return storage_class(layout, context.device)


def build_sampler(storage: ReplayStorage, context: RunContext) -> UniformSampler:
    rng = create_generator(context.seed, Stream.BUFFER)
    if context.buffer.name == "prioritized":
        return PrioritizedSampler(storage, rng, context.buffer, context.progress)
    return UniformSampler(storage, rng)


def build_replay(sampler: UniformSampler, context: RunContext, gamma: float) -> ReplayBuffer:
    def evaluate_in_env(*goals: Any) -> Any:
        assert context.backend is not None
        return context.backend.call_function(evaluate_goals, *goals)

    if context.buffer.name == "her":
        return HindsightReplayBuffer(sampler, gamma, context.buffer, evaluate_in_env)
    return ReplayBuffer(sampler, gamma)
