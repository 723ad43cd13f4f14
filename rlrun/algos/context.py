"""The parts of a run that an agent and its behavior policy use."""

from dataclasses import dataclass, field

import numpy as np

from rlrun.compilation.executor import Executor
from rlrun.core.schedules import TrainingProgress
from rlrun.core.settings import BufferSettings, ExplorationSettings
from rlrun.envs.backend import Backend
from rlrun.utils.devices import Device
from rlrun.utils.memory import MemoryBudget


@dataclass(frozen=True)
class RunContext:
    seed: int
    rng: np.random.Generator  # shared by the agent and its policy; the agent checkpoints it
    executor: Executor
    progress: TrainingProgress
    num_envs: int
    padding: str
    buffer: BufferSettings
    exploration: ExplorationSettings
    backend: Backend | None = None  # of the training envs; None with actors, and in a dry run
    memory: MemoryBudget = field(default_factory=MemoryBudget)

    @property
    def device(self) -> Device:
        return self.executor.device
