"""Hyperparameter search with Optuna. A trial's score is its mean final score over the seeds.

The keys are those of Hydra's Optuna plugin, which requires Optuna 2 and fails under Hydra 1.3.8.
The study is rebuilt from the finished jobs for each batch, so a search resumes as a grid does.
"""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from hydra.core.override_parser.types import Override
from omegaconf import DictConfig, OmegaConf

from rlrun.config.compose import Composer
from rlrun.config.options import GROUPS
from rlrun.config.serialization import read_config
from rlrun.config.validate import validate_config, validate_section
from rlrun.config.yaml_io import dump_yaml
from rlrun.core.credentials import ENVIRONMENT_REFERENCE, REDACTED
from rlrun.core.errors import InputError
from rlrun.core.formatting import format_score
from rlrun.core.settings import ClusterSettings, Config, Count, Settings, Size
from rlrun.storage.atomic import write_atomically
from rlrun.sweeps.grid import list_choices, plan_job
from rlrun.sweeps.manifest import PlannedJob, RejectedJob, Sweep, redact_value
from rlrun.sweeps.pruning import check_pruning
from rlrun.sweeps.search_experiment import create_experiment, split_sections
from rlrun.sweeps.search_sampling import SamplerSettings, sample_points
from rlrun.sweeps.search_sources import SOURCES_NAME, SearchSources
from rlrun.sweeps.search_space import (
    list_boundary_values,
    parse_search_space,
)
from rlrun.sweeps.search_storage import check_study_is_new, replace_storage, update_storage
from rlrun.sweeps.search_trials import Trial, list_trials

type SearchSpec = dict[str, Any]

BEST_TRIAL_NAME = "best_trial.yaml"
CLUSTER_TRIALS_PER_BATCH = 4
# A batch ends with its slowest trial, so the slots of pruned trials need queued ones.
PRUNED_BATCH_FACTOR = 3
# A format-1 run replaced these values in its config with the ones that it had resolved.
RESOLVED_KEYS = {
    "device", "threads", "compile", "cluster.address", "network.name", "network.conv",
    "train.init_from", "train.budget_history",
}  # fmt: skip


class SearchSettings(Settings):
    n_trials: Size
    n_jobs: Size | None
    direction: Literal["maximize", "minimize"]
    sampler: SamplerSettings
    pruner: Literal["none", "median", "hyperband"]
    pruner_startup_trials: Count
    pruner_warmup_steps: Count
    storage: str | None
    study_name: str | None
    params: dict[str, Any] | None


def create_search_spec(
    composer: Composer, overrides: Sequence[Override], sweeper: DictConfig
) -> SearchSpec:
    """The `search` field of sweep.json."""
    settings = _read_settings(sweeper)
    swept = {x.key_or_group: x for x in overrides if x.is_sweep_override()}
    seeds = swept.pop("seed", None)
    if not swept or (seeds and not seeds.is_discrete_sweep()):
        raise InputError(
            "A search needs a range or choices, such as 'algo.lr=interval(1e-4,1e-2)', "
            "and takes seeds as a list to average over."
        )
    spec = settings.model_dump(exclude={"params"}) | {
        "config_dir": composer.config_dir and str(composer.config_dir.resolve()),
        "config_name": composer.config_name,
        "fixed": [x.input_line for x in overrides if not x.is_sweep_override()],
        "space": [x.input_line for x in swept.values()],
        "seeds": list_choices(seeds) if seeds else [],
        "sources": SOURCES_NAME,
        "batch_starts": [],  # the number of each batch's first trial
    }
    replace_storage(spec, settings.storage)
    if settings.study_name is not None:
        check_study_is_new(spec)
    return spec


