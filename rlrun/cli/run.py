"""Training one run in the terminal, and printing its results."""

import contextlib
import sys
from collections.abc import Callable

from rlrun.callbacks.progress_bar import ProgressBar, format_duration
from rlrun.cli.output import quote_path
from rlrun.config.serialization import read_config
from rlrun.config.trust import needs_trust
from rlrun.core.errors import Interrupted
from rlrun.core.formatting import format_score
from rlrun.storage.run_directory import Run


def run_training_command(train: Callable[..., Run]) -> int:
    """Call `train(callbacks=...)` with a progress bar, and return the exit status."""
    progress_bar = ProgressBar()
    try:
        with contextlib.closing(progress_bar):
            run = train(callbacks=[progress_bar], progress_bar=False)
    except Interrupted:
        if directory := progress_bar.run_directory:
            print(f"Stopped and saved. Resume with:\n  rlrun resume {quote_path(directory)}")
        raise
    except Exception as error:
        if (directory := progress_bar.run_directory) and Run(directory).has_checkpoint:
            error.add_note(f"To continue from its checkpoint: rlrun resume {quote_path(directory)}")
        raise
    _print_results(run)
    return 0


def _print_results(run: Run) -> None:
    summary, config, directory = run.summary, read_config(run.path), quote_path(run.path)
    reason = f": {run.finish_reason}" if run.finish_reason else ""
    print(f"Finished {summary['steps']:,} steps in {format_duration(summary['seconds'])}{reason}.")
    if summary["updates"] == 0:
        print("The run made 0 updates, so it learned nothing. Raise its budget.")
    print(
        f"Final score {format_score(summary['final_score'])}, "
        f"best {format_score(summary['best_score'])} (each over {config.eval.episodes} episodes)."
    )
    if (final_rate := summary.get("final_success_rate")) is not None:
        best_rate = summary["best_success_rate"] or 0
        print(f"Final success rate {final_rate:.0%}, and {best_rate:.0%} for the best model.")
    for key, mean in (summary.get("final_info_means") or {}).items():
        print(f"Final mean of {key}: {format_score(mean)}.")
    final_capped, best_capped = (summary.get(f"{name}_capped") or 0 for name in ("final", "best"))
    if final_capped or best_capped:
        print(
            f"{final_capped} of the final and {best_capped} of the best evaluation's episodes "
            "were capped by eval.max_steps or env.max_steps."
        )
    trust_flag = " --trust" if needs_trust(config) else ""
    unit = "steps" if summary["steps"] >= (config.train.steps or sys.maxsize) else "episodes"
    budget = 2 * (getattr(config.train, unit) or summary[unit])
    extension = f"train.{unit}={budget}"
    if run.finish_reason:
        has_stop_score = config.train.stop_score is not None
        steps = config.train.steps or 2 * summary["steps"]
        extension = "train.stop_score=null" if has_stop_score else f"train.steps={steps}"
    print(
        f"Saved in {directory}\n\n"
        "Next:\n"
        f"  rlrun eval {directory}{trust_flag}\n"
        f"  rlrun report {directory}\n"
        f"  rlrun resume {directory} {extension}\n"
        f"  tensorboard --logdir {directory}"
    )
