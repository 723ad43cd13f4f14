"""Whole commands of the learning table, beside the faster peer's time to its targets.

It needs the packages that `zoo_peer.py` names.

A peer has RL Baselines3 Zoo's settings, is evaluated as often as rlrun, and stops at the first
evaluation that reaches the target. rlrun has a warm cache, and is timed twice: with that same
stopping rule, and over its whole default budget.
"""

import argparse
import math
import sys

from common import create_output_path, print_header, print_row, run_training
from learning import TARGETS
from zoo_peer import run_zoo_peer

from rlrun.config.compose import Composer

SBX_ALGOS = ["dqn", "ppo", "sac", "td3", "ddpg", "tqc", "crossq"]
PEER_ALGOS = {"sbx": SBX_ALGOS, "sb3": [*SBX_ALGOS, "a2c", "qr_dqn"]}


def measure_faster_peer(algo: str, env: str, seed: int) -> tuple[str, float]:
    """Return a library and its seconds to the target, which are infinite if no library reaches it.

    In that case, the name is "missed", or "failed" if no library could run. A later library times
    out once it can no longer be the faster one.
    """
    config, target = Composer().compose_job([f"{algo=!s}", f"{env=!s}"]).config, TARGETS[env][algo]
    arguments = algo.replace("_", ""), config.env.id, target, config.eval.every, seed
    best_library, best_seconds = "failed", math.inf
    for library in (x for x in PEER_ALGOS if algo in PEER_ALGOS[x]):
        try:
            result = run_zoo_peer(library, *arguments, "--timeout", best_seconds)
        except SystemExit as error:  # SBX lacks some options that the Zoo sets
            print(library, algo, env, str(error).splitlines()[-1], file=sys.stderr)
            continue
        print(library, algo, env, result, file=sys.stderr)
        if result.score >= target and result.seconds < best_seconds:
            best_library, best_seconds = library.upper(), result.seconds
        elif math.isinf(best_seconds):
            best_library = "missed"
    return best_library, best_seconds


def describe_time(summary: dict[str, float], target: float, peer_seconds: float) -> str:
    seconds = summary["wall"]
    if summary["final_score"] < target:
        return f"{seconds:.1f}, missed"
    return f"{seconds:.1f}" + f" ({peer_seconds / seconds:.1f}x)" * math.isfinite(peer_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--envs", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--algos", nargs="+", choices=PEER_ALGOS["sb3"], default=PEER_ALGOS["sb3"])
    parser.add_argument("--seed", type=int, default=101)
    args, directory = parser.parse_args(), create_output_path("time_to_score")

    print_header("Env", "Algorithm", "Faster peer, s", "rlrun to the target, s", "Whole budget, s")
    for env in args.envs:
        for algo in (x for x in TARGETS[env] if x in args.algos):
            target, path = TARGETS[env][algo], directory / f"{algo}-{env}"
            overrides = f"{algo=!s}", f"{env=!s}", f"seed={args.seed}"
            stop_override = f"train.stop_score={target}"
            run_training(path / "warm-up", *overrides, stop_override)
            stopped = run_training(path / "stopped", *overrides, stop_override)
            whole = run_training(path / "whole", *overrides)
            library, seconds = measure_faster_peer(algo, env, args.seed)
            peer = f"{library}, {seconds:.1f}" if math.isfinite(seconds) else library
            times = (describe_time(x, target, seconds) for x in (stopped, whole))
            print_row(f"`{env}`", f"`{algo}`", peer, *times)


if __name__ == "__main__":
    main()