def set_trials_per_batch(spec: SearchSpec, slot_count: int | None) -> None:
    """Default to the fewest trials that fill the slots: a batch learns only from earlier ones."""
    trial_count = slot_count and math.ceil(slot_count / count_jobs_per_trial(spec))
    can_grow = spec["pruner"] != "none" and not spec["n_jobs"] and (slot_count or 0) > 1
    spec["n_jobs"] = spec["n_jobs"] or trial_count or CLUSTER_TRIALS_PER_BATCH
    spec["max_batch_size"] = spec["n_jobs"] * (PRUNED_BATCH_FACTOR if can_grow else 1)


def count_jobs_per_trial(spec: SearchSpec) -> int:
    return max(len(spec["seeds"]), 1)


def create_boundary_jobs(composer: Composer, spec: SearchSpec) -> list[PlannedJob]:
    """Jobs that together contain every choice and both bounds of every range."""
    space = parse_search_space(spec["space"])
    boundaries = {key: list_boundary_values(distribution) for key, distribution in space.items()}
    first_point = {key: values[0] for key, values in boundaries.items()}
    points = [first_point | {key: value} for key, values in boundaries.items() for value in values]
    points += [first_point | {"seed": seed} for seed in spec["seeds"]]
    jobs = [_compose_job(composer, spec["fixed"], spec["space"], point) for point in points]
    for job in jobs:
        check_pruning(spec, job.config)
    return jobs


def redact_search_spec(spec: SearchSpec, boundary_jobs: Sequence[PlannedJob]) -> None:
    """Remove literal credentials from `spec`. Trials take their overrides from SearchSources."""

    def has_credential(key: str) -> bool:
        return any(redact_value(key, None, job.config) for job in boundary_jobs)

    for key in (line.partition("=")[0] for line in spec["space"]):
        if has_credential(key):
            raise InputError(
                f"The searched values of {key.lstrip('+')} contain a credential, which sweep.json "
                "would store. Take it from an environment variable, with ${oc.env:NAME}."
            )
    keys = [line.partition("=")[0] for line in spec["fixed"]]
    spec["fixed"] = [
        f"{key}={REDACTED}" if has_credential(key) else line
        for key, line in zip(keys, spec["fixed"], strict=True)
    ]


def find_best_trial(sweep: Sweep) -> Trial | None:
    assert sweep.search is not None
    select = max if sweep.search["direction"] == "maximize" else min
    scored = [trial for trial in list_trials(sweep) if trial.score is not None]
    return select(scored, key=lambda trial: trial.score or 0.0, default=None)


def record_search_results(sweep: Sweep) -> None:
    """Update the storage and the best trial's file, if the sweep is a search."""
    if (spec := sweep.search) is None:
        return
    update_storage(sweep)
    if (best := find_best_trial(sweep)) is None or best.score is None:
        return
    file = sweep.path / BEST_TRIAL_NAME
    header = f"# Trial {best.number} of a search, with a score of {format_score(best.score)}\n"
    if file.exists() and file.read_bytes().startswith(header.encode()):
        return
    sources = _load_sources(sweep)
    values = best.values | ({"seed": spec["seeds"][0]} if spec["seeds"] else {})
    with sources.open_composer() as composer:
        job = _compose_trial_job(composer, sweep, sources, values, job_index=0)
    config = job.config.model_copy(update={"cluster": ClusterSettings(address=None)})
    experiment = create_experiment(config, job.choices, best.values)
    write_atomically(file, (header + dump_yaml(experiment)).encode())


def sample_next_jobs(sweep: Sweep) -> list[PlannedJob | RejectedJob]:
    """The jobs of the next batch of trials; none if the sweep is a grid or the search is over."""
    if (spec := sweep.search) is None or len(trials := list_trials(sweep)) >= spec["n_trials"]:
        return []
    spec.setdefault("batch_starts", []).append(len(trials))
    sources = _load_sources(sweep)
    jobs: list[PlannedJob | RejectedJob] = []
    with sources.open_composer() as composer:
        for index, point in enumerate(sample_points(spec, trials), len(trials)):
            for values in [point | {"seed": seed} for seed in spec["seeds"]] or [point]:
                try:
                    job_index = len(sweep.jobs) + len(jobs)
                    job = _compose_trial_job(composer, sweep, sources, values, job_index)
                    jobs.append(job._replace(trial=index))
                except InputError as error:
                    jobs.append(RejectedJob(values, str(error), index))
    return jobs


