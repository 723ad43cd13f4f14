"""A report's figures, with a panel for each env."""

import io
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rlrun.envs.info_columns import SUCCESS_KEY
from rlrun.reporting import panels
from rlrun.reporting.aggregate import Aggregate
from rlrun.reporting.collect import BIN_COUNT, Curve, RunResult
from rlrun.reporting.groups import Group, partition_by
from rlrun.reporting.reproduction import Reproduction
from rlrun.reporting.statistics import CONFIDENCE_PERCENT

# Okabe and Ito's palette, which color-blind readers can distinguish.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
FIGURE_NAMES = (
    "published", "steps", "time", "evaluations", "final", "iqm",
    "success_steps", "success_evaluations", "success_final", "info",
)  # fmt: skip
FILE_FORMATS = ("png", "pdf")
MAX_GROUPS_PER_PANEL = len(COLORS)
PANEL_WIDTH, MAX_COLUMNS = 3.9, 3
LINE_HEIGHT = 0.16  # inches
STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
}
BAND_CAPTION = (
    f"The line is the mean over seeds, the band its {CONFIDENCE_PERCENT}% bootstrap interval."
)
EPISODES_CAPTION = f"training episodes, exploration included, in {BIN_COUNT} bins"
SEEDS_CAPTION = "a dot for each seed, the mean, and its interval."
EMPTY_CURVE = Curve(np.empty(0), np.empty(0), np.empty(0))


class RenderedFigure(NamedTuple):
    name: str
    title: str
    caption: str
    files: dict[str, bytes]  # by file format


class FigureSpec(NamedTuple):
    name: str
    title: str
    caption: str
    members: dict[str, Sequence[Any]]  # by the title of their panel
    draw_panel: Callable[..., None]  # takes the axes, a panel's members and `get_color`


def render_figures(
    groups: Sequence[Group],
    aggregates: Sequence[Aggregate],
    reproductions: Sequence[Reproduction],
    evaluation: str | None,
) -> list[RenderedFigure]:
    shown_groups = (
        x for members in _split_by_env(groups).values() for x in members[:MAX_GROUPS_PER_PANEL]
    )
    labels = sorted({group.label for group in shown_groups})

    def get_color(label: str, members: Sequence[Any]) -> str:
        """A label has the same color in every panel, if there are enough colors."""
        is_shared = len(labels) <= len(COLORS) and all(x.label in labels for x in members)
        names = labels if is_shared else sorted(x.label for x in members)
        return COLORS[names.index(label)]

    specs = [
        _describe_reproduction_figure(reproductions),
        *_describe_score_figures(groups, aggregates, evaluation),
        *_describe_info_figures(groups, evaluation),
    ]
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")  # unusual or long labels
        return [_render_figure(spec, get_color) for spec in specs if spec.members]


def _describe_reproduction_figure(reproductions: Sequence[Reproduction]) -> FigureSpec:
    sources = dict.fromkeys(
        f"{x.curve.source}: {x.curve.describe_measure()}" for x in reproductions
    )
    caption = (
        "The line is our mean under the published measure, and the band the range of our seeds. "
        f"Diamonds are published means, with the range of their seeds. {'. '.join(sources)}."
    )
    envs = partition_by(reproductions, lambda x: x.group.env)
    members: dict[str, Sequence[Any]] = {x[0].group.env: x for x in envs}
    title = "Our curves and the published values"
    return FigureSpec("published", title, caption, members, panels.draw_reproductions)


def _describe_score_figures(
    groups: Sequence[Group], aggregates: Sequence[Aggregate], evaluation: str | None
) -> Iterator[FigureSpec]:
    envs = _split_by_env(groups)
    draw = partial(panels.draw_curves, get_curve=lambda x: x.training, y_label="Training return")
    caption = f"Returns of {EPISODES_CAPTION}"
    yield FigureSpec("steps", "Learning curves", f"{caption}. {BAND_CAPTION}", envs, draw)
    caption += f", against wall-clock time up to the shortest run's end. {BAND_CAPTION}"
    title = "Learning curves against time"
    yield FigureSpec("time", title, caption, envs, partial(draw, axis="seconds"))

    if any(len(run.evaluation.steps) > 1 for group in groups for run in group.runs):
        draw = partial(draw, get_curve=lambda x: x.evaluation, y_label="Evaluation return")
        caption = f"Periodic evaluations. {BAND_CAPTION}"
        yield FigureSpec("evaluations", "Evaluations", caption, envs, draw)

    name = _name_evaluation(evaluation)
    draw = partial(panels.draw_scores, x_label=f"{name}: return")
    title = "Scores" if evaluation else "Final scores"
    yield FigureSpec("final", title, f"{name}: {SEEDS_CAPTION}", envs, draw)

    scales: dict[str, Sequence[Any]] = {
        x[0].scale: x for x in partition_by(aggregates, lambda x: x.scale)
    }
    caption = f"Interquartile means, with {CONFIDENCE_PERCENT}% stratified bootstrap intervals."
    yield FigureSpec("iqm", "Across envs", caption, scales, panels.draw_aggregates)


