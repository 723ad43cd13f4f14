"""Runs Ape-X and a sweep on a two-node Ray cluster. `test_cluster.py` isolates its network."""

import fcntl
import socket
import struct
from pathlib import Path

import psutil

from rlrun.storage.run_directory import Run
from tests.helpers import get_small_overrides, read_column, read_step_count, spawn_rlrun, wait_until

SET_INTERFACE_FLAGS, UP = 0x8914, 1
USER_ENV_SOURCE = """
import gymnasium, pathlib
from gymnasium.envs.classic_control import CartPoleEnv

class Mine(CartPoleEnv):
    def step(self, action):
        observation, _, *rest = super().step(action)
        return observation, float(pathlib.Path("reward.txt").read_text()), *rest

gymnasium.register("Mine", Mine, max_episode_steps=3)
"""


def main():
    with socket.socket() as control:
        fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    assert [name for name, x in psutil.net_if_stats().items() if x.isup] == ["lo"]
    from ray.cluster_utils import Cluster

    cluster, node = Cluster(), {"num_cpus": 1, "object_store_memory": 10**8}
    try:
        cluster.add_node(**node, include_dashboard=False)
        worker = cluster.add_node(**node)
        # Ray's own processes stay in the directory above, so only an upload brings these to them.
        Path("launch").mkdir()
        Path("launch/mine.py").write_text(USER_ENV_SOURCE)
        Path("launch/reward.txt").write_text("7")
        overrides = ["env=gym", "env.id=mine:Mine", f"cluster.address={cluster.address}"]

        sweep = Path("sweep").resolve()
        process = spawn_rlrun(
            "-m",
            *get_small_overrides("dqn"),
            *overrides,
            "seed=0,1",
            f"hydra.sweep.dir={sweep}",
            cwd="launch",
        )
        print(*process.communicate())
        assert [Run(job).final_score for job in sweep.glob("*-seed_*")] == [21, 21]

        run = Run(Path("apex").resolve())
        overrides += ["train.log_every=100", f"hydra.run.dir={run.path}"]
        process = spawn_rlrun(*get_small_overrides("apex", 3200), *overrides, cwd="launch")
        wait_until(lambda: read_step_count(run), process)
        cluster.remove_node(worker, allow_graceful=False)
        print(*process.communicate())
        assert run.status == "finished"
        # Ray may place the first replacement on the lost node, before it detects the loss.
        assert run.summary["actor_restarts"] in (1, 2)
        assert run.summary["actor_steps"] == [1600, 1600]
        assert set(read_column(run.path, "return")) == {21}
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    main()
