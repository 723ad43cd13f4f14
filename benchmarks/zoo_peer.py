"""Train with RL Baselines3 Zoo's settings until an evaluation reaches a score, or time runs out.

It needs the `bench` extra and `pip install rl-zoo3`, and then `pip install --upgrade pillow`, which
a dependency of the Zoo downgrades.
"""

import argparse
import functools
import json
import math
import sys
import tempfile
import time
from typing import NamedTuple

from common import run_measured

EVALUATION_EPISODES = 20


class PeerResult(NamedTuple):
    seconds: float
    steps: int
    score: float


def run_zoo_peer(*args: object) -> PeerResult:
    """Run this script in a new process, with `args` as its command line."""
    output, seconds, _ = run_measured(sys.executable, __file__, *args)
    return PeerResult(seconds, **json.loads(output.splitlines()[-1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("library", "algo", "env_id", "target", "interval", "seed"):
        parser.add_argument(name)
    parser.add_argument("--timeout", type=float, default=math.inf, help="in seconds")
    args = parser.parse_args()
    deadline = time.monotonic() + args.timeout

    from rl_zoo3 import ALGOS, exp_manager, train
    from stable_baselines3.common.callbacks import EvalCallback, StopTrainingOnRewardThreshold

    class EvaluateUntilDeadline(EvalCallback):
        def _on_step(self) -> bool:
            if has_timed_out := time.monotonic() > deadline:
                self.eval_freq = 1  # the last model is evaluated too
            return super()._on_step() and not has_timed_out

    if args.library == "sbx":
        import sbx

        ALGOS[args.algo] = getattr(sbx, "CrossQ" if args.algo == "crossq" else args.algo.upper())
    stop = StopTrainingOnRewardThreshold(float(args.target))
    exp_manager.EvalCallback = functools.partial(EvaluateUntilDeadline, callback_after_eval=stop)
    with tempfile.TemporaryDirectory() as directory:
        options = f"--algo {args.algo} --env {args.env_id} --seed {args.seed} --verbose 0"
        options += f" --eval-freq {args.interval} --eval-episodes {EVALUATION_EPISODES}"
        options += f" --n-eval-envs {EVALUATION_EPISODES} --device cpu"
        sys.argv[1:] = [*options.split(), "--log-folder", directory]
        train.train()
    print(json.dumps({"steps": stop.num_timesteps, "score": stop.parent.best_mean_reward}))


if __name__ == "__main__":
    main()
