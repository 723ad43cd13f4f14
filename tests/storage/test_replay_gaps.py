"""Replay with lost rows samples exactly the transitions that read none of them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlrun.buffers.samplers import UniformSampler
from tests.buffers.test_replay import Prioritized, create_replay, fill_replay, on_each_device

pytestmark = pytest.mark.unit

STEP_COUNT, NUM_ENVS, CAPACITY_ROWS = 30, 2, 12


@on_each_device
@settings(max_examples=12)
@given(
    st.integers(8, STEP_COUNT),
    st.lists(st.tuples(st.integers(1, 8), st.integers(1, 4)), min_size=1, max_size=3),
    st.integers(1, 3),
    st.integers(1, 3),
    st.sampled_from([UniformSampler, Prioritized(), Prioritized(uniform_mix=0.5)]),
)
def test_samples_avoid_lost_rows(device, resume_row, offsets_and_lengths, n_step, stack, sampler):
    replay = create_replay(
        device, NUM_ENVS, n_step, stack, capacity=NUM_ENVS * CAPACITY_ROWS, sampler=sampler
    )
    ranges = [
        (resume_row - offset, min(resume_row - offset + length, resume_row))
        for offset, length in offsets_and_lengths
    ]
    lost_rows = {row for start, stop in ranges for row in range(start, stop)}

    def check_samples():
        if (row_count := replay.storage.row_count) == resume_row:
            replay.sampler.exclude_rows(ranges)
        if row_count < resume_row:
            return
        stop_row = row_count - n_step
        expected = {
            row * NUM_ENVS + env_index  # the action identifies the transition
            for row in range(max(stop_row - CAPACITY_ROWS, 0), stop_row)
            if lost_rows.isdisjoint(range(row - stack + 1, row + n_step + 1))
            for env_index in range(NUM_ENVS)
        }
        assert len(replay) == len(expected)
        if expected:
            replay.sampler.prepare_sampling()
            [batch] = replay.sample_batches(1, 600)
            assert set(batch.action.tolist()) == expected

    fill_replay(replay, STEP_COUNT, check_samples)
