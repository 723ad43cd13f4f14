"""Six jobs as one sweep, beside two shell loops of three commands, each with a cold cache."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import (
    create_output_path,
    print_header,
    print_row,
    run_rlrun,
    run_training,
    use_empty_cache,
)

from rlrun.sweeps.manifest import Sweep

COMMANDS = ["algo=dqn env=cartpole", "algo=ppo env=cartpole", "algo=sac env=pendulum"]
SEEDS = range(21, 27)


def compare_with_loops(command: str, directory: Path) -> None:
    def run_loop(seeds: range) -> list[float]:
        runs = (run_training(directory / str(x), *command.split(), f"seed={x}") for x in seeds)
        return [summary["final_score"] for summary in runs]

    use_empty_cache(directory / "sweep_cache")
    start_time = time.perf_counter()
    seeds = ",".join(map(str, SEEDS))
    run_rlrun("-m", *command.split(), f"seed={seeds}", f"hydra.sweep.dir={directory / 'sweep'}")
    sweep_seconds = time.perf_counter() - start_time

    use_empty_cache(directory / "loop_cache")
    start_time = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        first_scores, last_scores = pool.map(run_loop, (SEEDS[:3], SEEDS[3:]))
    loop_seconds = time.perf_counter() - start_time

    sweep_scores = [run.final_score for run in Sweep.load(directory / "sweep").runs]
    have_equal_scores = "yes" if sweep_scores == first_scores + last_scores else "no"
    print_row(f"`{command}`", f"{sweep_seconds:.1f}", f"{loop_seconds:.1f}", have_equal_scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=COMMANDS, help='such as "algo=ppo env=pong"')
    directory = create_output_path("sweep_speed")
    print_header("Command", "Sweep, s", "Two loops, s", "Equal scores")
    for index, command in enumerate(parser.parse_args().commands):
        compare_with_loops(command, directory / str(index))


if __name__ == "__main__":
    main()
