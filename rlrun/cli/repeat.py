"""`rlrun repeat`"""

import argparse
from functools import partial

from rlrun import api
from rlrun.cli.run import run_training_command


def run_command(args: argparse.Namespace) -> int:
    return run_training_command(partial(api.repeat, args.path, *args.overrides))
