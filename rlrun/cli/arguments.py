"""Parsing the command line."""

import argparse
from functools import partial
from pathlib import Path
from typing import NoReturn

from rlrun.core.errors import InputError, suggest_name

DESCRIPTION = """\
Train a reinforcement learning agent, as composed from YAML.

  rlrun                                DQN on CartPole, in seconds
  rlrun algo=dqn env=pong seed=1       select options and set keys
  rlrun preset=dqn_2015 env=breakout   all of a paper's settings
  rlrun FILE.yaml seed=1               an experiment file, with what differs from the defaults
  rlrun -cd conf experiment=NAME       the same, from conf/experiment/NAME.yaml
  rlrun -m algo=dqn,ppo seed=0,1,2     a sweep
  rlrun algo=ppo --cfg                 show every key and its value
"""
OPTIONAL_VALUES = {"--cfg": "job", "-c": "job", "--info": "all", "-i": "all"}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def parse_arguments(argv: list[str]) -> tuple[str, argparse.Namespace]:
    """Return the command, which names a module of this package, and its arguments.

    argparse supports neither a default subcommand nor options between a subcommand's positional
    arguments, so the selected parser is called directly.
    """
    train_parser = create_train_parser()
    root_parser = Parser(
        "rlrun",
        usage="rlrun [COMMAND | FILE.yaml] [key=value ...] [options]",
        description=DESCRIPTION,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        parents=[train_parser],
        add_help=False,
    )
    command_parsers = _add_commands(root_parser)
    command = argv[0] if argv else ""
    if command in command_parsers:
        return command, command_parsers[command].parse_intermixed_args(argv[1:])
    if command.isalpha():
        raise InputError(f"There is no command {command}. {suggest_name(command, command_parsers)}")
    if argv in (["--help"], ["-h"]):
        root_parser.print_help()
        root_parser.exit()
    # A flag whose value is optional must not take the override or the file that follows it.
    for index in reversed(range(len(argv) - 1)):
        following = argv[index + 1]
        if argv[index] in OPTIONAL_VALUES and ("=" in following or _is_config_file(following)):
            argv.insert(index + 1, OPTIONAL_VALUES[argv[index]])
    args = train_parser.parse_intermixed_args(argv)
    args.format_help = root_parser.format_help
    _check_flags(args)
    files = [x for x in args.overrides if _is_config_file(x)]
    if len(files) > 1:
        raise InputError(
            f"{files[1]} is a second experiment file. Include one in the other's defaults list, "
            "or sweep over them with -m experiment=A,B."
        )
    args.config = files[0] if files else None
    args.overrides = [x for x in args.overrides if x not in files]
    return "train", args


def create_train_parser() -> Parser:
    parser = Parser("rlrun", add_help=False, allow_abbrev=False)
    add_flag = partial(parser.add_argument, action="store_true")
    _add_overrides(parser, "a group's option, a key's value, or one experiment file")
    add_flag("--help", "-h", help="show this help")
    add_flag("--multirun", "-m", help="sweep over listed values")
    add_flag("--run", "-r", help="train one run, which is the default")
    parser.add_argument(
        "--cfg",
        "-c",
        nargs="?",
        const="job",
        choices=("job", "hydra", "all"),
        help="show the config instead of training",
    )
    parser.add_argument("--package", "-p", metavar="KEY", help="with --cfg, show only this key")
    add_flag("--resolve", help="with --cfg, resolve the hydra node as well as the job's keys")
    parser.add_argument(
        "--info",
        "-i",
        nargs="?",
        const="all",
        choices=("all", "config", "defaults", "defaults-tree", "plugins", "searchpath"),
        metavar="TOPIC",
        help="show how the config is composed: all, config, defaults, defaults-tree, plugins "
        "or searchpath",
    )
    _add_config_dir_option(parser)
    parser.add_argument(
        "--config-path", "-cp", metavar="DIR", help="as --config-dir; also takes pkg://PACKAGE"
    )
    parser.add_argument(
        "--config-name",
        "-cn",
        default="config",
        metavar="NAME",
        help="your own root config: a name in that directory, or an absolute path",
    )
    add_flag("--shell-completion", "-sc", help='tab completion: eval "$(rlrun -sc install=bash)"')
    add_flag("--hydra-help", help="show Hydra's own groups")
    parser.add_argument("--experimental-rerun", metavar="FILE", help="refused: use `rlrun repeat`")
    add_flag("--version", help="show the version")
    return parser


