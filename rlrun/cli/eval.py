"""`rlrun eval`"""

import argparse
import contextlib
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from rlrun import api
from rlrun.cli.output import print_table, quote_path
from rlrun.core.errors import InputError
from rlrun.core.formatting import format_score
from rlrun.storage.run_directory import Run
from rlrun.sweeps.manifest import is_sweep

if TYPE_CHECKING:
    from rlrun.training.evaluator import Evaluation


def run_command(args: argparse.Namespace) -> int:
    flags = {"eval.episodes": args.episodes, "seed": args.seed}
    overrides = args.overrides + [f"{key}={x}" for key, x in flags.items() if x is not None]
    options = {name: getattr(args, name) for name in ("model", "trust", "save")}
    if is_sweep(args.path):
        if args.video or args.watch:
            raise InputError("--video and --watch apply to one run. Give that job's directory.")
        with contextlib.redirect_stdout(sys.stderr):  # an env may print
            results = api.evaluate_sweep(args.path, *overrides, **options)
        _print_sweep_results(results, args.path, args.json)
    else:
        options |= {"video": args.video, "watch": args.watch}
        with contextlib.redirect_stdout(sys.stderr):
            result = api.evaluate(args.path, *overrides, **options)
        _print_result(result, args.json)
    if args.video and not args.json:
        print(f"Wrote {quote_path(args.video)}")
    if args.save and not args.json:
        directory = args.path if args.path.is_dir() else args.path.resolve().parent.parent
        print(f"\nSaved. Next:\n  rlrun report {quote_path(directory)} --evaluation {args.save}")
    return 0


def _print_result(result: Evaluation, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.to_dict()))
        return
    returns = result.returns
    episodes = f"{len(returns)} episode{'s' * (len(returns) > 1)}"
    print(
        f"Score {format_score(result.mean)} ± {format_score(result.std)} over {episodes} "
        f"(from {min(returns):.6g} to {max(returns):.6g})."
    )
    if result.capped:
        print(f"{result.capped} of them were capped by eval.max_steps or env.max_steps.")
    if result.success_rate is not None:
        print(f"Success rate {result.success_rate:.0%}.")
    for key, mean in result.info_means.items():
        print(f"Mean of {key}: {format_score(mean)}.")


def _print_sweep_results(results: dict[Run, Evaluation], directory: Path, as_json: bool) -> None:
    if as_json:
        runs = [{"path": str(run.path), **x.to_dict()} for run, x in results.items()]
        print(json.dumps({"runs": runs}))
        return
    rows = []
    for run, result in results.items():
        row = {"job": os.path.relpath(run.path, directory), "score": format_score(result.mean)}
        row |= {"std": format_score(result.std), "capped": str(result.capped)}
        if result.success_rate is not None:
            row["success rate"] = f"{result.success_rate:.0%}"
        rows.append(row | {f"info/{key}": format_score(x) for key, x in result.info_means.items()})
    header = list({name: None for row in rows for name in row})
    print_table(header, [[row.get(name, "") for name in header] for row in rows])
