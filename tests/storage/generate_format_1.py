"""Write the format-1 fixtures into the working directory. Run it with commit 553c08f installed.

Each run gets an `expected.pt` with the policy's outputs on fixed observations, and the weights
that this commit reaches when it resumes the run to RESUMED_STEPS.
"""

import contextlib
import os
import shutil
import signal
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch

import rlrun

STEPS, RESUMED_STEPS = 120, 160
COMMON = (
    f"train.steps={STEPS} train.checkpoint_every=80 env.num_envs=2 env.max_steps=25 threads=1 "
    "network.hidden=[8] algo.batch_size=8 algo.optimizer.eps=1e-3 eval.every=60 eval.episodes=2"
)
OFF_POLICY = "algo.learning_starts=20 algo.update_every=4 algo.updates=1 algo.target_every=7"
OFF_POLICY += " buffer.capacity=90"
ON_POLICY = "algo.rollout=16 algo.epochs=2"
DICT_WRAPPER = "{_target_:gymnasium.wrappers.TimeAwareObservation,flatten:false}"
RUNS = {
    "double_dqn": f"algo=double_dqn {OFF_POLICY} schedule.persistence=0.5",
    "dueling_dqn": f"algo=dueling_dqn {OFF_POLICY} algo.optimizer.name=rmsprop",
    "prioritized": f"algo=dqn {OFF_POLICY} buffer=prioritized env.stack=2 algo.n_step=3",
    "c51": f"algo=c51 {OFF_POLICY} algo.atoms=5",
    "qr_dqn": f"algo=qr_dqn {OFF_POLICY} algo.quantiles=4",
    "rainbow": f"algo=rainbow {OFF_POLICY} algo.atoms=5 algo.head_hidden=[4]",
    "qdu": f"algo=qdu env=hazard {OFF_POLICY}",
    "apex": f"algo=apex {OFF_POLICY} algo.handover=20",
    "sac": f"algo=sac env=pendulum {OFF_POLICY} algo.noise_correlation=0.5",
    "pqn": f"algo=pqn {ON_POLICY}",
    "ppo_continuous": f"algo=ppo env=pendulum {ON_POLICY} algo.noise_correlation=0.5",
    "image": f"algo=dqn env=pong {OFF_POLICY} env.frame_size=12 network.conv=[[2,3,2]]",
    "image_ppo": f"algo=ppo env=pong {ON_POLICY} env.frame_size=12 network.conv=[[2,3,2]]",
    "dict": f"algo=dqn {OFF_POLICY} env.wrappers=[{DICT_WRAPPER}]",
    "interrupted": f"algo=dqn {OFF_POLICY} buffer=prioritized",
}
SEARCH = (
    "hydra/sweeper=optuna hydra.sweeper.n_trials=2 hydra.launcher.n_jobs=1 hydra.sweep.dir=search "
    f"algo.lr=interval(0.001,0.01) algo.n_step=range(1,4) {OFF_POLICY} {COMMON}"
)


@contextlib.contextmanager
def interrupt_at_cartpole_step(step_count):
    env_class = type(gym.make("CartPole-v1").unwrapped)
    original_step, calls = env_class.step, []

    def step(env, action):
        calls.append(action)
        if len(calls) == step_count:
            os.kill(os.getpid(), signal.SIGTERM)
        return original_step(env, action)

    env_class.step = step
    with contextlib.suppress(KeyboardInterrupt):
        yield
    env_class.step = original_step


def write_expected_values(run_directory):
    policy, rng = rlrun.load(run_directory), np.random.default_rng(0)
    leaves = {
        leaf.path: rng.uniform(0, 255 if leaf.kind == "image" else 3, (5, *leaf.shape)).astype(
            leaf.dtype
        )
        for leaf in policy.spaces.leaves
    }
    observations = leaves[()] if () in leaves else {key: x for (key,), x in leaves.items()}
    shutil.copytree(run_directory, "copy")
    rlrun.resume("copy", f"train.steps={RESUMED_STEPS}")
    expected = {
        "observations": {path: torch.from_numpy(x) for path, x in leaves.items()},
        "actions": torch.from_numpy(policy.act(observations)),
        "values": {key: torch.from_numpy(x) for key, x in policy.values(observations).items()},
        "resumed_weights": torch.load("copy/models/final.pt")["weights"],
    }
    torch.save(expected, run_directory / "expected.pt")
    shutil.rmtree("copy")


def main():
    for name, overrides in RUNS.items():
        with interrupt_at_cartpole_step(130 if name == "interrupted" else None):
            rlrun.train(*overrides.split(), *COMMON.split(), f"hydra.run.dir={name}")
        write_expected_values(Path(name))
    rlrun.sweep(*SEARCH.split())


if __name__ == "__main__":
    main()
