"""Creating a report, and writing its files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rlrun.config.run_names import create_unique_path
from rlrun.core.errors import InputError
from rlrun.reporting import tables
from rlrun.reporting.aggregate import Aggregate, compute_aggregates, compute_human_normalized_score
from rlrun.reporting.collect import ExcludedRun, collect_results
from rlrun.reporting.figures import FIGURE_NAMES, FILE_FORMATS, RenderedFigure, render_figures
from rlrun.reporting.groups import Group, group_results
from rlrun.reporting.page import render_figure_section, render_page, render_table_section
from rlrun.reporting.reproduction import Reproduction, compare_with_published
from rlrun.reporting.saved_evaluations import apply_saved_evaluation
from rlrun.reporting.settings import format_setting
from rlrun.reporting.statistics import CONFIDENCE_PERCENT
from rlrun.storage.atomic import write_atomically

PAGE_NAME, PAGE_TITLE = "report.html", "rlrun report"
REPRODUCTION_TABLE_NAME = "published.csv"
SCORE_CAPTION = (
    "The interval is a "
    f"{CONFIDENCE_PERCENT}% percentile bootstrap over seeds: one seed gives none, and few give one "
    "that is too narrow. Capped episodes are those of these evaluations, over all seeds, that "
    "a step limit ended. Runs with different settings, budgets or protocols are never pooled."
)
REPRODUCTION_CAPTION = (
    "The verdict compares our mean over seeds with the range of the published seeds. Where the "
    "source gives no range, it compares the range of our seeds with the published value."
)
AGGREGATE_CAPTION = (
    "Every env has the same weight. Human-normalised: 0 is random play and 1 a human tester. "
    "Min-max normalised: 0 is the worst run on that env in this report, and 1 the best."
)


@dataclass
class Report:
    path: Path
    groups: list[Group]
    aggregates: list[Aggregate]
    aggregate_notes: list[str]
    excluded_runs: list[ExcludedRun]
    reproductions: list[Reproduction]
    reproduction_notes: list[str]
    evaluation: str | None  # the name of the saved evaluation that is compared

    @property
    def page(self) -> Path:
        return self.path / PAGE_NAME

    @property
    def run_notes(self) -> list[str]:
        return [note for group in self.groups for run in group.runs for note in run.notes]

    @property
    def notes(self) -> list[str]:
        return self.run_notes + self.reproduction_notes + self.aggregate_notes

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        table = tables.build_score_table(self.groups, self.evaluation)
        return render_table_section("", table, [*self.notes, f"Figures: {self.page}"])

    def to_dict(self) -> dict[str, Any]:
        return {
            "page": str(self.page),
            "evaluation": self.evaluation,
            "groups": [_serialize_group(group) for group in self.groups],
            "aggregates": [x._asdict() for x in self.aggregates],
            "reproduction": [
                {name.replace(" ", "_"): cell for name, cell in row.items()}
                for row in tables.build_reproduction_table(self.reproductions).rows
            ],
            "notes": self.notes,
            "left_out": [x._asdict() | {"path": str(x.path)} for x in self.excluded_runs],
        }


def create_report(
    directories: Sequence[Path], output_directory: Path | None, evaluation: str | None = None
) -> Report:
    if not directories:
        raise InputError("A report needs at least one directory.")
    results, excluded_runs = collect_results(directories)
    if evaluation is not None:
        results, unevaluated_runs = apply_saved_evaluation(results, evaluation)
        excluded_runs += unevaluated_runs
    groups, duplicates = group_results(results)
    name = "report" if evaluation is None else f"report_{evaluation}"
    path = output_directory or (
        directories[0] / name if len(directories) == 1 else create_unique_path(name)
    )
    report = Report(
        path,
        groups,
        *compute_aggregates(groups),
        excluded_runs + duplicates,
        *compare_with_published(groups),
        evaluation,
    )

    figures = render_figures(groups, report.aggregates, report.reproductions, evaluation)
    scores = tables.build_score_table(groups, evaluation)
    texts = {
        PAGE_NAME: _render_report_page(report, scores, figures),
        "table.csv": scores.to_csv(),
        "table.md": scores.to_markdown(),
        "table.tex": scores.to_latex(),
    }
    if report.reproductions:
        texts[REPRODUCTION_TABLE_NAME] = tables.build_reproduction_table(
            report.reproductions
        ).to_csv()
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    files |= {f"{x.name}.{suffix}": data for x in figures for suffix, data in x.files.items()}
    _write_files(path, files)
    return report


def _write_files(directory: Path, files: dict[str, bytes]) -> None:
    """Replace an earlier report in `directory`, and no other file."""
    if directory.is_file():
        raise InputError(f"{directory} is a file. Give a directory with --out.")
    page = directory / PAGE_NAME
    if page.is_file() and f"<title>{PAGE_TITLE}: ".encode() in page.read_bytes():
        figure_names = {f"{name}.{suffix}" for name in FIGURE_NAMES for suffix in FILE_FORMATS}
        # They would be taken for this report's.
        for name in {*figure_names, REPRODUCTION_TABLE_NAME} - set(files):
            (directory / name).unlink(missing_ok=True)
    elif existing := [name for name in files if (directory / name).exists()]:
        raise InputError(
            f"{directory / existing[0]} exists and is not part of an rlrun report. "
            "Give another directory with --out."
        )
    for name, data in files.items():
        write_atomically(directory / name, data)


def describe_evaluation(report: Report) -> str:
    """The name of the report's saved evaluation, and the settings that it was made under."""
    settings = (group.runs[0].evaluation_settings.items() for group in report.groups)
    texts = (" ".join(f"{key}={format_setting(x)}" for key, x in items) for items in settings)
    return f"{report.evaluation} ({'; '.join(dict.fromkeys(texts))})"


