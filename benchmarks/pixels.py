"""Other algorithms from pixels, each beside random play under the same protocol."""

import argparse

from common import create_output_path, evaluate_run, print_header, print_row, run_training

# Pong's small frames and network, so that Breakout too shows something in minutes.
SMALL_SETUP = """
    env.frame_size=42 env.num_envs=32 network.hidden=[256] network.layer_norm=dense
    network.normalize=true algo.lr=1e-3 algo.lr_schedule.name=linear algo.batch_size=64
    algo.learning_starts=5000 algo.update_every=16 algo.target_every=100 algo.gamma=0.98
    schedule.steps=30000 buffer.capacity=100000 train.steps=200000 eval.every=0 eval.episodes=20
    eval.epsilon=0.01
"""
CASES = {
    "ppo": "algo=ppo env=pong",
    "rainbow": "algo=rainbow env=pong",
    "qdu": f"algo=qdu env=breakout algo.death=life_loss {SMALL_SETUP}",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--seed", type=int, default=1)
    args, directory = parser.parse_args(), create_output_path("pixels")
    print_header("Algorithm", "Steps", "Final score", "Random play", "Seconds")
    for name in args.cases:
        summary = run_training(directory / name, *CASES[name].split(), f"seed={args.seed}")
        scores = summary["final_score"], evaluate_run(directory / name, "eval.epsilon=1")
        print_row(
            name, f"{summary['steps']:,}", *(f"{x:.2f}" for x in scores), round(summary["wall"])
        )


if __name__ == "__main__":
    main()
