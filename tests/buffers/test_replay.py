"""Replay on NumPy arrays and on tensors, against a plain list of whole transitions."""

from typing import NamedTuple

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from rlrun.buffers.replay import ReplayBuffer
from rlrun.buffers.samplers import PrioritizedSampler, UniformSampler
from rlrun.buffers.storage import ReplayLayout, ReplayStorage
from rlrun.buffers.sum_tree import SumTree
from rlrun.core.schedules import TrainingProgress
from rlrun.core.settings import BufferSettings
from rlrun.core.specs import ActionSpec, ObservationSpec, Spaces
from rlrun.storage.checkpoints import CheckpointStore
from rlrun.utils.devices import Device, TensorDevice
from tests.buffers.transitions import create_spaces, generate_transitions

pytestmark = pytest.mark.unit

GAMMA = 0.9
on_each_device = pytest.mark.parametrize(
    "device", [Device(), TensorDevice("cpu")], ids=["arrays", "tensors"]
)


class Prioritized(NamedTuple):
    alpha: float = 0.6
    beta: float = 0.4
    uniform_mix: float = 0.0

    def __call__(self, storage, rng):
        settings = BufferSettings.model_construct(**self._asdict())
        return PrioritizedSampler(storage, rng, settings, TrainingProgress())


def create_replay(
    device, num_envs=2, n_step=1, stack=1, padding="zeros", capacity=20, sampler=UniformSampler
):
    torch.manual_seed(0)
    layout = ReplayLayout(create_spaces(stack), capacity, num_envs, n_step, padding)
    return ReplayBuffer(sampler(ReplayStorage(layout, device), np.random.default_rng(0)), GAMMA)


def fill_replay(replay, step_count, after_step=lambda: None):
    layout, storage, steps = replay.storage.layout, replay.storage, []
    for transition, step in generate_transitions(
        storage.device, layout.spaces, layout.num_envs, layout.padding, step_count
    ):
        storage.write_row(transition)
        replay.sampler.register_row()
        storage.commit_row(transition)
        steps.append(step)
        after_step()
    replay.sampler.prepare_sampling()
    return steps


@on_each_device
@given(
    st.integers(6, 60),
    st.integers(1, 3),
    st.integers(1, 5),
    st.integers(1, 4),
    st.sampled_from(["zeros", "repeat"]),
    st.sampled_from([UniformSampler, Prioritized(), Prioritized(uniform_mix=0.3)]),
)
def test_samples_are_the_newest_whole_n_step_transitions(
    device, step_count, num_envs, n_step, stack, padding, sampler
):
    replay = create_replay(device, num_envs, n_step, stack, padding, sampler=sampler)
    steps, sampled_ids = fill_replay(replay, step_count), set()
    for batch in replay.sample_batches(3, 120):
        for row, transition_id in enumerate(batch.action.tolist()):
            if transition_id in sampled_ids:
                continue
            sampled_ids.add(transition_id)
            first, env = divmod(transition_id, num_envs)
            total, discount = 0.0, 1.0
            for last in steps[first : first + n_step]:
                total += discount * last.reward[env]
                discount *= 0 if last.terminal[env] else GAMMA
                if last.terminal[env] or last.done[env]:
                    break
            assert np.array_equal(batch.obs[0][row], steps[first].obs[env])
            assert batch.reward[row] == pytest.approx(total, abs=1e-5)
            assert batch.discount[row] == pytest.approx(discount)
            assert not discount or np.array_equal(batch.next_obs[0][row], last.next_obs[env])
    end = (step_count - n_step) * num_envs
    assert sampled_ids == set(range(end - len(replay), end))
    assert len(replay) >= min(end, 20)


def test_a_million_atari_transitions_fit_in_7_5_gb():
    leaf = ObservationSpec((), "image", (4, 84, 84), "uint8", stack=4, stack_axis=True)
    spaces = Spaces((leaf,), ActionSpec("discrete", (), "int64", (0,), (5,)))
    layout = ReplayLayout(spaces, 10**6, 32, 3, "zeros")
    assert layout.ring_row_count * layout.row_bytes < 7.5e9
    small = layout._replace(capacity=1000)
    storage = ReplayStorage(small, Device())
    arrays = [*storage.frames, *storage.fields.values(), storage.final_frame_index]
    assert sum(array.nbytes for array in arrays) < small.ring_row_count * small.row_bytes


