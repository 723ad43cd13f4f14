"""An Atari recipe's score and time, a run at a time and with a cold cache. Needs the `bench` extra.

Stable-Baselines3's DQN is timed before and after each run, since a shared machine's speed drifts.
"""

import argparse
import itertools
from statistics import fmean

from common import create_output_path, print_header, print_row, run_training, use_empty_cache
from speed import measure_peer

from rlrun.utils.resources import get_core_count

# Each recipe's games, and the number of SB3's steps whose time it may take.
RECIPES = {
    "algo=dqn": (["pong"], 20_000),
    "preset=atari_fast": (["pong", "breakout", "boxing", "seaquest"], 100_000),
}


def measure_peer_rate() -> float:
    return measure_peer("dqn_pong", "sb3", get_core_count()).rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", choices=RECIPES)
    parser.add_argument("--games", nargs="+", help="as ALE spells them")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    args, directory = parser.parse_args(), create_output_path("atari")
    games, peer_steps = RECIPES[args.recipe]

    print_header("Game", "Seed", "Final score", "Seconds", f"SB3's {peer_steps:,} steps, s")
    peer_rates = [measure_peer_rate()]
    for game, seed in itertools.product(args.games or games, args.seeds):
        use_empty_cache(directory / f"cache-{game}-{seed}")
        env = [f"env={game}"] if game in games else ["env=atari", f"env.game={game}"]
        summary = run_training(directory / f"{game}-{seed}", args.recipe, *env, f"{seed=}")
        peer_rates.append(measure_peer_rate())
        peer_seconds = fmean(peer_steps / rate for rate in peer_rates[-2:])
        score = f"{summary['final_score']:.2f}"
        print_row(game, seed, score, round(summary["wall"]), round(peer_seconds))


if __name__ == "__main__":
    main()
