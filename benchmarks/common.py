"""Running and timing the command as a user would."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

RLRUN = [sys.executable, "-m", "rlrun"]

# Timed commands would otherwise compile the sources of a library at every import.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def run_rlrun(*args: object, status: int = 0) -> str:
    process = subprocess.run([*RLRUN, *map(str, args)], capture_output=True, text=True, check=False)
    if process.returncode != status:
        raise SystemExit(f"rlrun {' '.join(map(str, args))} failed:\n{process.stderr}")
    return process.stdout


def run_measured(*command: object) -> tuple[str, float, float]:
    """The command's output, its seconds and its peak memory."""
    start_time = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(output)
    return output, time.perf_counter() - start_time, usage.ru_maxrss / 1024


def run_training(directory: Path, *overrides: object) -> dict[str, Any]:
    """The run's summary, with the whole command's time as `wall`."""
    start_time = time.perf_counter()
    run_rlrun(*overrides, f"hydra.run.dir={directory}")
    wall = time.perf_counter() - start_time
    return json.loads((directory / "summary.json").read_text()) | {"wall": wall}


def evaluate_run(directory: Path, *args: object) -> float:
    return json.loads(run_rlrun("eval", directory, "--json", *args))["mean"]


def create_output_path(name: str) -> Path:
    return Path("outputs", f"{name}-{time.strftime('%Y%m%d-%H%M%S')}")


def use_empty_cache(directory: Path) -> None:
    """Later commands compile their kernels anew, and cache them in `directory`."""
    os.environ["XDG_CACHE_HOME"] = str(directory.resolve())


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))
