"""Grouping runs by their settings, and labelling each group by the settings that distinguish it."""

import json
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, stdev
from typing import Any

from rlrun.core.settings import Config
from rlrun.reporting.collect import ExcludedRun, RunResult
from rlrun.reporting.references import PublishedResult, find_preset_departures, get_published_result
from rlrun.reporting.settings import (
    HISTORY_KEY,
    describe_protocol,
    extract_settings,
    format_setting,
)
from rlrun.reporting.statistics import Interval, compute_mean_interval

COMPONENT_NAME_KEYS = ("algo.name", "network.name", "buffer.name", "schedule.name")
# These change other keys' defaults. They start a label, since a figure truncates a long one.
LEADING_KEYS = ("network.recurrent", "buffer.name")
UNSET = "<unset>"
FORMAT_1_EVALUATION_CAP = 10_000


@dataclass(eq=False)
class Group:
    """Finished runs that differ only in their seeds."""

    settings: dict[str, Any]
    runs: list[RunResult]
    label_settings: dict[str, Any] = field(default_factory=dict)

    @property
    def config(self) -> Config:
        return self.runs[0].config

    @property
    def scoring_config(self) -> Config:
        return self.runs[0].scoring_config

    @property
    def env(self) -> str:
        return self.config.env.name

    @property
    def label(self) -> str:
        return " ".join(
            f"({value})" if key == HISTORY_KEY else f"{key}={format_setting(value)}"
            for key, value in self.label_settings.items()
        )

    @property
    def scores(self) -> list[float]:
        return [run.score for run in self.runs]

    @property
    def success_rates(self) -> list[float] | None:
        """An env may report only successes, so a rate is 0 if only other seeds have one."""
        runs = self.runs
        is_known = all(run.success_rate is not None or run.format_version > 1 for run in runs)
        has_rate = any(run.success_rate is not None for run in runs)
        return [run.success_rate or 0.0 for run in runs] if is_known and has_rate else None

    @property
    def success_rate(self) -> float | None:
        return fmean(rates) if (rates := self.success_rates) else None

    @property
    def info_means(self) -> dict[str, float]:
        """The means over seeds, of the env.info_keys that every run has."""
        return {
            key: fmean(run.info_means[key] for run in self.runs)
            for key in self.runs[0].info_means
            if all(key in run.info_means for run in self.runs)
        }

    @cached_property
    def published(self) -> PublishedResult | None:
        """The preset's published final score, if the scores were made under its protocol."""
        config = self.scoring_config
        result = get_published_result(config) if config.env == self.config.env else None
        return None if result and find_preset_departures(config, "env", "eval") else result

    @property
    def mean(self) -> float:
        return fmean(self.scores)

    @property
    def std(self) -> float | None:
        return stdev(self.scores) if len(self.runs) > 1 else None

    @cached_property
    def interval(self) -> Interval | None:
        return compute_mean_interval(self.scores)

    @property
    def capped_count(self) -> int | None:
        """The episodes of the evaluations that a step limit ended; None if unknown."""
        counts = [run.capped_count for run in self.runs if run.capped_count is not None]
        return sum(counts) if len(counts) == len(self.runs) else None

    @property
    def budget(self) -> str:
        return str(self.runs[0].budget)

    @property
    def protocol(self) -> str:
        return describe_protocol(self.scoring_config)


def group_results(results: Sequence[RunResult]) -> tuple[list[Group], list[ExcludedRun]]:
    """Return the groups by env, best first, and the runs that repeat a seed of their group."""
    groups, duplicates = [], []
    for runs in partition_by(_align_default_caps(results), _serialize_settings):
        by_seed = partition_by(sorted(runs, key=lambda x: x.config.seed), lambda x: x.config.seed)
        groups.append(Group(extract_settings(runs[0]), [first for first, *_ in by_seed]))
        duplicates += [
            ExcludedRun(run.path, "repeat", f"the same settings and seed as {first.path}")
            for first, *others in by_seed
            for run in others
        ]
    _assign_labels(groups)
    return sorted(groups, key=lambda x: (x.env, -x.mean)), duplicates


def find_differing_keys(groups: Sequence[Group]) -> list[str]:
    keys = dict.fromkeys(key for group in groups for key in group.settings)
    return [key for key in keys if len({repr(x.settings.get(key, UNSET)) for x in groups}) > 1]


def partition_by[T](items: Iterable[T], get_key: Callable[[T], Hashable]) -> list[list[T]]:
    partitions: dict[Hashable, list[T]] = {}
    for item in items:
        partitions.setdefault(get_key(item), []).append(item)
    return list(partitions.values())


def _serialize_settings(result: RunResult) -> str:
    return json.dumps(extract_settings(result), sort_keys=True)


def _align_default_caps(results: Sequence[RunResult]) -> list[RunResult]:
    """Give runs format 1's default `eval.max_steps` where that alone separates them from its runs.

    The default is now the env's own limit. If it capped no episode, the scores are the same under
    the larger one. Likewise, an automatic `algo.reward_unit` of 1 changed nothing.
    """
    format_1_settings = {_serialize_settings(x) for x in results if x.format_version == 1}
    if not format_1_settings:
        return list(results)
    aligned_results = []
    for runs in partition_by(results, _serialize_settings):
        aligned_runs = [_apply_format_1_defaults(run) for run in runs]
        cap = runs[0].config.eval.max_steps
        is_equivalent = (
            isinstance(cap, int)
            and cap <= FORMAT_1_EVALUATION_CAP
            and all(run.format_version > 1 and run.capped_count == 0 for run in runs)
            and all(_serialize_settings(run) in format_1_settings for run in aligned_runs)
        )
        aligned_results += aligned_runs if is_equivalent else runs
    return aligned_results


def _apply_format_1_defaults(result: RunResult) -> RunResult:
    config = result.config
    parts: dict[str, Any] = {
        "eval": config.eval.model_copy(update={"max_steps": FORMAT_1_EVALUATION_CAP})
    }
    if result.reward_unit == 1:
        parts["algo"] = config.algo.model_copy(update={"reward_unit": 1.0})
    return result._replace(config=config.model_copy(update=parts))


def _assign_labels(groups: Sequence[Group]) -> None:
    has_one_method = len({tuple(_get_method(x).items()) for x in groups}) == 1
    for peers in partition_by(groups, lambda x: (x.env, *_get_method(x).items())):
        keys = [key for key in _find_distinguishing_keys(peers) if key != HISTORY_KEY]
        for group in peers:
            values = {_shorten_key(key): group.settings.get(key, UNSET) for key in keys}
            method = {} if has_one_method and values else _get_method(group)
            history = group.settings[HISTORY_KEY]
            group.label_settings = method | values | ({HISTORY_KEY: history} if history else {})


def _shorten_key(key: str) -> str:
    return key.removesuffix(".name") if key in COMPONENT_NAME_KEYS else key


def _get_method(group: Group) -> dict[str, str]:
    preset = group.config.preset_name
    return {"preset": preset} if preset else {"algo": group.config.algo.name}


def _find_distinguishing_keys(groups: list[Group]) -> list[str]:
    """The keys that differ, except those whose values follow from their component's name."""
    keys = find_differing_keys(groups)

    def is_implied(key: str) -> bool:
        name_key = f"{key.partition('.')[0]}.name"
        if name_key == key or name_key not in COMPONENT_NAME_KEYS or name_key not in keys:
            return False
        by_name = partition_by(groups, lambda group: group.settings[name_key])
        return not any(key in find_differing_keys(peers) for peers in by_name)

    return sorted((key for key in keys if not is_implied(key)), key=lambda x: x not in LEADING_KEYS)
