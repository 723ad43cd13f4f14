"""The time that `algo=crossq` needs to score 10,000 on HalfCheetah, and SBX's scores in twice that.

Both libraries compile within their time. SBX has RL Baselines3 Zoo's settings, and needs the
packages that `zoo_peer.py` names.
"""

import argparse

from common import create_output_path, print_header, print_row, run_training, use_empty_cache
from zoo_peer import EVALUATION_EPISODES, run_zoo_peer

TARGET = 10_000
EVALUATION_INTERVAL = 30_000
ZOO_ENV_ID = "HalfCheetah-v4"  # the Zoo has no settings for v5, whose dynamics and reward are equal
PEER_ALGOS = ["sac", "td3", "tqc", "crossq"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algos", nargs="*", choices=PEER_ALGOS, default=PEER_ALGOS)
    parser.add_argument("--seed", type=int, default=102)
    args, directory = parser.parse_args(), create_output_path("half_cheetah")
    use_empty_cache(directory / "cache")

    print_header("Library", "Algorithm", "Seconds", "Steps", "Best evaluation")
    summary = run_training(
        directory / "run", "algo=crossq", "env=half_cheetah", f"seed={args.seed}",
        f"train.stop_score={TARGET}", f"eval.every={EVALUATION_INTERVAL}",
        f"eval.episodes={EVALUATION_EPISODES}",
    )  # fmt: skip
    cells = summary["wall"], summary["steps"], summary["best_score"]
    print_row("rlrun", "`crossq`", *(f"{cell:,.0f}" for cell in cells))
    for algo in args.algos:
        result = run_zoo_peer(
            "sbx", algo, ZOO_ENV_ID, TARGET, EVALUATION_INTERVAL, args.seed,
            "--timeout", 2 * summary["wall"],
        )  # fmt: skip
        print_row("SBX", f"`{algo}`", *(f"{cell:,.0f}" for cell in result))


if __name__ == "__main__":
    main()