def _check_flags(args: argparse.Namespace) -> None:
    """Refuse the flags that would have no effect, and turn --config-path into --config-dir."""
    if args.experimental_rerun is not None:
        raise InputError(
            "--experimental-rerun is not supported, since it loads a pickle. "
            "`rlrun repeat RUN` trains again from a run's config.yaml."
        )
    if args.cfg is None and (args.package is not None or (args.resolve and not args.help)):
        raise InputError(f"{'--resolve' if args.resolve else '--package'} needs --cfg.")
    flags = {"--run": args.run, "--cfg": args.cfg, "--info": args.info}
    flags |= {
        "--shell-completion": args.shell_completion,
        "--multirun": args.multirun and not args.cfg,
    }
    if len(given := [name for name, value in flags.items() if value]) > 1:
        raise InputError(f"{given[0]} and {given[1]} exclude each other.")
    if args.config_path is None:
        return
    if args.config_dir is not None:
        raise InputError(
            "--config-path and --config-dir both name the directory of your configs. Give one, "
            "and add others with 'hydra.searchpath=[file://DIR]'."
        )
    args.config_dir = Path(args.config_path.removeprefix("file://"))
    if args.config_path.startswith("pkg://"):
        from importlib.resources import files

        from rlrun.utils.imports import import_object

        name = args.config_path.removeprefix("pkg://").replace("/", ".")
        args.config_dir = Path(str(files(import_object(name, "--config-path"))))
    if not args.config_dir.is_dir():
        raise InputError(f"--config-path: there is no directory {args.config_dir}.")


def _is_config_file(argument: str) -> bool:
    has_suffix = argument.lower().endswith((".yaml", ".yml"))
    return has_suffix and ("=" not in argument or Path(argument).is_file())


def _add_commands(root_parser: Parser) -> dict[str, Parser]:
    subparsers = root_parser.add_subparsers(
        title="other commands, each with its own --help", metavar="COMMAND", prog="rlrun"
    )

    def add_command(name: str, description: str) -> Parser:
        return subparsers.add_parser(
            name, help=description, description=description, allow_abbrev=False
        )

    parser = add_command("resume", "Continue a run or a sweep. A larger train.steps extends it.")
    parser.add_argument("path", type=Path, metavar="RUN_OR_SWEEP")
    _add_overrides(parser, "a new budget, interval, device or thread count")
    parser.add_argument(
        "--skip-damaged-replay",
        action="store_true",
        help="if no checkpoint is intact, leave out the transitions of damaged replay chunks",
    )

    parser = add_command("repeat", "Train a new run from a saved config.yaml.")
    parser.add_argument("path", type=Path, metavar="RUN_OR_CONFIG")
    _add_overrides(parser, "keys to change")

    parser = add_command("eval", "Score a model by its run's evaluation protocol.")
    _add_model_arguments(parser, "RUN_MODEL_OR_SWEEP")
    _add_overrides(parser, "env and eval keys to change, such as env.sticky=0.25")
    parser.add_argument("--episodes", metavar="N", help="default: the run's, or 1 when rendering")
    parser.add_argument("--seed", metavar="S", help="default: episodes that training did not use")
    parser.add_argument("--video", type=Path, metavar="FILE", help="record an .mp4 or .gif")
    parser.add_argument("--watch", action="store_true", help="show the episodes in a window")
    parser.add_argument("--save", metavar="NAME", help="store the result in each run, for report")
    _add_json_option(parser)

    parser = add_command("report", "Compare runs across seeds in tables, figures and a web page.")
    parser.add_argument(
        "directories", type=Path, nargs="+", metavar="DIR", help="searched for runs"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: DIR/report")
    parser.add_argument("--evaluation", metavar="NAME", help="compare by `eval --save NAME`")
    _add_json_option(parser)

    parser = add_command("export", "Write a policy as a file that runs without rlrun.")
    _add_model_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".onnx or .pt2")

    parser = add_command("sync", "Send W&B or MLflow what it missed while it was unreachable.")
    parser.add_argument("path", type=Path, metavar="RUN_OR_SWEEP")
    _add_overrides(parser, "logger keys to change")

    parser = add_command("list", "List the options of each group, such as algo, env and preset.")
    _add_config_dir_option(parser)
    return dict(subparsers.choices)


def _add_model_arguments(parser: Parser, metavar: str = "RUN_OR_MODEL") -> None:
    parser.add_argument("path", type=Path, metavar=metavar)
    parser.add_argument(
        "--model", choices=("best", "half", "final"), default="best", help="which of a run's models"
    )
    parser.add_argument(
        "--trust",
        action="store_true",
        help="import the modules and read the environment variables that the model names",
    )


def _add_overrides(parser: Parser, description: str) -> None:
    parser.add_argument("overrides", nargs="*", default=[], metavar="key=value", help=description)


def _add_config_dir_option(parser: Parser) -> None:
    parser.add_argument(
        "--config-dir", "-cd", type=Path, metavar="DIR", help="your own directory of YAML groups"
    )


def _add_json_option(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
