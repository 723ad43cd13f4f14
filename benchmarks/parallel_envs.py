"""PPO on slow envs: rlrun's `auto`, Stable-Baselines3's two vector envs, and the envs alone.

The libraries have the same envs, networks, rollouts, batches and epochs, and SB3's rate is the best
over its vector envs and thread counts. The envs alone take random actions in free-running
processes, with no learner. Rates are steps per second after a first rollout.
"""

import argparse
import csv
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import gymnasium as gym
from common import create_output_path, print_header, print_row, run_training

from rlrun.utils.resources import get_core_count

BATCH_SIZE, EPOCHS = 256, 4
CONTEXT = multiprocessing.get_context("spawn")


class Workload(NamedTuple):
    env_id: str
    num_envs: int
    rollout: int
    rollout_count: int
    uses_pixels: bool = False

    @property
    def rollout_steps(self) -> int:
        return self.num_envs * self.rollout


WORKLOADS = {
    "waiting": Workload("waiting_env:Waiting-v0", 16, 128, 3),
    "humanoid": Workload("Humanoid-v5", 8, 256, 4),
    "car_racing": Workload("CarRacing-v3", 8, 64, 1, uses_pixels=True),
}
# Envs near or below the cost at which workers repay, where `auto` must not be slower than `sync`.
FAST_WORKLOADS = {
    "cartpole": Workload("CartPole-v1", 8, 128, 60),
    "lunar_lander": Workload("LunarLander-v3", 16, 128, 10),
    "hopper": Workload("Hopper-v5", 8, 128, 10),
}


def measure_rlrun(workload: Workload, directory: Path, override: str) -> tuple[float, int]:
    """Return the rate and the number of workers."""
    steps = workload.rollout_steps
    summary = run_training(
        directory, "algo=ppo", f"env.id={workload.env_id}", f"env.num_envs={workload.num_envs}",
        "network=nature_cnn" if workload.uses_pixels else "network.hidden=[64,64]",
        f"algo.rollout={workload.rollout}", f"algo.batch_size={BATCH_SIZE}",
        f"algo.epochs={EPOCHS}", "algo.lr=3e-4", "algo.normalize_reward=false",
        "network.normalize=false", "device=cpu", override,
        f"train.steps={steps * (1 + workload.rollout_count)}", f"train.log_every={steps}",
        "eval.every=0", "eval.episodes=1", "eval.max_steps=1",
    )  # fmt: skip
    with (directory / "progress.csv").open() as file:
        first, *_, last = (float(row["train_seconds"]) for row in csv.DictReader(file))
    return steps * workload.rollout_count / (last - first), summary["env_workers"]


def measure_sb3(workload: Workload, class_name: str, thread_count: int) -> float:
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common import vec_env
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(thread_count)
    env_id = workload.env_id
    envs = make_vec_env(
        lambda: gym.make(env_id, disable_env_checker=True),
        workload.num_envs,
        seed=0,
        vec_env_cls=getattr(vec_env, class_name),
        # A fork starts sooner than SB3's default, and steps as fast.
        vec_env_kwargs={"start_method": "fork"} if class_name == "SubprocVecEnv" else {},
    )
    policy = "CnnPolicy" if workload.uses_pixels else "MlpPolicy"
    options = {"n_steps": workload.rollout, "batch_size": BATCH_SIZE, "n_epochs": EPOCHS}
    model = PPO(policy, envs, device="cpu", seed=0, **options).learn(workload.rollout_steps)
    steps, start_time = workload.rollout_steps * workload.rollout_count, time.perf_counter()
    model.learn(steps, reset_num_timesteps=False)
    seconds = time.perf_counter() - start_time
    envs.close()
    return steps / seconds


def find_fastest_sb3(workload: Workload, is_quick: bool) -> tuple[float, str]:
    thread_counts = {1, get_core_count()}
    class_names = ["SubprocVecEnv", "DummyVecEnv"]
    if is_quick:
        thread_counts = {get_core_count() if workload.uses_pixels else 1}
    if "Waiting" in workload.env_id:
        del class_names[1]  # it cannot pass 200 steps/s
    results = []
    for class_name in class_names:
        for thread_count in sorted(thread_counts):
            with ProcessPoolExecutor(1, CONTEXT) as pool:
                rate = pool.submit(measure_sb3, workload, class_name, thread_count).result()
            results.append((rate, f"{class_name}, threads={thread_count}"))
    return max(results)


def step_env_alone(workload: Workload, seed: int, barrier: Any, times: Any) -> None:
    env = gym.make(workload.env_id, disable_env_checker=True)
    env.reset(seed=seed)
    env.action_space.seed(seed)
    step_count = workload.rollout * (1 + workload.rollout_count)
    for index, action in enumerate([env.action_space.sample() for _ in range(step_count)]):
        if index == workload.rollout:
            barrier.wait()
            start_time = time.monotonic()
        if any(env.step(action)[2:4]):
            env.reset()
    times.put((start_time, time.monotonic()))


def measure_envs_alone(workload: Workload) -> float:
    context = multiprocessing.get_context("fork")
    barrier, times = context.Barrier(workload.num_envs), context.SimpleQueue()
    processes = [
        context.Process(target=step_env_alone, args=(workload, seed, barrier, times))
        for seed in range(workload.num_envs)
    ]
    for process in processes:
        process.start()
    starts, ends = zip(*(times.get() for _ in processes), strict=True)
    for process in processes:
        process.join()
    return workload.rollout_steps * workload.rollout_count / (max(ends) - min(starts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = [*WORKLOADS, *FAST_WORKLOADS]
    parser.add_argument("--workloads", nargs="+", choices=choices, default=choices)
    parser.add_argument("--quick", action="store_true", help="one repeat, one SB3 thread count")
    args = parser.parse_args()
    paths = [str(Path(__file__).parent.resolve()), os.environ.get("PYTHONPATH", "")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))  # for `waiting_env`
    directory, repeats = create_output_path("parallel_envs"), range(1 if args.quick else 3)

    print_header(
        "Workload", "Mode", "rlrun", "Workers", "SB3", "SB3's best", "Envs alone", "Ratio to SB3",
        "Share of the envs alone",
    )  # fmt: skip
    for name in filter(WORKLOADS.__contains__, args.workloads):
        workload = WORKLOADS[name]
        peer_rate, peer_name = find_fastest_sb3(workload, args.quick)
        limit = median(measure_envs_alone(workload) for _ in repeats)
        for mode in ("auto", "true"):
            paths = (directory / f"{name}-{mode}-{x}" for x in repeats)
            runs = sorted(measure_rlrun(workload, path, f"compile={mode}") for path in paths)
            rate, worker_count = runs[len(runs) // 2]
            print_row(
                f"`{name}`", f"`compile={mode}`", f"{rate:,.0f}", worker_count, f"{peer_rate:,.0f}",
                peer_name, f"{limit:,.0f}", f"{rate / peer_rate:.2f}", f"{rate / limit:.0%}",
            )  # fmt: skip

    print()
    print_header("Workload", "`auto`", "Workers", "`sync`")
    for name in filter(FAST_WORKLOADS.__contains__, args.workloads):
        runs = [
            measure_rlrun(
                FAST_WORKLOADS[name], directory / f"{name}-{backend}-{x}", f"env.backend={backend}"
            )
            for x in repeats
            for backend in ("auto", "sync")
        ]
        auto, sync = (sorted(runs[start::2])[len(repeats) // 2] for start in (0, 1))
        print_row(f"`{name}`", f"{auto[0]:,.0f}", auto[1], f"{sync[0]:,.0f}")


if __name__ == "__main__":
    main()
