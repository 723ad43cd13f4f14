"""The rate of each stage of Ape-X on one core, with the paper's network and batch sizes."""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from common import create_output_path, print_header, print_row

from rlrun.config.compose import Composer
from rlrun.distributed.actor_worker import ActorWorker
from rlrun.experiment.trainer_builder import open_trainer
from rlrun.storage.run_directory import Run
from rlrun.storage.serialization import decode_message, encode_message

OVERRIDES = [
    "preset=apex_2018",
    "buffer.capacity=20000",
    "algo.actors=2",
    "threads=1",
    "device=cpu",
]


def time_function(function: Callable[[], object], repeats: int = 10) -> float:
    function()
    start_time = time.perf_counter()
    for _ in range(repeats):
        function()
    return (time.perf_counter() - start_time) / repeats


def main() -> None:
    config, run = Composer().compose_job(OVERRIDES).config, Run(create_output_path("apex_rates"))
    sending_pipe, receiving_pipe = multiprocessing.Pipe()
    with open_trainer(config, run) as trainer, ThreadPoolExecutor(1) as sender:
        learner = trainer.agent
        steps, batch = learner.settings.handover, learner.settings.batch_size

        def transfer_message(message: bytes) -> bytes:
            sender.submit(sending_pipe.send_bytes, message)
            return receiving_pipe.recv_bytes()

        weights = bytes(encode_message({"weights": learner.model.state_dict()}))
        setup = {
            "builder": "rlrun.experiment.actor_builder:open_actor",
            "config": config.to_dict(),
            "run_directory": ".",
        }
        actor = ActorWorker(
            bytes(encode_message(setup | {"actor": 1, "start": 1, "steps": 0, "episodes": 0}))
        )
        message = actor.handle_request(steps, weights)
        transitions = decode_message(message)
        stages = {
            "Actor: load weights, act, compute priorities, encode": lambda: actor.handle_request(
                steps, weights
            ),
            f"Transport: {len(weights) / 1e6:.1f} MB of weights": lambda: transfer_message(weights),
            f"Transport: a {len(message) / 1e3:.0f} kB transition batch, decoded": (
                lambda: decode_message(transfer_message(message))
            ),
            "Replay: add a transition batch": lambda: learner.add_transitions(transitions),
        }
        print_header("Stage", "ms", "Per second")
        for name, function in stages.items():
            seconds = time_function(function)
            print_row(name, f"{1e3 * seconds:.1f}", f"{steps / seconds:,.0f} steps")
        learner.replay.sampler.prepare_sampling()
        for name, function in {
            f"Replay: sample {batch}": lambda: next(learner.replay.sample_batches(1, batch)),
            "Learner: sample and update": lambda: learner.run_updates(1),
        }.items():
            seconds = time_function(function, 4)
            print_row(name, f"{1e3 * seconds:.1f}", f"{1 / seconds:,.1f} batches")
        actor.close()


if __name__ == "__main__":
    main()
