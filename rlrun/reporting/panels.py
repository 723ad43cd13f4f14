"""Drawing one panel of a report's figure."""

import re
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, PercentFormatter
from matplotlib.transforms import ScaledTranslation

from rlrun.reporting.aggregate import Aggregate
from rlrun.reporting.collect import BIN_COUNT, Curve, RunResult
from rlrun.reporting.groups import Group
from rlrun.reporting.reproduction import Reproduction, compute_window_means
from rlrun.reporting.statistics import Interval, compute_mean_band, compute_mean_interval
from rlrun.reporting.tables import format_cell

type ColorLookup = Callable[[str, Sequence[Any]], str]
type CurveLookup = Callable[[RunResult], Curve]

LINE_WIDTH = 32
SAMPLED_VALUE = re.compile(r"(?<==)-?\d+\.\d{12,}(e[+-]\d+)?")


def draw_curves(
    axes: Axes,
    members: list[Group],
    get_color: ColorLookup,
    get_curve: CurveLookup,
    y_label: str,
    axis: str = "steps",
) -> None:
    lines, names = [], []
    for group in sorted(members, key=lambda x: x.label):
        curves = list(map(get_curve, group.runs))
        color = get_color(group.label, members)
        if missing_count := sum(not len(getattr(curve, axis)) for curve in curves):
            lines += axes.plot([], [], ":", color=color)
            names.append(wrap_text(f"{group.label} (no data in {missing_count} of {len(curves)})"))
            continue
        grid, scores = _interpolate_curves(curves, axis)
        lines += axes.plot(grid, scores.mean(0), "-" if len(grid) > 1 else "o", color=color, lw=1.4)
        names.append(_format_legend_label(group))
        if (band := compute_mean_band(scores)) is not None:
            axes.fill_between(grid, band[0], band[1], color=color, alpha=0.18, linewidth=0)
    if not any(np.size(line.get_xdata()) for line in lines):
        axes.set(xticks=[], yticks=[])
    _label_curves(axes, lines, names, axis, y_label)


def draw_success_curves(axes: Axes, members: list[Group], **options: Any) -> None:
    draw_curves(axes, members, **options)
    axes.set_ylim(-0.03, 1.03)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def draw_reproductions(axes: Axes, members: list[Reproduction], get_color: ColorLookup) -> None:
    lines, names = [], []
    for group, curve, comparisons in sorted(members, key=lambda x: x.label):
        color = get_color(group.label, members)
        if curve.measure == "training":
            grid = np.linspace(0, min(run.step_count for run in group.runs), 4 * BIN_COUNT + 1)
            scores = np.array(
                [compute_window_means(x, grid, curve.window_steps) for x in group.runs]
            )
        else:
            grid, scores = _interpolate_curves([run.evaluation for run in group.runs], "steps")
        lines += axes.plot(grid, scores.mean(0), "-" if len(grid) > 1 else "o", color=color, lw=1.4)
        names.append(_format_legend_label(group))
        axes.fill_between(grid, scores.min(0), scores.max(0), color=color, alpha=0.18, linewidth=0)
        for point in (comparison.published for comparison in comparisons):
            if point.low is not None and point.high is not None:
                axes.plot([point.step] * 2, [point.low, point.high], "_-", color=color, lw=1)
            axes.plot(point.step, point.mean, "D", color=color, mfc="white", ms=4)
    lines += axes.plot([], [], "D", color="black", mfc="white", ms=4)
    measures = " or ".join(sorted({x.curve.measure for x in members}))
    _label_curves(axes, lines, [*names, "published"], "steps", f"{measures.capitalize()} return")


def draw_scores(axes: Axes, members: list[Group], get_color: ColorLookup, x_label: str) -> None:
    _draw_seeds(axes, members, get_color, [group.scores for group in members], x_label)
    for row, group in enumerate(members):
        if published := group.published:
            axes.plot(published.score, row, "x", color="black")
            axes.annotate("published", (published.score, row - 0.15), ha="center", fontsize=7)


def draw_success_rates(axes: Axes, members: list[Group], get_color: ColorLookup) -> None:
    rates = [group.success_rates or [] for group in members]
    _draw_seeds(axes, members, get_color, rates, "Success rate")
    axes.set_xlim(-0.03, 1.03)
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def draw_aggregates(axes: Axes, members: list[Aggregate], get_color: ColorLookup) -> None:
    for row, x in enumerate(members):
        _draw_estimate(axes, row, x.iqm, x.interval, get_color(x.label, members))
    _label_rows(
        axes, [wrap_text(x.label) for x in members], f"IQM over {len(members[0].envs)} envs"
    )


def _interpolate_curves(curves: list[Curve], axis: str) -> tuple[np.ndarray, np.ndarray]:
    """Only where every seed has a value, so that the mean is always over the same runs."""
    x_values = [getattr(curve, axis) for curve in curves]
    first, last = max(x[0] for x in x_values), min(x[-1] for x in x_values)
    grid = np.linspace(min(first, last), last, 4 * BIN_COUNT if first < last else 1)
    return grid, np.array([np.interp(grid, getattr(x, axis), x.scores) for x in curves])


def _label_curves(axes: Axes, lines: list[Any], names: list[str], axis: str, y_label: str) -> None:
    axes.set(xlabel=axis.capitalize(), ylabel=wrap_text(y_label), xlim=(0, None))
    if axis == "steps":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    # Below the axis label, where the legend hides no curve.
    transform = axes.transAxes + ScaledTranslation(0, -0.42, axes.figure.dpi_scale_trans)
    position: Any = {"bbox_to_anchor": (0.5, 0), "bbox_transform": transform, "loc": "upper center"}
    axes.legend(lines, names, ncols=2 if max(map(len, names)) <= 22 else 1, **position)


def _draw_seeds(
    axes: Axes,
    members: list[Group],
    get_color: ColorLookup,
    values: list[list[float]],
    x_label: str,
) -> None:
    for row, (group, seeds) in enumerate(zip(members, values, strict=True)):
        color = get_color(group.label, members)
        if seeds:
            _draw_estimate(axes, row, float(np.mean(seeds)), compute_mean_interval(seeds), color)
            axes.plot(seeds, [row] * len(seeds), "o", color=color, ms=3.5, alpha=0.7)
    _label_rows(axes, [_format_legend_label(group) for group in members], x_label)


def _draw_estimate(
    axes: Axes, row: int, value: float, interval: Interval | None, color: str
) -> None:
    if interval:
        axes.barh(row, interval[1] - interval[0], 0.55, interval[0], color=color, alpha=0.3)
    axes.vlines(value, row - 0.275, row + 0.275, color="black", linewidth=1.4)


def _label_rows(axes: Axes, names: list[str], x_label: str) -> None:
    axes.use_sticky_edges = False
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=x_label, ylim=(len(names) - 0.5, -0.5))
    axes.locator_params("x", nbins=5)
    axes.grid(False, axis="y")


def _format_legend_label(group: Group) -> str:
    return wrap_text(f"{group.label} (n={len(group.runs)})")


def wrap_title(title: str) -> str:
    """A long `MODULE:ID` is split at its colon."""
    parts = re.split("(?<=:)", title, maxsplit=1) if len(title) > LINE_WIDTH else [title]
    return "\n".join(wrap_text(part.strip()) for part in parts)


def wrap_text(text: str) -> str:
    """A sampled value is rounded to four digits. The tables have all of them."""
    text = SAMPLED_VALUE.sub(lambda match: f"{float(match[0]):.4g}", format_cell(text))
    return textwrap.fill(text, LINE_WIDTH, max_lines=3, placeholder="…")
