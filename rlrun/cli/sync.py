"""`rlrun sync`"""

import argparse

from rlrun.experiment.trackers import sync_runs
from rlrun.storage.run_directory import Run
from rlrun.sweeps.manifest import Sweep, is_sweep


def run_command(args: argparse.Namespace) -> int:
    runs = Sweep.load(args.path).valid_runs if is_sweep(args.path) else [Run(args.path)]
    if not sync_runs(runs, args.overrides):
        return 1
    print(f"The trackers have all of {args.path}.")
    return 0
