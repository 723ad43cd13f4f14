"""A report's tables, as CSV, Markdown and LaTeX. Each format escapes the user's text."""

import csv
import io
import re
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, Self

from rlrun.core.formatting import format_score
from rlrun.reporting.aggregate import Aggregate, compute_human_normalized_score
from rlrun.reporting.collect import ExcludedRun
from rlrun.reporting.groups import Group, find_differing_keys
from rlrun.reporting.reproduction import Reproduction
from rlrun.reporting.settings import format_setting
from rlrun.reporting.statistics import CONFIDENCE_PERCENT, Interval

type Cell = str | int | float | None

INTERVAL_COLUMNS = (f"{CONFIDENCE_PERCENT}% low", f"{CONFIDENCE_PERCENT}% high")
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)


class Table(NamedTuple):
    header: list[str]
    rows: list[dict[str, Cell]]

    @classmethod
    def from_rows(cls, rows: list[dict[str, Cell]], required_columns: Sequence[str] = ()) -> Self:
        """Omit the columns that are empty in every row, except `required_columns`."""
        header = [
            name
            for name in next(iter(rows), required_columns)
            if name in required_columns or any(row[name] is not None for row in rows)
        ]
        return cls(header, rows)

    @property
    def numeric_columns(self) -> list[bool]:
        return [not any(isinstance(row[name], str) for row in self.rows) for name in self.header]

    def format_rows(self) -> list[list[str]]:
        return [[format_cell(row[name]) for name in self.header] for row in self.rows]

    def to_csv(self) -> str:
        output = io.StringIO()
        writer = csv.DictWriter(output, self.header)
        writer.writeheader()
        writer.writerows({x: _escape_formula(row[x]) for x in self.header} for row in self.rows)
        return output.getvalue()

    def to_markdown(self) -> str:
        header, *rows = (
            [re.sub(r"[\\`*_\[\]<>|&~$!]", r"\\\g<0>", cell) for cell in row]
            for row in (self.header, *self.format_rows())
        )
        alignments = ["---:" if is_numeric else "---" for is_numeric in self.numeric_columns]
        return "".join(f"| {' | '.join(row)} |\n" for row in (header, alignments, *rows))

    def to_latex(self) -> str:
        header, *rows = (
            " & ".join(cell.translate(LATEX_ESCAPES) for cell in row) + r" \\"
            for row in (self.header, *self.format_rows())
        )
        columns = "".join("r" if is_numeric else "l" for is_numeric in self.numeric_columns)
        begin = [r"% Needs \usepackage{booktabs}", rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
        return "\n".join([*begin, header, r"\midrule", *rows, r"\bottomrule", "\\end{tabular}\n"])


def format_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return "".join(character if character.isprintable() else " " for character in cell)
    if isinstance(cell, float):
        return f"{cell:,.1f}" if 100 <= abs(cell) < 1e15 else format_score(cell)
    return "" if cell is None else f"{cell:,}"


def build_score_table(groups: Sequence[Group], evaluation: str | None = None) -> Table:
    """With the name of a saved `evaluation`, each run's own final score is a further column."""
    rows = []
    score_name = "final score" if evaluation is None else "score"
    info_keys = {key: None for group in groups for key in group.info_means}
    for group in groups:
        score, budget, protocol = group.published or (None, None, None)
        early_count = sum(run.finish_reason is not None for run in group.runs)
        rows.append(
            {
                "env": group.env,
                "settings": group.label,
                "seeds": len(group.runs),
                score_name: group.mean,
                "std": group.std,
                **_get_interval_cells(group.interval),
                "success rate": group.success_rate,
                **{f"info/{key}": group.info_means.get(key) for key in info_keys},
                "final score": fmean(run.final_score for run in group.runs),
                "human-normalised": compute_human_normalized_score(group),
                "capped episodes": group.capped_count,
                "seconds": round(fmean(run.seconds for run in group.runs)),
                "finished early": early_count or None,
                "steps": round(fmean(x.step_count for x in group.runs)) if early_count else None,
                "budget": group.budget,
                "protocol": group.protocol,
                "published": None if score is None else float(score),
                "published budget": budget,
                "published protocol": protocol,
            }
        )
    return Table.from_rows(rows, required_columns=("env", "settings", "seeds", score_name))


def build_reproduction_table(reproductions: Sequence[Reproduction]) -> Table:
    return Table.from_rows(
        [
            {
                "env": group.env,
                "settings": group.label,
                "steps": x.published.step,
                "seeds": len(x.scores),
                "score": x.mean,
                "published": x.published.mean,
                "published low": x.published.low,
                "published high": x.published.high,
                "verdict": x.verdict or "needs 2 seeds",
                "measure": curve.describe_measure(),
                "source": curve.source,
            }
            for group, curve, comparisons in reproductions
            for x in comparisons
        ]
    )


def build_aggregate_table(aggregates: Sequence[Aggregate]) -> Table:
    return Table.from_rows(
        [
            {
                "settings": x.label,
                "scale": x.scale,
                "envs": len(x.envs),
                "runs": x.runs,
                "IQM": x.iqm,
                **_get_interval_cells(x.interval),
                "budgets": x.budgets,
            }
            for x in aggregates
        ]
    )


def build_exclusion_table(excluded_runs: Sequence[ExcludedRun]) -> Table:
    return Table.from_rows(
        [{"run": str(x.path), "status": x.status, "reason": x.reason} for x in excluded_runs]
    )


def build_difference_table(groups: Sequence[Group]) -> Table:
    """Every setting that differs between `groups`; no rows if none does."""
    keys = find_differing_keys(groups)

    def format_values(settings: dict[str, object]) -> str:
        return " ".join(f"{key}={format_setting(settings[key])}" for key in keys if key in settings)

    return Table.from_rows(
        [
            {"env": group.env, "settings": group.label, "values": format_values(group.settings)}
            for group in (groups if keys else [])
        ]
    )


def _get_interval_cells(interval: Interval | None) -> dict[str, Cell]:
    return dict(zip(INTERVAL_COLUMNS, interval or (None, None), strict=True))


def _escape_formula(cell: Cell) -> Cell:
    """A spreadsheet evaluates text that begins with one of these characters."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
