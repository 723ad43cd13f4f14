"""Scores from the literature, and whether a run's protocol is the one that they were made under."""

import functools
from importlib.resources import files
from typing import Any, Literal, NamedTuple

import yaml

from rlrun.config.compose import Composer
from rlrun.core.settings import Config, flatten_dict
from rlrun.core.trees import are_trees_equal

# These leave the task as it is: they set how envs are run, or what is recorded.
NON_PROTOCOL_KEYS = (
    "env.name", "env.num_envs", "env.backend", "env.num_workers", "env.timeout", "env.info_keys",
    "env.legacy_observations", "eval.every", "eval.episodes",
)  # fmt: skip


class PublishedResult(NamedTuple):
    score: float
    budget: str
    protocol: str


class PublishedPoint(NamedTuple):
    step: int
    mean: float
    low: float | None = None  # the lowest and the highest seed, if the source gives them
    high: float | None = None


class PublishedCurve(NamedTuple):
    source: str
    measure: Literal["training", "evaluation"]
    window_steps: int  # a training value is the mean of the episodes that ended in these steps
    points: list[PublishedPoint]

    def describe_measure(self) -> str:
        window = f" of the last {self.window_steps:,} steps" if self.window_steps else ""
        return f"{self.measure} episodes{window}"


def get_published_result(config: Config) -> PublishedResult | None:
    entry = _load_references()["published"].get(config.preset_name, {"scores": {}})
    score = entry["scores"].get(config.env.game or config.env.id)
    return None if score is None else PublishedResult(score, entry["budget"], entry["protocol"])


def get_published_curve(config: Config) -> PublishedCurve | None:
    entry = _load_references()["curves"].get(config.preset_name, {"scores": {}})
    if (rows := entry["scores"].get(config.env.game or config.env.id)) is None:
        return None
    points = [
        PublishedPoint(step, *map(float, row if isinstance(row, list) else [row]))
        for step, row in zip(entry["steps"], rows, strict=True)
    ]
    return PublishedCurve(entry["source"], entry["measure"], entry.get("window_steps", 0), points)


def find_preset_departures(config: Config, *sections: str) -> list[str]:
    """The keys of `sections` whose values are not those of the built-in preset on this env."""
    game, values = config.env.game, _flatten_config(config)
    env_overrides = ("env=atari", f"env.game={game}") if game else (f"env.id={config.env.id}",)
    expected = _compose_values(f"preset={config.preset_name}", *env_overrides)
    return [
        key
        for key in expected | values
        if key.partition(".")[0] in sections
        and key not in NON_PROTOCOL_KEYS
        and expected.get(key) != "auto"
        and not are_trees_equal(expected.get(key), values.get(key))
    ]


def get_random_and_human_scores(config: Config) -> list[float] | None:
    return _load_references()["random_and_human"].get(config.env.game)


@functools.cache
def _compose_values(*overrides: str) -> dict[str, Any]:
    return _flatten_config(Composer().compose_job(overrides).config)


def _flatten_config(config: Config) -> dict[str, Any]:
    values = flatten_dict(config.to_dict())
    if config.eval.max_steps == "auto" and config.env.max_steps:
        values["eval.max_steps"] = config.env.max_steps
    return values


@functools.cache
def _load_references() -> dict[str, Any]:
    return yaml.safe_load((files("rlrun.reporting") / "references.yaml").read_bytes())
