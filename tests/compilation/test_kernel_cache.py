"""Cached kernels are reused for the same operators only, and are verified first."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

from rlrun.compilation import kernel_cache
from rlrun.compilation.compiled_function import CompiledFunction
from rlrun.compilation.kernel_library import KernelLibrary
from rlrun.compilation.operator_trace import trace_operators
from tests.helpers import assert_same_run, get_small_overrides


class LibraryBuilder:
    def __init__(self):
        self.build_count = 0

    def load_library(self, key="key"):
        library = kernel_cache.load_or_build_library(key, self.build_library)
        assert library.binary == b"code"
        assert library.closure[0] == 3
        assert library.closure[1].tolist() == [1, 1]

    def build_library(self):
        self.build_count += 1
        return KernelLibrary(b"code", [3, torch.ones(2)], [])


@pytest.fixture
def library_builder(empty_kernel_cache):
    return LibraryBuilder()


def compute_digest(function, *inputs):
    with trace_operators(function, list(inputs) or [torch.ones(2, 2)]) as trace:
        return trace.digest


@pytest.mark.unit
def test_digest_covers_operators_scalars_shapes_and_connections():
    weight = torch.rand(2, 2)
    functions = [
        lambda x: [x * 2],
        lambda x: [x * 3],
        lambda x: [x + 2],
        lambda x: [x * torch.tensor(2.0)],
        lambda x: [x * torch.tensor(3.0)],
        lambda x: [x - weight],
        lambda x: [weight - x],
        lambda x: [x - x],
        lambda x: [x * 2, x],
        lambda x: [torch.div(x, 2, rounding_mode="floor")],
        lambda x: [torch.div(x, 2, rounding_mode="trunc")],
    ]
    digests = [*map(compute_digest, functions)]
    inputs = torch.ones(3, 2), torch.ones(2, 2).double(), torch.ones(2, 2).t()
    digests += [compute_digest(functions[0], x) for x in inputs]
    assert len(set(digests)) == len(digests)
    weight = torch.rand(2, 2)
    assert compute_digest(functions[5], torch.rand(2, 2)) == digests[5]


@pytest.mark.unit
def test_tracing_restores_captured_tensors():
    counter = torch.zeros(2)
    with trace_operators(lambda x: [counter.add_(x)], [torch.ones(2)]) as trace:
        assert [x.data_ptr() for x in trace.captured_tensors] == [counter.data_ptr()]
    assert counter.tolist() == [0, 0]


@pytest.mark.unit
def test_concurrent_runs_build_once(library_builder):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(library_builder.load_library, ["key"] * 4))
    assert library_builder.build_count == 1


@pytest.mark.unit
@pytest.mark.parametrize("damage", ["flipped", "truncated", "empty", "swapped", "shared", "stale"])
def test_invalid_entry_is_rebuilt(library_builder, monkeypatch, damage):
    library_builder.load_library("other")
    [other_path] = kernel_cache.get_cache_directory().glob("*.bin")
    library_builder.load_library()
    [path] = {*kernel_cache.get_cache_directory().glob("*.bin")} - {other_path}
    data = path.read_bytes()
    if damage == "shared":
        path.chmod(0o666)
    elif damage == "stale":
        monkeypatch.setattr(torch, "__version__", "0")
    else:
        contents = {"flipped": data.replace(b"code", b"cole"), "truncated": data[:-9], "empty": b""}
        path.write_bytes(contents.get(damage, other_path.read_bytes()))
    library_builder.load_library()
    library_builder.load_library()
    assert library_builder.build_count == 3


@pytest.mark.unit
def test_unwritable_cache_is_skipped(library_builder, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    library_builder.load_library()
    library_builder.load_library()
    assert library_builder.build_count == 2


@pytest.mark.unit
def test_entry_count_is_limited(library_builder, monkeypatch):
    monkeypatch.setattr(kernel_cache, "MAX_ENTRY_COUNT", 2)
    for key in "abc":
        library_builder.load_library(key)
    assert len([*kernel_cache.get_cache_directory().iterdir()]) == 4  # with their locks


@pytest.mark.thorough
def test_warm_run_imports_no_compiler_and_equals_the_cold_run(empty_kernel_cache):
    script = "import rlrun, sys; rlrun.train(*sys.argv[1:]); print('torch._dynamo' in sys.modules)"
    command = [sys.executable, "-c", script, *get_small_overrides("sac"), "env=pendulum"]
    cold, other_seed, warm = (
        subprocess.run(
            [*command, "compile=true", "device=cpu", f"seed={seed}", f"hydra.run.dir={name}"],
            capture_output=True,
            text=True,
            check=True,
        )
        for name, seed in (("cold", 1), ("other", 2), ("warm", 1))
    )
    assert (cold.stdout, other_seed.stdout, warm.stdout) == ("True\n", "False\n", "False\n")
    assert "Compiling kernels" in cold.stderr
    assert not warm.stderr
    assert_same_run(Path("cold"), Path("warm"))


@pytest.mark.unit
def test_fractional_constants_are_arguments_of_one_kernel(monkeypatch):
    def scale_and_clamp(x, factor, limit):
        return [(factor * x + 2).clamp(-1, limit) / factor]

    x = torch.linspace(-3, 3, 40)
    for factor, limit in [(0.5, 2.5), (1.25, 0.75)]:
        compiled = CompiledFunction(lambda _, x, f=factor, m=limit: scale_and_clamp(x, f, m))
        torch.testing.assert_close(compiled(x), scale_and_clamp(x, factor, limit))
        monkeypatch.setattr(kernel_cache, "_write_entry", lambda *_: pytest.fail("compiled again"))
