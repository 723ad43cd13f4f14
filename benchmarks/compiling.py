"""Whole commands that `compile=auto` compiles: uncompiled, and with a cold and a warm cache."""

import argparse

from common import create_output_path, print_header, print_row, run_training, use_empty_cache

# The shortest defaults gain least, so they bound what a cold cache costs.
COMMANDS = [
    "algo=dqn env=cartpole",
    "algo=ppo env=cartpole",
    "algo=sac env=pendulum",
    "algo=dqn env=pong train.steps=12500 eval.episodes=1",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=COMMANDS, help='such as "algo=ppo env=pong"')
    directory = create_output_path("compiling")
    print_header("Command", "`compile=false`, s", "Cold cache, s", "Warm cache, s")
    for index, command in enumerate(parser.parse_args().commands):
        use_empty_cache(directory / f"cache{index}")
        summaries = [
            run_training(directory / f"{index}-{name}", *command.split(), f"compile={mode}")
            for name, mode in (("eager", "false"), ("cold", "auto"), ("warm", "auto"))
        ]
        print_row(f"`{command}`", *(f"{summary['wall']:.1f}" for summary in summaries))


if __name__ == "__main__":
    main()
