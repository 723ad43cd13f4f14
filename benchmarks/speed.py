"""rlrun beside Stable-Baselines3 and SBX, doing the same work. Needs the `bench` extra.

The peer of a workload is the fastest of both libraries at each thread count. It then alternates
with rlrun, which compiles, as it does by default in all but tiny runs. Rates are steps per second
once learning has started; seconds are the whole command's.
"""

import argparse
import csv
import json
import sys
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from common import RLRUN, create_output_path, print_header, print_row, run_measured
from workloads import WORKLOADS

from rlrun.utils.resources import get_core_count


class Measurement(NamedTuple):
    rate: float
    updates: int
    seconds: float
    megabytes: float


def measure_peer(name: str, library: str, threads: int) -> Measurement:
    output, *cost = run_measured(
        sys.executable, Path(__file__).with_name("peers.py"), name, library, threads
    )
    return Measurement(*json.loads(output.splitlines()[-1]).values(), *cost)


def measure_rlrun(name: str, directory: Path, overrides: list[str]) -> Measurement:
    workload = WORKLOADS[name]
    base = [
        f"algo={workload.algo}",
        *workload.overrides.split(),
        f"env.num_envs={workload.envs}",
    ]
    _, *cost = run_measured(
        *RLRUN, *base, "network.normalize=false", "device=cpu", "compile=true",
        f"train.steps={workload.warmup_steps + workload.steps}",
        f"train.log_every={workload.warmup_steps}",
        "eval.every=0", "eval.episodes=1", "eval.max_steps=1",
        *overrides, f"hydra.run.dir={directory}",
    )  # fmt: skip
    with (directory / "progress.csv").open() as file:
        first, *_, last = csv.DictReader(file)
    seconds, updates = (float(last[x]) - float(first[x]) for x in ("train_seconds", "updates"))
    return Measurement(workload.steps / seconds, int(updates), *cost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--set", nargs="+", default=[], help="for rlrun, such as device=cuda")
    args = parser.parse_args()

    directory, ratios = create_output_path("speed"), []
    print_header(
        "Workload", "Fastest peer", "Steps/s, rlrun : peer", "Ratio (range)", "Updates",
        "Whole command, s", "Peak MB",
    )  # fmt: skip
    for name in args.workloads:
        # On a CPU, SBX's convolutions are many times slower than SB3's.
        libraries = ["sb3"] if WORKLOADS[name].uses_pixels else ["sb3", "sbx"]
        candidates = {
            (x, n): measure_peer(name, x, n)
            for x in libraries
            for n in sorted({1, get_core_count()})
        }
        fastest = max(candidates, key=lambda key: candidates[key].rate)
        pairs = [
            (
                measure_rlrun(name, directory / f"{name}-{n}", args.set),
                measure_peer(name, *fastest) if n else candidates[fastest],
            )
            for n in range(args.repeats)
        ]
        repeat_ratios = [own.rate / peer.rate for own, peer in pairs]
        ratios.append(median(repeat_ratios))
        rate, updates, seconds, megabytes = (
            " : ".join(
                f"{median(side[field] for side in sides):,.0f}"
                for sides in zip(*pairs, strict=True)
            )
            for field in range(len(Measurement._fields))
        )
        ratio_text = f"{ratios[-1]:.2f} ({min(repeat_ratios):.2f} to {max(repeat_ratios):.2f})"
        peer_name = f"{fastest[0].upper()}, threads={fastest[1]}"
        print_row(f"`{name}`", peer_name, rate, ratio_text, updates, seconds, megabytes)
    print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
