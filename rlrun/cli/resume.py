"""`rlrun resume`"""

import argparse
from functools import partial

from rlrun import api
from rlrun.cli.run import run_training_command
from rlrun.cli.sweep import run_sweep_command
from rlrun.core.errors import InputError
from rlrun.sweeps.manifest import is_sweep


def run_command(args: argparse.Namespace) -> int:
    if is_sweep(args.path):
        if args.skip_damaged_replay:
            raise InputError("--skip-damaged-replay applies to one run. Give that job's directory.")
        return run_sweep_command(
            lambda display: api.resume_sweep(args.path, *args.overrides, display=display)
        )
    resume = partial(api.resume, skip_damaged_replay=args.skip_damaged_replay)
    return run_training_command(partial(resume, args.path, *args.overrides))
