"""Ape-X with its 2 actors, one of which is killed half-way."""

import argparse
import subprocess
import time

import psutil
from common import RLRUN, create_output_path, print_header, print_row

from rlrun.config.compose import Composer
from rlrun.storage.run_directory import Run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--envs", nargs="+", default=["cartpole", "pong"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    args, directory = parser.parse_args(), create_output_path("apex")
    print_header("Env", "Seed", "Steps", "Restarts", "Final score", "Seconds")
    for env in args.envs:
        for seed in args.seeds:
            run, overrides = (
                Run(directory / f"{env}-{seed}"),
                ["algo=apex", f"env={env}", f"seed={seed}"],
            )
            half = Composer().compose_job(overrides).config.train.steps // 2
            command = [*RLRUN, *overrides, f"hydra.run.dir={run.path}"]
            with subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as job:
                while job.poll() is None and int(run.read_latest_progress().get("step", 0)) < half:
                    time.sleep(0.2)
                psutil.Process(job.pid).children()[0].kill()
            names = ("steps", "actor_restarts", "final_score", "seconds")
            print_row(env, seed, *(f"{run.summary[name]:,.6g}" for name in names))


if __name__ == "__main__":
    main()