def test_final_frames_are_released_with_their_transitions():
    replay = create_replay(Device())
    fill_replay(replay, 2000)
    storage = replay.storage
    used_count = len(storage.final_frames[0]) - len(storage._free_final_indices)
    assert used_count <= storage.fields["done"].sum() < 22


@on_each_device
def test_final_frames_survive_the_growth_of_their_array(device):
    replay = create_replay(device, capacity=2000)
    steps = fill_replay(replay, 900)
    assert len(replay.storage.final_frames[0]) > 128
    [batch] = replay.sample_batches(1, 500)
    expected = np.array([steps[x // 2].next_obs[x % 2] for x in batch.action.tolist()])
    bootstraps = (batch.discount > 0).numpy()
    assert np.array_equal(batch.next_obs[0][bootstraps], expected[bootstraps])


@on_each_device
def test_alpha_is_applied_once_and_new_transitions_get_the_max_priority(device):
    replay = create_replay(device, num_envs=1, sampler=Prioritized(alpha=0.5, beta=1.0))

    def update_priorities():
        if replay.storage.row_count == 3:
            replay.sampler.prepare_sampling()
            [batch] = replay.sample_batches(1, 2)
            errors = torch.where(batch.action == 0, -16.0, 1.0)
            replay.sampler.update_priorities(batch.indices, errors)

    fill_replay(replay, 4, update_priorities)
    assert replay.sampler.priorities.weights[:4].tolist() == [4, 1, 4, 0]
    [batch] = replay.sample_batches(1, 900)
    assert np.bincount(batch.action) == pytest.approx([400, 100, 400], abs=1)
    assert batch.weight.tolist() == pytest.approx(np.where(batch.action == 1, 1, 0.25))


@on_each_device
@given(st.integers(1, 3000), st.integers(0, 100))
def test_sum_tree_finds_the_indices_of_a_cumulative_sum(device, size, seed):
    rng, upload = np.random.default_rng(seed), device.upload_array
    weights = rng.integers(0, 5, size) * (rng.random(size) < 0.3)
    weights[rng.integers(size)] = 1
    tree = SumTree(size, device)
    for indices in np.array_split(np.arange(size), -(-size // 500)):
        tree.set_weights(upload(indices), upload(weights[indices]))
    fractions = np.append(rng.random(50), [0, np.nextafter(1, 0)])
    expected = weights.cumsum().searchsorted(fractions * weights.sum(), side="right")
    expected = np.minimum(expected, weights.nonzero()[0][-1])
    assert tree.find_indices(upload(fractions)).tolist() == expected.tolist()


@on_each_device
def test_last_duplicate_priority_wins(device):
    tree = SumTree(3, device)
    tree.set_weights(*map(device.upload_array, np.array([[2, 0, 2], [5, 6, 7]])))
    assert tree.weights[:3].tolist() == [6, 0, 7]


@on_each_device
def test_checkpoints_write_only_new_rows_and_delete_overwritten_ones(tmp_path, device):
    replay, restored = (create_replay(device, n_step=3, stack=2, capacity=40) for _ in range(2))
    store, written_files = CheckpointStore(tmp_path, replay.storage), []

    def save_periodically():
        if replay.storage.row_count % 7 == 0:
            before = set(tmp_path.glob("replay/*"))
            store.save_checkpoint(replay.storage.row_count, replay.state_dict(), {})
            written_files.extend(set(tmp_path.glob("replay/*")) - before)

    fill_replay(replay, 140, save_periodically)
    assert [file.stem for file in written_files[-2:]] == [
        "rows_000000000125_000000000133",
        "rows_000000000132_000000000140",
    ]
    assert len(written_files) == 20
    assert len(list(tmp_path.glob("replay/*"))) == 5
    restored.load_state_dict(CheckpointStore(tmp_path, restored.storage).load_checkpoint().state)
    restored.sampler.prepare_sampling()
    batches = [(torch.manual_seed(0), *x.sample_batches(1, 200))[1] for x in (restored, replay)]
    torch.testing.assert_close(*batches)
