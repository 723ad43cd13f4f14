"""Recurrent policies with only `network.recurrent` set, and PPO's time beside sb3-contrib's.

Run it from the repository's root. It needs popgym and sb3-contrib.
"""

import argparse
import statistics
import time
from pathlib import Path

from common import create_output_path, print_header, print_row, run_training

CARTPOLE = ["env=cartpole", "env.wrappers=[benchmarks.velocity_wrapper.HideVelocities]"]
REPEAT_PREVIOUS = ["env=gym", "env.id=popgym:popgym-RepeatPreviousEasy-v0"]
TASKS = {
    "CartPole without velocities": (CARTPOLE, dict.fromkeys(["ppo", "pqn", "dqn"], 475.0)),
    "RepeatPreviousEasy": (REPEAT_PREVIOUS, {"ppo": 0.95}),
}


def print_scores(directory: Path, cell: str, seeds: list[int]) -> None:
    print_header("Env", "Algorithm", "Target", "Median", "Each seed", "Steps", "Slowest, s")
    for index, (name, (env, targets)) in enumerate(TASKS.items()):
        for algo, target in targets.items():
            overrides = [f"{algo=!s}", *env, f"network.recurrent={cell}"]
            summaries = [
                run_training(directory / f"{algo}-{index}-{seed}", *overrides, f"{seed=}")
                for seed in seeds
            ]
            scores = [summary["final_score"] for summary in summaries]
            median = statistics.median(scores)
            print_row(
                name,
                f"`{algo}`",
                f"{target:g}",
                f"{median:.4g}{'' if median >= target else ' (missed)'}",
                ", ".join(f"{score:.4g}" for score in scores),
                f"{summaries[0]['steps']:,}",
                f"{max(summary['wall'] for summary in summaries):.0f}",
            )


def train_peer(step_count: int, seed: int) -> tuple[float, float]:
    """The training seconds and the score of RecurrentPPO, with the RL Zoo's tuned settings."""
    import torch
    from sb3_contrib import RecurrentPPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.evaluation import evaluate_policy
    from stable_baselines3.common.vec_env import VecNormalize
    from velocity_wrapper import HideVelocities

    torch.set_num_threads(1)
    envs = make_vec_env("CartPole-v1", 8, seed, wrapper_class=HideVelocities)
    normalized_envs = VecNormalize(envs, gamma=0.98)
    model = RecurrentPPO(
        "MlpLstmPolicy",
        normalized_envs,
        learning_rate=lambda remaining: 1e-3 * remaining,
        clip_range=lambda remaining: 0.2 * remaining,
        n_steps=32,
        batch_size=256,
        n_epochs=20,
        gamma=0.98,
        gae_lambda=0.8,
        policy_kwargs={
            "ortho_init": False,
            "activation_fn": torch.nn.ReLU,
            "lstm_hidden_size": 64,
            "net_arch": {"pi": [64], "vf": [64]},
        },
        seed=seed,
        device="cpu",
    )
    start_time = time.perf_counter()
    model.learn(step_count)
    seconds = time.perf_counter() - start_time
    normalized_envs.training = False
    returns, _ = evaluate_policy(model, normalized_envs, 20, return_episode_rewards=True)
    assert isinstance(returns, list)
    return seconds, statistics.fmean(returns)


def print_times(directory: Path, step_count: int, seed: int) -> None:
    print_header(f"CartPole without velocities, {step_count:,} steps", "Training, s", "Score")
    for cell in ("gru", "lstm"):
        overrides = ["algo=ppo", f"network.recurrent={cell}", f"train.steps={step_count}"]
        overrides += ["threads=1", "device=cpu", f"{seed=}"]
        summary = run_training(directory / f"timed-{cell}", *CARTPOLE, *overrides)
        seconds = f"{summary['train_seconds']:.1f} (whole command: {summary['wall']:.1f})"
        print_row(f"rlrun `ppo`, `{cell}`", seconds, f"{summary['final_score']:.0f}")
    peer_seconds, score = train_peer(step_count, seed)
    print_row("sb3-contrib RecurrentPPO", f"{peer_seconds:.1f}", f"{score:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cell", choices=["gru", "lstm"], default="gru")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--quick", action="store_true", help="only the times, over 15,000 steps")
    args = parser.parse_args()

    directory = create_output_path("recurrent")
    if not args.quick:
        print_scores(directory, args.cell, args.seeds)
        print()
    print_times(directory, 15_000 if args.quick else 100_000, args.seeds[0])


if __name__ == "__main__":
    main()
