"""Every algorithm, buffer and subcommand, at sizes that nothing was tuned to."""

import shutil
import time
from pathlib import Path
from statistics import median

from common import create_output_path, print_header, print_row, run_rlrun

import rlrun

REPLAY_ALGOS = ["dqn", "munchausen_dqn", "c51", "qr_dqn", "iqn", "rainbow", "btr", "qdu", "apex"]
ROLLOUT_ALGOS = ["pqn", "ppo", "a2c", "ppo_rnd"]
CONTINUOUS_ALGOS = ["sac", "tqc", "crossq", "td3", "ddpg"]
ALGOS = REPLAY_ALGOS + ROLLOUT_ALGOS + CONTINUOUS_ALGOS
FEATURES = [
    "buffer=uniform", "buffer=prioritized", "network.recurrent=gru", "network.recurrent=lstm",
    "env.stack=4", "env.backend=native", "env.backend=subprocess",
]  # fmt: skip
ENV_COUNTS = [1, 16, 256]
JOBS = 4
CAPACITIES = [10**4, 10**6]
SHORT_RUN = ["eval.every=0", "eval.episodes=1", "eval.max_steps=5", "train.steps=4096"]


def measure_rate(directory: Path, *overrides: str) -> str:
    summary = rlrun.train(
        *SHORT_RUN, *overrides, f"hydra.run.dir={directory / '-'.join(overrides)}"
    ).summary
    return f"{summary['steps'] / summary['train_seconds']:,.0f}"


def time_command(*args: object, status: int = 0) -> float:
    start_time = time.perf_counter()
    run_rlrun(*args, status=status)
    return time.perf_counter() - start_time


def print_seconds(name: str, *args: object, status: int = 0, repeats: int = 1) -> None:
    print_row(name, f"{median(time_command(*args, status=status) for _ in range(repeats)):.2f}")


def get_algo_overrides(algo: str) -> list[str]:
    if algo in CONTINUOUS_ALGOS:
        return [f"algo={algo}", "env.id=MountainCarContinuous-v0", "algo.update_every=8"]
    return [f"algo={algo}", "env.id=MountainCar-v0", *["algo.rollout=16"] * (algo in ROLLOUT_ALGOS)]


def print_interface_times(directory: Path) -> None:
    print_header("Seconds a run", "Python", "Command", f"Sweep of {JOBS}")
    for algo in ALGOS:
        overrides, start_time = (
            [*SHORT_RUN, *get_algo_overrides(algo), "env.num_envs=16"],
            time.perf_counter(),
        )
        rlrun.train(*overrides, f"hydra.run.dir={directory / algo / 'python'}")
        python_seconds = time.perf_counter() - start_time
        command_seconds = time_command(*overrides, f"hydra.run.dir={directory / algo / 'command'}")
        sweep = time_command(
            "-m", *overrides, f"seed=range({JOBS})", f"hydra.sweep.dir={directory / algo / 'm'}"
        )
        print_row(
            f"`{algo}`", *(f"{x:.2f}" for x in (python_seconds, command_seconds, sweep / JOBS))
        )


def print_training_rates(directory: Path) -> None:
    print_header(
        "Steps/s on MountainCar", *(f"{count} env{'s' * (count > 1)}" for count in ENV_COUNTS)
    )
    for algo in ALGOS:
        rates = (
            measure_rate(directory, *get_algo_overrides(algo), f"env.num_envs={n}")
            for n in ENV_COUNTS
        )
        print_row(f"`{algo}`", *rates)
    print()
    print_header("DQN's steps/s", *(f"capacity {size:,}" for size in CAPACITIES))
    for feature in FEATURES:
        sizes = (f"buffer.capacity={size}" for size in CAPACITIES)
        print_row(f"`{feature}`", *(measure_rate(directory, feature, size) for size in sizes))


def print_command_times(directory: Path) -> None:
    run = rlrun.train(f"hydra.run.dir={directory / 'run'}", "train.steps=20000")
    config = run.config_file.read_text()
    print_header("Command", "Seconds")
    for argument in ("--help", "list", "algo.lrr=1", "algo.gamma=2", "algo.n_step=0"):
        print_seconds(f"`rlrun {argument}`", argument, status=2 * ("=" in argument), repeats=5)
    print_seconds("`rlrun eval`", "eval", run.path)
    for name in ("a.pt2", "a.onnx"):
        print_seconds(f"`rlrun export --out {name}`", "export", run.path, "--out", directory / name)
    for count in (50, 200, 800):
        for seed in range(count):
            copy = directory / str(count) / str(seed)
            shutil.copytree(run.path, copy, ignore=shutil.ignore_patterns("*.pt", "events.*"))
            seeded_config = config.replace("seed: 0", f"seed: {seed}")
            (copy / "config.yaml").write_text(
                seeded_config.replace("updates: 4", f"updates: {1 + seed % 8}")
            )
        print_seconds(f"`rlrun report`, {count} runs", "report", directory / str(count))
    print_seconds("`rlrun resume`, by one step", "resume", run.path, "train.steps=20001")


if __name__ == "__main__":
    output_directory = create_output_path("wide")
    for print_table in print_training_rates, print_interface_times, print_command_times:
        print_table(output_directory)
        print()
    shutil.rmtree(output_directory)
