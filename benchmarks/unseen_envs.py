"""Fallback defaults on third-party envs that have no tuned file, one run at a time."""

import argparse
import json
import os
import statistics
from pathlib import Path
from typing import Any, NamedTuple

from common import create_output_path, print_header, print_row, run_rlrun, run_training


class Row(NamedTuple):
    algos: list[str]
    overrides: list[str]
    target: float
    episode_count: int
    metric: str = "mean"


BOTH = ["dqn", "ppo"]
MINIGRID = ["env.id=minigrid:MiniGrid-Empty-8x8-v0", "env.exclude_observations=[mission]"]
POINT_MAZE = ["env.id=gymnasium_robotics:PointMaze_UMaze-v3", "buffer=her"]
ROWS = {
    "taxi": Row(BOTH, ["env.id=Taxi-v4"], 7, 1000),
    "taxi_masked": Row(BOTH, ["env.id=Taxi-v4", "env.action_mask=true"], 7, 1000),
    "frozen_lake": Row(BOTH, ["env.id=FrozenLake-v1"], 0.7, 2000),
    "cliff_walking": Row(BOTH, ["env.id=CliffWalking-v1"], -17, 1),  # it is deterministic
    "minigrid": Row(BOTH, MINIGRID, 0.9, 1),  # so is this
    "bit_flipping": Row(
        ["dqn"], ["env.id=goal_envs:BitFlipping15-v0", "buffer=her"], 0.9, 500, "success_rate"
    ),
    "point_maze": Row(["sac"], POINT_MAZE, 0.9, 100, "rewarded_rate"),
}


def measure_run(directory: Path, row: Row, *overrides: str) -> tuple[float, float, int]:
    """Return the final model's score on fresh episodes, and the run's CPU seconds and steps."""
    start_seconds = sum(os.times()[2:4])
    summary = run_training(directory, *row.overrides, *overrides)
    cpu_seconds = sum(os.times()[2:4]) - start_seconds
    options = ["--model", "final", "--episodes", row.episode_count, "--seed", 1000, "--trust"]
    result: dict[str, Any] = json.loads(run_rlrun("eval", directory, "--json", *options))
    result["rewarded_rate"] = statistics.mean(score > 0 for score in result["returns"])
    return result[row.metric], cpu_seconds, summary["steps"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[11, 12, 13])
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--algos", nargs="+", default=[*BOTH, "sac"])
    parser.add_argument("--quick", action="store_true", help="one seed, on Taxi and bit flipping")
    args = parser.parse_args()
    if args.quick:
        args.seeds, args.rows = args.seeds[:1], ["taxi", "bit_flipping"]

    os.environ["PYTHONPATH"] = str(Path(__file__).parent)  # for goal_envs
    directory = create_output_path("unseen_envs")
    print_header("Env", "Algorithm", "Target", "Median", "Each seed", "Steps", "Slowest, CPU s")
    for name in args.rows:
        row = ROWS[name]
        for algo in (algo for algo in row.algos if algo in args.algos):
            results = [
                measure_run(directory / f"{algo}-{name}-{seed}", row, f"{algo=!s}", f"{seed=}")
                for seed in args.seeds
            ]
            scores, cpu_seconds, steps = zip(*results, strict=True)
            median = statistics.median(scores)
            print_row(
                f"`{name}`",
                f"`{algo}`",
                row.target,
                f"{median:.3g}{'' if median >= row.target else ' (missed)'}",
                ", ".join(f"{score:.3g}" for score in scores),
                f"{steps[0]:,}",
                f"{max(cpu_seconds):.0f}",
            )


if __name__ == "__main__":
    main()
