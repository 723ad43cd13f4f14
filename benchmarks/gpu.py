"""Steady-state steps per second on a CUDA device, beside Stable-Baselines3 (the `bench` extra).

Each workload keeps its default device, compile and precision. Its warm-up is shortened and its
epsilon is 0.05, as late in a run. All workloads first fill the compiler's cache concurrently, and
are then timed one at a time.
"""

import argparse
import contextlib
import json
import multiprocessing
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import torch
from common import print_header, print_row

import rlrun

WARMUP_ROUNDS = 4  # of updates: they cover compiling and capturing
OFF_POLICY = "algo.learning_starts=2000"
LATE_EPSILON = "schedule.start=0.05 schedule.end=0.05"


class Workload(NamedTuple):
    overrides: str
    peer: tuple[str, str] | None = None  # a workload of `workloads.py`, and the env to run it on


WORKLOADS = {
    "ppo_atari": Workload(
        "preset=ppo_atari_2017 algo.epochs=4", ("ppo_pong", "PongNoFrameskip-v4")
    ),
    "pqn": Workload(f"preset=pqn_2024 {LATE_EPSILON}"),
    "dqn_breakout": Workload(f"algo=dqn env=breakout {OFF_POLICY} {LATE_EPSILON}"),
    "qdu_montezuma": Workload(f"preset=qdu_montezuma {OFF_POLICY} {LATE_EPSILON}"),
    "dqn_2015": Workload(
        f"preset=dqn_2015 env=breakout {OFF_POLICY} {LATE_EPSILON}",
        ("dqn_pong", "BreakoutNoFrameskip-v4"),
    ),
    "rainbow_2018": Workload(f"preset=rainbow_2018 {OFF_POLICY}"),
    "rainbow_100k": Workload(f"preset=rainbow_100k_2019 {OFF_POLICY}"),
    "sac_2018": Workload(
        f"preset=sac_2018 env=half_cheetah {OFF_POLICY}", ("sac_pendulum", "HalfCheetah-v5")
    ),
    "dqn_cartpole": Workload(f"env.num_envs=1 network.hidden=[120,84] {LATE_EPSILON}"),
}


class MeasurementComplete(BaseException):
    """Ends a run without its checkpoint and evaluation."""


class RateMeter(rlrun.Callback):
    """Times whole rounds of updates, so that the steps and the updates are in proportion."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.round_count = self.update_count = self.start_step = 0
        self.start_time = 0.0
        self.result: dict[str, Any] = {}

    def on_step(self, trainer: Any) -> None:
        if trainer.agent.update_count == self.update_count:
            return
        self.update_count = trainer.agent.update_count
        self.round_count += 1
        if self.round_count == WARMUP_ROUNDS:
            wait_for_updates(trainer)
            self.start_time, self.start_step = time.perf_counter(), trainer.progress.steps
        elif self.start_time and time.perf_counter() > self.start_time + self.seconds:
            wait_for_updates(trainer)
            rate = (trainer.progress.steps - self.start_step) / (
                time.perf_counter() - self.start_time
            )
            config = trainer.config
            self.result = {"rate": rate, "mode": f"{config.device}, compile={config.compile}"}
            raise MeasurementComplete


def wait_for_updates(trainer: Any) -> None:
    if trainer.agent.device.type == "cuda":
        torch.cuda.synchronize()


def measure_rate(name: str, overrides: list[str], seconds: float) -> dict[str, Any]:
    meter = RateMeter(seconds)
    with tempfile.TemporaryDirectory() as directory, contextlib.suppress(MeasurementComplete):
        base = [*WORKLOADS[name].overrides.split(), "eval.every=0", "train.checkpoint_every=0"]
        rlrun.train(*base, *overrides, f"hydra.run.dir={directory}", callbacks=[meter])
    return meter.result


def measure_peer_rate(name: str, env_id: str) -> float:
    command = [
        sys.executable,
        Path(__file__).with_name("peers.py"),
        name,
        "sb3",
        "1",
        "cuda",
        env_id,
    ]
    return json.loads(subprocess.check_output(command, text=True).splitlines()[-1])["rate"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--set", nargs="+", default=[], help="overrides, such as compile=capture")
    parser.add_argument("--seconds", type=float, default=3.0, help="for each workload")
    parser.add_argument("--no-peer", action="store_true")
    args = parser.parse_args()

    with multiprocessing.get_context("spawn").Pool(len(args.workloads)) as pool:
        pool.starmap(measure_rate, [(name, args.set, 0) for name in args.workloads])
    print(torch.cuda.get_device_name(), "with torch", torch.__version__)
    print_header("Workload", "Mode", "Steps/s", "SB3")
    for name in args.workloads:
        result, peer = measure_rate(name, args.set, args.seconds), WORKLOADS[name].peer
        peer_rate = f"{measure_peer_rate(*peer):,.0f}" if peer and not args.no_peer else ""
        print_row(f"`{name}`", result["mode"], f"{result['rate']:,.0f}", peer_rate)


if __name__ == "__main__":
    main()