def _render_report_page(report: Report, scores: tables.Table, figures: list[RenderedFigure]) -> str:
    caption = "Each run counts with its final evaluation, not its best."
    if report.evaluation is not None:
        caption = (
            f"Each run counts with its evaluation {describe_evaluation(report)}. "
            "Its final score is under its own settings."
        )
    notes = [f"{caption} {SCORE_CAPTION}", *report.run_notes]
    sections = [render_table_section("Results", scores, notes)]
    if report.reproductions or report.reproduction_notes:
        table = tables.build_reproduction_table(report.reproductions)
        notes = [REPRODUCTION_CAPTION] * bool(table.rows) + report.reproduction_notes
        sections.append(render_table_section("Against published curves", table, notes))
    if report.aggregates or report.aggregate_notes:
        table = tables.build_aggregate_table(report.aggregates)
        notes = [AGGREGATE_CAPTION, *report.aggregate_notes]
        sections.append(render_table_section("Interquartile mean", table, notes))
    if report.excluded_runs:
        table = tables.build_exclusion_table(report.excluded_runs)
        sections.append(render_table_section("Left out", table))
    sections += map(render_figure_section, figures)
    if (table := tables.build_difference_table(report.groups)).rows:
        section = render_table_section("", table)
        sections.append(f"<details><summary>Every value that differs</summary>{section}</details>")
    run_count = sum(len(group.runs) for group in report.groups)
    return render_page(f"{PAGE_TITLE}: {run_count} finished run{'s' * (run_count != 1)}", sections)


def _serialize_group(group: Group) -> dict[str, Any]:
    return {
        "env": group.env,
        "label": group.label,
        "settings": group.label_settings,
        "seeds": [run.config.seed for run in group.runs],
        "runs": [str(run.path) for run in group.runs],
        "scores": group.scores,
        "mean": group.mean,
        "std": group.std,
        "interval": group.interval,
        "success_rate": group.success_rate,
        "success_rates": group.success_rates,
        "info_means": group.info_means,
        "final_scores": [run.final_score for run in group.runs],
        "steps": [run.step_count for run in group.runs],
        "human_normalised": compute_human_normalized_score(group),
        "capped": group.capped_count,
        "budget": group.budget,
        "protocol": group.protocol,
        "published": group.published and group.published._asdict(),
    }
