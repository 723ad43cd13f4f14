"""`rlrun [FILE.yaml] [key=value ...]`"""

import argparse
import contextlib
from functools import partial

from rlrun.cli import hydra_flags
from rlrun.config.compose import Composer
from rlrun.core.errors import InputError


def run_command(args: argparse.Namespace) -> int:
    if args.version:
        from importlib.metadata import version

        print("rlrun", version("rlrun"))
        return 0
    if args.help:
        print(_format_help(args), end="")
        return 0
    if args.shell_completion:
        hydra_flags.run_shell_completion(args)
        return 0
    composer = Composer(args.config_dir, args.config_name, args.config)
    if args.hydra_help:
        print(hydra_flags.format_help(composer, args, "hydra_help"))
    elif args.cfg:
        print(hydra_flags.format_config(composer, args), end="")
    elif args.info:
        print(hydra_flags.format_info(composer, args), end="")
    else:
        return _train_or_sweep(args, args.multirun or composer.is_multirun(args.overrides))
    return 0


def _format_help(args: argparse.Namespace) -> str:
    """Use `hydra.help` if the user's config sets it."""
    has_template = False
    with contextlib.suppress(InputError):  # a wrong command line is a reason to ask for help
        composer = Composer(args.config_dir, args.config_name, args.config)
        settings = composer.get_hydra_settings(args.overrides)
        has_template = bool(settings.list_user_keys("hydra.help"))
    return hydra_flags.format_help(composer, args, "help") if has_template else args.format_help()


def _train_or_sweep(args: argparse.Namespace, is_sweep: bool) -> int:
    from rlrun import api
    from rlrun.cli.run import run_training_command

    options = {"config_dir": args.config_dir, "config_name": args.config_name}
    options |= {"config": args.config} if args.config else {}
    if is_sweep:
        from rlrun.cli.sweep import run_sweep_command

        return run_sweep_command(
            lambda display: api.sweep(*args.overrides, **options, display=display)
        )
    return run_training_command(partial(api.train, *args.overrides, **options))
