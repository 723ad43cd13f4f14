"""Process-wide state that a run sets and restores: generators, threads, memory and CUDA."""

import contextlib
import ctypes
import gc
import platform
import random
from collections.abc import Iterator

import numpy as np
import psutil
import torch

from rlrun.core.state import State
from rlrun.utils.resources import PROCESS_BYTES

_baseline_bytes = PROCESS_BYTES  # the lowest resident size seen since the last full collection


class GlobalGenerators:
    """Weight init and noisy layers draw from torch's; users' envs and nets, from any of them."""

    def set_seed(self, seed: int) -> None:
        random.seed(seed)
        np.random.seed(seed)
        torch.manual_seed(seed)

    def state_dict(self) -> State:
        return {
            "python": random.getstate(),
            "numpy": np.random.get_state(),
            "torch": torch.get_rng_state(),
            "cuda": torch.cuda.get_rng_state() if torch.cuda.is_initialized() else None,
        }

    def load_state_dict(self, state: State) -> None:
        random.setstate(state["python"])
        np.random.set_state(state["numpy"])
        torch.set_rng_state(state["torch"])
        if state["cuda"] is not None and torch.cuda.is_initialized():
            torch.cuda.set_rng_state(state["cuda"])


@contextlib.contextmanager
def seed_global_generators(seed: int) -> Iterator[None]:
    generators = GlobalGenerators()
    before = generators.state_dict()
    generators.set_seed(seed)
    try:
        yield
    finally:
        generators.load_state_dict(before)


@contextlib.contextmanager
def limit_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    flushing = 1e-310 * before == 0  # torch has no getter for this
    torch.set_flush_denormal(True)  # the moments of idle weights decay into slow denormals
    try:
        yield
    finally:
        torch.set_flush_denormal(flushing)
        torch.set_num_threads(before)


@contextlib.contextmanager
def configure_allocator() -> Iterator[None]:
    # glibc would unmap each update's buffers, and then fault them in again.
    if platform.system() == "Linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        trim_threshold, mmap_threshold, largest_fast_bin = -1, -3, 1
        libc.mallopt(trim_threshold, 2**28)
        libc.mallopt(mmap_threshold, 2**25)
        libc.mallopt(largest_fast_bin, 0)  # those bins are merged anew at each large request
    _collect_earlier_runs()
    gc.freeze()  # the collector would traverse all of torch's objects at each collection
    try:
        yield
    finally:
        gc.unfreeze()


def _collect_earlier_runs() -> None:
    """An earlier run's replay may be unreachable but not yet collected.

    A collection takes up to a second in a large process, so it waits until the process has grown.
    """
    global _baseline_bytes
    process = psutil.Process()
    resident_bytes = process.memory_info().rss
    _baseline_bytes = min(_baseline_bytes, resident_bytes)
    if resident_bytes > _baseline_bytes + PROCESS_BYTES:
        gc.collect()
        _baseline_bytes = process.memory_info().rss


@contextlib.contextmanager
def configure_cuda(device: torch.device, allow_tf32: bool, seed: int) -> Iterator[None]:
    """Select `device`, deterministic kernels, and a stream on which graphs can be captured."""
    if device.type != "cuda":
        yield
        return
    cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
    before = cudnn.deterministic, cudnn.benchmark, cudnn.allow_tf32, matmul.allow_tf32
    cudnn.deterministic, cudnn.benchmark = True, False
    cudnn.allow_tf32 = matmul.allow_tf32 = allow_tf32
    try:
        with torch.cuda.device(device), torch.cuda.stream(torch.cuda.Stream()):
            # Before CUDA is initialized, `seed_global_generators` cannot restore its seed.
            torch.cuda.manual_seed(seed)
            yield
    finally:
        cudnn.deterministic, cudnn.benchmark, cudnn.allow_tf32, matmul.allow_tf32 = before
