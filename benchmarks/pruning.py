"""One seeded search under each pruner, and each best trial retrained on fresh seeds."""

import argparse
import resource
import time
from pathlib import Path
from statistics import fmean, stdev

from common import create_output_path, print_header, print_row, run_rlrun

from rlrun.sweeps.manifest import Sweep
from rlrun.sweeps.search import find_best_trial
from rlrun.sweeps.search_trials import list_trials

TASK = "algo=ppo env=pendulum train.steps=80_000 eval.episodes=10 threads=1 "
TASK += "env.num_envs=8 algo.epochs=10"
EVALUATION_INTERVALS = {"none": 8_000, "median": 8_000, "hyperband": 4_000}
SPACE = [
    "algo.lr=tag(log,interval(1e-5,1e-1))",
    "algo.gamma=interval(0.8,0.999)",
    "algo.clip=interval(0.05,0.5)",
]


def get_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_search(directory: Path, pruner: str, options: argparse.Namespace) -> None:
    start_time, start_cpu_seconds = time.perf_counter(), get_cpu_seconds()
    common = ["-m", *TASK.split(), f"hydra.launcher.n_jobs={options.jobs}"]
    common.append(f"eval.every={EVALUATION_INTERVALS[pruner]}")
    run_rlrun(
        *common,
        *SPACE,
        "hydra/sweeper=optuna",
        f"hydra.sweeper.n_trials={options.trials}",
        f"hydra.sweeper.sampler.seed={options.seed}",
        f"hydra.sweeper.pruner={pruner}",
        f"hydra.sweep.dir={directory / pruner}",
    )
    seconds, cpu_seconds = time.perf_counter() - start_time, get_cpu_seconds() - start_cpu_seconds
    sweep = Sweep.load(directory / pruner)
    best = find_best_trial(sweep)
    assert best is not None
    retrained = directory / f"{pruner}_retrained"
    values = [f"{key}={value}" for key, value in best.values.items()]
    run_rlrun(*common, *values, "seed=range(21,26)", f"hydra.sweep.dir={retrained}")
    scores = [run.summary["final_score"] for run in Sweep.load(retrained).runs]
    print_row(
        pruner,
        sum(trial.state == "PRUNED" for trial in list_trials(sweep)),
        f"{sum(run.summary['steps'] for run in sweep.runs):,}",
        f"{cpu_seconds:.0f}",
        f"{seconds:.0f}",
        f"{best.score:.1f}",
        f"{fmean(scores):.1f} ± {stdev(scores):.1f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pruners", nargs="*", default=list(EVALUATION_INTERVALS))
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0, help="of the sampler")
    parser.add_argument("--jobs", type=int, default=1, help="that run at once")
    options, directory = parser.parse_args(), create_output_path("pruning")
    print_header("Pruner", "Pruned", "Steps", "CPU, s", "Time, s", "Best", "On seeds 21 to 25")
    for pruner in options.pruners:
        measure_search(directory, pruner, options)


if __name__ == "__main__":
    main()
