"""Rows of docs/presets.md: a preset's score at a budget, beside the published one.

At a budget of a published curve, the score has that curve's measure. For Dopamine's presets, it is
the mean training return over the last 1M frames. Otherwise it is the final evaluation.
"""

import argparse
from pathlib import Path
from statistics import fmean

from common import create_output_path, print_header, print_row, run_training

from rlrun.reporting.collect import collect_results
from rlrun.reporting.groups import Group, group_results
from rlrun.reporting.references import get_published_result
from rlrun.reporting.reproduction import compare_with_published


def print_preset_rows(group: Group) -> None:
    def print_scores(steps: int, measure: str, scores: list[float], published: str) -> None:
        ours = f"{fmean(scores):,.1f} ({', '.join(f'{score:.1f}' for score in scores)})"
        preset = f"`{group.config.preset_name}`"
        print_row(preset, group.env, f"{steps:,}", measure, ours, published)

    reproductions, notes = compare_with_published([group])
    for _, curve, comparisons in reproductions:
        for comparison in comparisons:
            step, mean, low, high = comparison.published
            published = f"{mean:g}" if low is None else f"{mean:g} ({low:g} to {high:g})"
            print_scores(step, curve.describe_measure(), comparison.scores, published)
    if not reproductions:
        result = get_published_result(group.config)
        published = f"{result.score:,g} at {result.budget}" if result else "none"
        scores = [run.final_score for run in group.runs]
        print_scores(group.runs[0].step_count, "final evaluation", scores, published)
    for note in notes:
        print(note)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", help="such as preset=dopamine_dqn train.steps=5e5")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--runs", type=Path, nargs="+", help="read these runs instead of training")
    args = parser.parse_args()
    if not args.runs:
        if not any(override.startswith("preset=") for override in args.overrides):
            parser.error("give preset=NAME or --runs")
        output_directory = create_output_path("presets")
        args.runs = [output_directory / f"seed{seed}" for seed in args.seeds]
        for directory, seed in zip(args.runs, args.seeds, strict=True):
            run_training(directory, *args.overrides, f"{seed=}")
    results, excluded_runs = collect_results(args.runs)
    groups, duplicate_runs = group_results(results)
    print_header("Preset", "Env", "Steps", "Measure", "Our score", "Published")
    for group in groups:
        print_preset_rows(group)
    for run in excluded_runs + duplicate_runs:
        print(f"{run.path} is left out: {run.reason}")


if __name__ == "__main__":
    main()
