"""Choosing the values of a search's next batch of trials."""

from collections.abc import Sequence
from typing import Any, Literal

from rlrun.core.settings import Count, Settings
from rlrun.sweeps.search_space import convert_values, import_optuna, parse_search_space
from rlrun.sweeps.search_trials import Trial, create_optuna_trial
from rlrun.utils.seeding import derive_seed


class SamplerSettings(Settings):
    name: Literal["tpe", "gp", "random"] = "tpe"
    seed: Count = 0
    n_startup_trials: Count = 10


def sample_points(spec: dict[str, Any], trials: Sequence[Trial]) -> list[dict[str, Any]]:
    space = parse_search_space(spec["space"])
    sampler = _create_sampler(SamplerSettings(**spec["sampler"]), len(trials))
    study = import_optuna().create_study(sampler=sampler, direction=spec["direction"])
    study.add_trials(
        create_optuna_trial(x, space) for x in trials if x.state in ("COMPLETE", "PRUNED")
    )
    batch_size = max(spec["n_jobs"], min(len(trials), spec.get("max_batch_size", 0)))
    batch_size = min(batch_size, spec["n_trials"] - len(trials))
    return [convert_values(space, study.ask(space).params) for _ in range(batch_size)]


def _create_sampler(settings: SamplerSettings, trial_count: int) -> Any:
    samplers, seed = import_optuna().samplers, derive_seed(settings.seed, trial_count)
    if settings.name == "random":
        return samplers.RandomSampler(seed)
    if settings.name == "gp":
        return samplers.GPSampler(seed=seed, n_startup_trials=settings.n_startup_trials)
    # `constant_liar` keeps the points of one batch apart.
    return samplers.TPESampler(
        seed=seed, n_startup_trials=settings.n_startup_trials, constant_liar=True
    )