def recover_sources(sweep: Sweep) -> SearchSources:
    """Store the sources of a format-1 search, which has none.

    Where today's files give another value than its trials had, the trials' value is pinned.
    """
    assert sweep.search is not None
    sources = SearchSources.from_spec(sweep.search)
    with sources.open_composer() as composer:
        for job, run in zip(sweep.jobs, sweep.runs, strict=True):
            stored = split_sections(read_config(run.path))
            current = split_sections(
                _compose_job(
                    composer, sources.overrides, sweep.search["space"], job["values"]
                ).config
            )
            changes = {
                key: value
                for key, value in stored.items()
                if key not in RESOLVED_KEYS and current.get(key, value) != value
            }
            groups = _describe_groups(job["values"])
            earlier = sources.pinned_values.get(groups, changes)
            # A value that differs between trials derives from a searched one.
            sources.pinned_values[groups] = {
                x: y for x, y in changes.items() if earlier.get(x) == y
            }
    sources.write_file(sweep.path)
    sweep.search["sources"] = SOURCES_NAME
    return sources


def _load_sources(sweep: Sweep) -> SearchSources:
    assert sweep.search is not None
    return SearchSources.load(sweep.path) if sweep.search.get("sources") else recover_sources(sweep)


def _read_settings(sweeper: DictConfig) -> SearchSettings:
    values: Any = OmegaConf.to_container(sweeper, resolve=True)
    if isinstance(values["sampler"], str):
        values["sampler"] = {"name": values["sampler"]}
    values["pruner"] = values["pruner"] or "none"
    # A URL that is taken from environment variables is stored as that reference.
    unresolved: Any = OmegaConf.to_container(sweeper)
    if "${" not in ENVIRONMENT_REFERENCE.sub("", str(unresolved["storage"])):
        values["storage"] = unresolved["storage"]
    return validate_section(SearchSettings, values, "hydra", "sweeper")


def _compose_trial_job(
    composer: Composer, sweep: Sweep, sources: SearchSources, values: dict[str, Any], job_index: int
) -> PlannedJob:
    assert sweep.search is not None
    space, directories = sweep.search["space"], (sweep.path, Path(sources.launch_directory))
    job = _compose_job(composer, sources.overrides, space, values, job_index, *directories)
    return job._replace(config=_apply_sources(job.config, values, sources))


def _compose_job(
    composer: Composer,
    overrides: Sequence[str],
    space: Sequence[str],
    values: dict[str, Any],
    job_index: int = 0,
    *directories: Path,
) -> PlannedJob:
    prefixed_keys = {key.lstrip("+"): key for key in (line.partition("=")[0] for line in space)}
    lines = [*overrides, *(f"{prefixed_keys.get(key, key)}={x}" for key, x in values.items())]
    return plan_job(composer, lines, values, job_index, *directories)


def _apply_sources(config: Config, values: dict[str, Any], sources: SearchSources) -> Config:
    """Apply the pinned values, and resolve `train.init_from` as the first trial did."""
    if pinned_values := sources.pinned_values.get(_describe_groups(values)):
        content = config.to_stored_dict()
        for key, value in pinned_values.items():
            section, _, name = key.rpartition(".")
            (content[section] if section else content)[name] = value
        config = validate_config(content)
    if config.train.init_from is None:
        return config
    model_path = sources.launch_directory / Path(config.train.init_from).expanduser()
    train = config.train.model_copy(update={"init_from": str(model_path)})
    return config.model_copy(update={"train": train})


def _describe_groups(values: dict[str, Any]) -> str:
    return json.dumps({key: value for key, value in values.items() if key in GROUPS})
