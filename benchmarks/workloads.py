"""Workloads for rlrun and its peers, with the same networks, batches, envs and updates."""

from typing import Any, NamedTuple


class Workload(NamedTuple):
    algo: str
    env_id: str
    envs: int
    warmup_steps: int  # steps before timing starts, which cover compilation
    steps: int
    overrides: str
    peer_options: dict[str, Any]

    @property
    def uses_pixels(self) -> bool:
        return "NoFrameskip" in self.env_id


def _get_peer_layers(*widths: int) -> dict[str, Any]:
    return {"policy_kwargs": {"net_arch": list(widths)}}


def _create_critic_workload(
    algo: str, env: str, env_id: str, widths: list[int], batch: int, steps: int
) -> Workload:
    overrides = f"env={env} network.hidden={str(widths).replace(' ', '')} algo.batch_size={batch} "
    overrides += "algo.learning_starts=256 algo.lr=3e-4 buffer.capacity=10000 "
    overrides += "algo.update_every=1 algo.updates=1 algo.n_step=1 algo.tau=0.005"
    options = {"batch_size": batch, "learning_starts": 256, "buffer_size": 10_000}
    return Workload(algo, env_id, 1, 400, steps, overrides, options | _get_peer_layers(*widths))


def _create_ppo_workload(
    env: str, env_id: str, envs: int, rollout: int, batch: int, epochs: int, rounds: int, width=64
):
    overrides = f"env={env} algo.rollout={rollout} algo.batch_size={batch} algo.epochs={epochs} "
    overrides += "algo.normalize_reward=false algo.lr=3e-4 algo.gamma=0.99 algo.entropy_coef=0 "
    overrides += NATURE if env == "pong" else f"network.hidden=[{width},{width}]"
    options = {"n_steps": rollout, "batch_size": batch, "n_epochs": epochs}
    options |= {} if env == "pong" else _get_peer_layers(width, width)
    round_steps = envs * rollout
    warmup_steps = round_steps * max(2048 // round_steps * (env != "pong"), 1)
    return Workload("ppo", env_id, envs, warmup_steps, rounds * round_steps, overrides, options)


NATURE = "network=nature_cnn env.frame_size=84"
PLAIN_DQN = "buffer=uniform buffer.capacity=10000 algo.n_step=1 algo.loss=huber "
PLAIN_DQN += "algo.clip_norm=10 algo.lr=1e-4 algo.reward_unit=1 "
PLAIN_DQN += "schedule=constant schedule.start=0.05 algo.learning_starts=256 "
PEER_DQN = {
    "buffer_size": 10_000,
    "learning_starts": 256,
    "exploration_initial_eps": 0.05,
    "exploration_final_eps": 0.05,
}

WORKLOADS = {
    "dqn_cartpole": Workload(
        "dqn", "CartPole-v1", 1, 1024, 16384,
        PLAIN_DQN + "env=cartpole network.hidden=[256,256] algo.batch_size=64 "
        "algo.update_every=256 algo.updates=128 algo.target_every=128",
        PEER_DQN | _get_peer_layers(256, 256) | {
            "batch_size": 64, "train_freq": 256, "gradient_steps": 128,
            "target_update_interval": 256,
        },
    ),
    "ppo_cartpole_1": _create_ppo_workload("cartpole", "CartPole-v1", 1, 2048, 64, 10, rounds=4),
    "ppo_cartpole_4": _create_ppo_workload("cartpole", "CartPole-v1", 4, 128, 128, 4, rounds=96),
    "ppo_pendulum": _create_ppo_workload("pendulum", "Pendulum-v1", 4, 1024, 64, 10, rounds=4),
    "sac_pendulum": _create_critic_workload(
        "sac", "pendulum", "Pendulum-v1", [256, 256], 256, 1200
    ),
    "dqn_pong": Workload(
        "dqn", "PongNoFrameskip-v4", 1, 400, 1200,
        f"{PLAIN_DQN} env=pong {NATURE} algo.batch_size=32 algo.update_every=4 "
        "algo.target_every=2500",
        PEER_DQN | {"batch_size": 32, "train_freq": 4},
    ),
    "ppo_pong": _create_ppo_workload("pong", "PongNoFrameskip-v4", 8, 128, 256, 4, rounds=3),
    # These were chosen after tuning.
    "dqn_lunar_lander": Workload(
        "dqn", "LunarLander-v3", 4, 1024, 12288,
        PLAIN_DQN + "env=lunar_lander network.hidden=[160,160] algo.batch_size=96 "
        "algo.update_every=16 algo.updates=4 algo.target_every=64",
        PEER_DQN | _get_peer_layers(160, 160) | {
            "batch_size": 96, "train_freq": 4, "gradient_steps": 4, "target_update_interval": 256,
        },
    ),
    "ppo_acrobot": _create_ppo_workload("acrobot", "Acrobot-v1", 6, 256, 96, 5, 8, width=48),
    "ppo_walker": _create_ppo_workload("walker", "Walker2d-v5", 2, 1024, 512, 8, 4, width=224),
    "td3_hopper": _create_critic_workload("td3", "hopper", "Hopper-v5", [400, 300], 100, 1200),
    "sac_half_cheetah": _create_critic_workload(
        "sac", "half_cheetah", "HalfCheetah-v5", [80, 80], 160, 1600
    ),
}  # fmt: skip
