"""What checkpoints of Atari replay cost in time, memory and disk, as it grows to 1M transitions.

Emulating a million steps takes minutes, so a recording of real play is added over and over. It is
far longer than the compressor's window, which therefore gains nothing from the repeats.
"""

import argparse
import itertools
import resource
import shutil
import time
from unittest import mock

import psutil
from common import create_output_path, print_header, print_row

from rlrun.config.compose import Composer
from rlrun.core.transition import Transition
from rlrun.experiment.trainer_builder import open_trainer
from rlrun.storage.run_directory import Run

RECORDED_STEPS = 600


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="ms_pacman")
    parser.add_argument("--every", type=int, default=100_000)
    args = parser.parse_args()
    overrides = ["env=atari", f"env.game={args.game}", "buffer=prioritized", "buffer.capacity=1e6"]
    overrides.append("device=cpu")
    run = Run(create_output_path("checkpoints"))
    with open_trainer(Composer().compose_job(overrides).config, run) as trainer:
        collector, agent, recording = trainer.collector, trainer.agent, []

        def record_transition(transition: Transition) -> None:
            newest_frames = transition.obs[0][:, -1:].copy()  # all that replay keeps of a stack
            recording.append(transition._replace(obs=(newest_frames,)))

        collector.reset()
        with mock.patch.object(agent, "add_transition", record_transition):
            for _ in range(RECORDED_STEPS):
                collector.collect_step()
        transitions = itertools.cycle(recording)

        print_header("Transitions", "New", "Stall, s", "Memory, GB", "Peak in save", "Disk, MB")
        for total in range(args.every, 1_000_001 + 2 * args.every, args.every):
            for transition in itertools.islice(transitions, args.every // collector.envs.num_envs):
                agent.add_transition(transition)
            before, start_time = psutil.Process().memory_info().rss, time.perf_counter()
            trainer.checkpoints.save_checkpoint(total, trainer.state_dict(), {})
            stall = time.perf_counter() - start_time
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
            disk = sum(file.stat().st_size for file in run.path.rglob("*.pt"))
            print_row(
                f"{total:,}", f"{args.every:,}", f"{stall:.2f}", f"{before / 1e9:.2f}",
                f"{peak / before - 1:+.1%}", f"{disk / 1e6:.0f}",
            )  # fmt: skip
    shutil.rmtree(run.path)


if __name__ == "__main__":
    main()
