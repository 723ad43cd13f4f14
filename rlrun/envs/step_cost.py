"""Timing an env, to choose the number of worker processes. The choice never changes a result."""

import contextlib
import math
import resource
import time
from statistics import median
from typing import NamedTuple

import numpy as np

from rlrun.core.specs import ActionSpec
from rlrun.envs.gym import GymBackend

MIN_TIMED_STEPS, MAX_TIMED_STEPS, MAX_TIMED_SECONDS = 3, 24, 0.05
# What worker processes add to a vector step: once, and for each worker.
EXCHANGE_SECONDS, WORKER_SECONDS = 200e-6, 25e-6
BATCHING_SECONDS = 15e-6  # the part of a timed step that all envs of a process share
MIN_SPEEDUP = 1.25
MAX_WAITING_WORKERS = 64


class StepCost(NamedTuple):
    cpu_seconds: float = 0.0
    wait_seconds: float = 0.0  # blocked on a timer, a socket or another process


def measure_step_cost(backend: GymBackend) -> StepCost:
    """Time random actions in one env. It is then of no use to a run, since it may keep state."""
    costs: list[StepCost] = []
    with contextlib.suppress(Exception):  # the run reports the env's errors, if they recur
        _time_steps(backend, costs)
    return StepCost(*map(median, zip(*costs, strict=True)))


def select_worker_count(cost: StepCost, num_envs: int, core_count: int) -> int:
    """Return the smallest of the worker counts with the shortest estimated vector step."""
    counts = range(1, min(num_envs, max(core_count, MAX_WAITING_WORKERS)) + 1)
    return min(counts, key=lambda count: _estimate_seconds(cost, num_envs, core_count, count))


def are_workers_faster(cost: StepCost, num_envs: int, core_count: int) -> bool:
    worker_count = select_worker_count(cost, num_envs, core_count)
    seconds = _estimate_seconds(cost, num_envs, core_count, worker_count)
    return MIN_SPEEDUP * seconds < num_envs * sum(cost)


def _estimate_seconds(cost: StepCost, num_envs: int, core_count: int, worker_count: int) -> float:
    envs_per_worker = math.ceil(num_envs / worker_count)
    envs_per_core = max(envs_per_worker, math.ceil(num_envs / core_count))
    overhead = EXCHANGE_SECONDS + worker_count * WORKER_SECONDS
    return envs_per_worker * cost.wait_seconds + envs_per_core * cost.cpu_seconds + overhead


def _time_steps(backend: GymBackend, costs: list[StepCost]) -> None:
    rng, indices = np.random.default_rng(0), np.arange(1)
    frames, _ = backend.reset(indices, [0])
    while len(costs) < MIN_TIMED_STEPS or (
        len(costs) < MAX_TIMED_STEPS and sum(map(sum, costs)) < MAX_TIMED_SECONDS
    ):
        mask = frames[-1][0] if backend.spaces.has_mask else None
        backend.send(_sample_action(backend.spaces.actions, mask, rng), np.ones(1, bool))
        before = _read_counters()
        step = backend.recv()
        seconds, cpu_seconds, switch_count = (_read_counters() - before).tolist()
        # Without a voluntary context switch, the difference is other processes' use of the core.
        wait_seconds = max(seconds - cpu_seconds, 0) if switch_count else 0
        costs.append(StepCost(max(cpu_seconds - BATCHING_SECONDS, 0), wait_seconds))
        is_done = step.terminated[0] or step.truncated[0]
        frames = backend.reset(indices, None)[0] if is_done else step.frames


def _sample_action(
    spec: ActionSpec, mask: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray:
    """Return a batch of one valid action. The discrete dimensions of `spec` come first."""
    action, counts = np.clip(rng.uniform(-1, 1, spec.size), spec.low, spec.high), spec.counts
    if mask is None:
        choices = [rng.integers(count) for count in counts]
    else:
        choices = [rng.choice(np.flatnonzero(x)) for x in np.split(mask, np.cumsum(counts)[:-1])]
    action[: len(counts)] = np.add(spec.low[: len(counts)], choices)
    return action.reshape(1, *spec.shape).astype(spec.dtype)


def _read_counters() -> np.ndarray:
    switch_count = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
    return np.array([time.perf_counter(), time.process_time(), switch_count])
