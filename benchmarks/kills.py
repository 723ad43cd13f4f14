"""SIGKILL runs at random moments, resume them, and compare each with an uninterrupted run.

Every third kill waits until a checkpoint is being written.
"""

import argparse
import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from common import RLRUN, create_output_path, print_header, print_row, run_rlrun, run_training

from rlrun.storage.run_directory import Run
from rlrun.utils.resources import get_core_count

COMMON = "eval.episodes=1 eval.max_steps=50 network.hidden=[32] algo.batch_size=32 env.num_envs=2"
ATARI = "env=breakout env.sticky=0.25 env.frame_size=42"
REPLAY = "algo.learning_starts=100 algo.update_every=16 algo.updates=1 buffer.capacity=500"
ROLLOUT = "algo.rollout=24 algo.epochs=1"
CASES = [
    *(f"algo={x} env=cartpole {REPLAY}" for x in ("c51", "iqn", "qdu")),
    *(f"algo={x} env=lunar_lander {REPLAY}" for x in ("munchausen_dqn", "qr_dqn", "rainbow")),
    *(f"algo={x} {ATARI} {REPLAY}" for x in ("dqn", "rainbow", "qdu", "btr")),
    f"algo=dqn env=cartpole {REPLAY} compile=true",
    f"algo=dqn env=acrobot {REPLAY} network.recurrent=gru",
    *(f"algo={x} {ATARI} {ROLLOUT}" for x in ("pqn", "ppo", "ppo_rnd")),
    *(f"algo={x} env=lunar_lander {ROLLOUT}" for x in ("pqn", "a2c")),
    f"algo=ppo env=hopper {ROLLOUT} env.backend=subprocess",
    f"algo=ppo env=cartpole {ROLLOUT} network.recurrent=lstm",
    *(f"algo={x} env=hopper {REPLAY}" for x in ("sac", "td3", "crossq")),
    *(f"algo={x} env=pendulum {REPLAY}" for x in ("ddpg", "tqc")),
    f"algo=sac env=lunar_lander {REPLAY} env.kwargs.continuous=true",
]
STEPS = 2000


def is_saving(run: Run) -> bool:
    return any(run.checkpoint_directory.rglob("*.partial"))


def are_runs_equal(first: Path, second: Path) -> bool:
    a, b = (torch.load(Run(x).get_model_path("final"))["weights"] for x in (first, second))
    return all(torch.equal(a[name], b[name]) for name in a) and all(
        (first / name).read_bytes() == (second / name).read_bytes()
        for name in ("episodes.csv", "evaluations.csv")
    )


def kill_and_resume(directory: Path, case: str, kills: int) -> tuple[int, int, bool]:
    """The number of kills, the number during a save, and whether the result is identical."""
    overrides = [*case.split(), *COMMON.split(), f"train.steps={STEPS}", "eval.every=700"]
    rng, run = random.Random(case), Run(directory / "killed")
    run_training(directory / "uninterrupted", *overrides)
    args, kill_count, kills_during_save = (
        [*overrides, "train.checkpoint_every=50", f"hydra.run.dir={run.path}"],
        0,
        0,
    )
    for index, step in enumerate(sorted(rng.sample(range(STEPS * 3 // 4), kills))):
        last_summary = run.summary
        process = subprocess.Popen(
            [*RLRUN, *args], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while process.poll() is None and (
            run.summary == last_summary or run.summary["steps"] < step
        ):
            time.sleep(0.005)
        time.sleep(rng.random() / 50)
        while index % 3 == 1 and process.poll() is None and not is_saving(run):
            pass
        process.kill()
        kill_count += process.wait() < 0
        kills_during_save += index % 3 == 1 and is_saving(run)
        args = ["resume", str(run.path)]
    run_rlrun("resume", run.path)
    return kill_count, kills_during_save, are_runs_equal(directory / "uninterrupted", run.path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=4, help=f"for each of {len(CASES)} cases")
    kills, directory = parser.parse_args().kills, create_output_path("kills")
    with ThreadPoolExecutor(get_core_count()) as pool:
        os.environ["OMP_NUM_THREADS"] = "1"
        results = [
            pool.submit(kill_and_resume, directory / str(n), case, kills)
            for n, case in enumerate(CASES)
        ]
        print_header("Case", "Kills", "During a save", "Identical")
        for case, result in zip(CASES, results, strict=True):
            print_row(" ".join(case.split()[:2]), *result.result())
    kill_count, kills_during_save, identical = zip(
        *(result.result() for result in results), strict=True
    )
    survived = sum(
        count for count, is_identical in zip(kill_count, identical, strict=True) if is_identical
    )
    print(
        f"\nSurvived {survived} kills of {sum(kill_count)}, "
        f"{sum(kills_during_save)} of them during a save."
    )
    raise SystemExit(not all(identical))


if __name__ == "__main__":
    main()
