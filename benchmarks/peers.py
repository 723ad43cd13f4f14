"""One workload in Stable-Baselines3 or SBX. `speed.py` runs this, and reads its last line."""

import importlib
import json
import os
import sys
import time

from workloads import WORKLOADS


def main(name: str, library: str, threads: int, device: str = "cpu", env_id: str = "") -> None:
    if library == "sbx" and threads == 1:
        os.environ["XLA_FLAGS"] = (
            "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
        )
    import ale_py  # noqa: F401  (registers the games)
    import torch
    from stable_baselines3.common.env_util import make_atari_env, make_vec_env
    from stable_baselines3.common.vec_env import VecFrameStack

    torch.set_num_threads(threads)
    workload = WORKLOADS[name]._replace(env_id=env_id or WORKLOADS[name].env_id)
    if workload.uses_pixels:
        policy, env = (
            "CnnPolicy",
            VecFrameStack(make_atari_env(workload.env_id, workload.envs, seed=0), 4),
        )
    else:
        policy, env = "MlpPolicy", make_vec_env(workload.env_id, workload.envs, seed=0)
    module = importlib.import_module({"sb3": "stable_baselines3", "sbx": "sbx"}[library])
    model = getattr(module, workload.algo.upper())(
        policy, env, device=device, **workload.peer_options
    )

    model.learn(workload.warmup_steps)
    before, start_time = model._n_updates, time.perf_counter()
    model.learn(workload.steps, reset_num_timesteps=False)
    seconds, updates = time.perf_counter() - start_time, model._n_updates - before
    if workload.algo == "ppo":  # which counts epochs
        updates *= (
            workload.envs * workload.peer_options["n_steps"] // workload.peer_options["batch_size"]
        )
    print(json.dumps({"rate": workload.steps / seconds, "updates": updates}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), *sys.argv[4:])