def _describe_info_figures(groups: Sequence[Group], evaluation: str | None) -> Iterator[FigureSpec]:
    envs = _split_by_env(groups, lambda run: SUCCESS_KEY in run.info_curves)
    draw = partial(
        panels.draw_success_curves,
        get_curve=partial(_get_success_curve, "training"),
        y_label="Training success rate",
    )
    caption = f"The success rate of {EPISODES_CAPTION}. {BAND_CAPTION}"
    yield FigureSpec("success_steps", "Success in training", caption, envs, draw)

    envs = _split_by_env(groups, lambda run: len(run.evaluation_success.steps) > 1)
    get_curve = partial(_get_success_curve, "evaluation")
    draw = partial(draw, get_curve=get_curve, y_label="Evaluation success rate")
    caption = f"Periodic evaluations. {BAND_CAPTION}"
    yield FigureSpec("success_evaluations", "Success in evaluations", caption, envs, draw)

    envs = _split_by_env(groups, lambda run: run.success_rate is not None)
    caption = f"{_name_evaluation(evaluation)}: {SEEDS_CAPTION}"
    title = "Success rates"
    yield FigureSpec("success_final", title, caption, envs, panels.draw_success_rates)

    keys = {key: None for group in groups for run in group.runs for key in run.info_curves}
    info_panels = {
        f"{env}: {key}": [_replace_training_curves(group, key) for group in members]
        for key in keys
        if key != SUCCESS_KEY
        for env, members in _split_by_env(
            groups, lambda run, key=key: key in run.info_curves
        ).items()
    }
    draw = partial(panels.draw_curves, get_curve=lambda x: x.training, y_label="Mean value")
    caption = f"The values of env.info_keys in {EPISODES_CAPTION}. {BAND_CAPTION}"
    yield FigureSpec("info", "Values from info", caption, dict(info_panels), draw)


def _get_success_curve(kind: str, run: RunResult) -> Curve:
    """A run of an env that reports only successes has no values if it never succeeded."""
    returns = getattr(run, kind)
    curve = run.info_curves.get(SUCCESS_KEY) if kind == "training" else run.evaluation_success
    if curve is not None and len(curve.steps):
        return curve
    return returns._replace(scores=0 * returns.scores) if run.format_version > 1 else EMPTY_CURVE


def _replace_training_curves(group: Group, key: str) -> Group:
    runs = [run._replace(training=run.info_curves.get(key, EMPTY_CURVE)) for run in group.runs]
    return Group(group.settings, runs, group.label_settings)


def _name_evaluation(evaluation: str | None) -> str:
    return "Final evaluation" if evaluation is None else f"Evaluation {evaluation}"


def _split_by_env(
    groups: Sequence[Group], has_data: Callable[..., bool] = lambda _: True
) -> dict[str, Sequence[Any]]:
    """The groups of each env, of those in which a run `has_data`."""
    selected = [group for group in groups if any(map(has_data, group.runs))]
    return {members[0].env: members for members in partition_by(selected, lambda x: x.env)}


def _render_figure(spec: FigureSpec, get_color: panels.ColorLookup) -> RenderedFigure:
    member_count, caption = max(map(len, spec.members.values())), spec.caption
    if member_count > MAX_GROUPS_PER_PANEL:
        member_count = MAX_GROUPS_PER_PANEL
        caption += f" Each panel shows its best {member_count} settings."
    column_count = min(len(spec.members), MAX_COLUMNS)
    row_count = math.ceil(len(spec.members) / column_count)
    figure = Figure(layout="constrained")
    for index, (title, members) in enumerate(spec.members.items(), 1):
        axes = figure.add_subplot(row_count, column_count, index)
        axes.set_title(panels.wrap_title(title))
        spec.draw_panel(axes, members[:member_count], get_color=get_color)
    height = max(map(_compute_panel_height, figure.axes))
    figure.set_size_inches(max(PANEL_WIDTH * column_count, 5.5), height * row_count)
    return RenderedFigure(spec.name, spec.title, caption, _save_figure(figure))


def _compute_panel_height(axes: Axes) -> float:
    """In inches, with room for every line of the legend or of the row labels."""
    legend = axes.get_legend()
    labels = legend.get_texts() if legend else axes.get_yticklabels()
    line_counts = [label.get_text().count("\n") + 1 for label in labels]
    if legend:
        return 3.0 + LINE_HEIGHT * sum(line_counts)
    return 1.0 + (0.04 + LINE_HEIGHT * max(2, *line_counts)) * len(line_counts)


def _save_figure(figure: Figure) -> dict[str, bytes]:
    files = {suffix: io.BytesIO() for suffix in FILE_FORMATS}
    for suffix, file in files.items():
        figure.savefig(file, format=suffix)
        figure.set_layout_engine("none")  # reuse the layout for the other formats
    return {suffix: file.getvalue() for suffix, file in files.items()}
