"""The learning table: final scores of shipped defaults, with one run on each core."""

import argparse
import os
import statistics
from concurrent.futures import ThreadPoolExecutor

from common import create_output_path, print_header, print_row, run_training

from rlrun.utils.resources import get_core_count

TARGETS = {
    "cartpole": dict.fromkeys(
        ["dqn", "ppo", "qdu", "c51", "qr_dqn", "rainbow", "pqn", "a2c", "iqn"], 475
    ),
    "acrobot": dict.fromkeys(["dqn", "qr_dqn", "rainbow", "ppo", "munchausen_dqn"], -100),
    "mountain_car": {"dqn": -130, "ppo_rnd": -140},
    "pendulum": {"ppo": -250, "ddpg": -220} | dict.fromkeys(["sac", "td3", "tqc", "crossq"], -200),
    "mountain_car_continuous": {"ppo": 88},
    "lunar_lander": {"dqn": 200, "ppo": 200},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=list(range(101, 111)))
    parser.add_argument("--envs", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--algos", nargs="+", help="only these algorithms")
    args = parser.parse_args()

    directory = create_output_path("learning")
    with ThreadPoolExecutor(get_core_count()) as pool:
        os.environ["OMP_NUM_THREADS"] = "1"
        runs = {
            (env, algo): [
                pool.submit(
                    run_training,
                    directory / f"{algo}-{env}-{seed}",
                    f"{algo=!s}",
                    f"{env=!s}",
                    f"{seed=}",
                )
                for seed in args.seeds
            ]
            for env in args.envs
            for algo in TARGETS[env]
            if not args.algos or algo in args.algos
        }
        print_header("Env", "Algorithm", "Target", "Passed", "Each seed", "Steps", "Median, s")
        for (env, algo), futures in runs.items():
            summaries = [future.result() for future in futures]
            scores = [summary["final_score"] for summary in summaries]
            target = TARGETS[env][algo]
            print_row(
                f"`{env}`",
                f"`{algo}`",
                target,
                f"{sum(score >= target for score in scores)} of {len(scores)}",
                ", ".join(f"{score:.0f}" for score in scores),
                f"{summaries[0]['steps']:,}",
                f"{statistics.median(summary['wall'] for summary in summaries):.0f}",
            )


if __name__ == "__main__":
    main()
