"""Hydra's sweep syntax as Optuna's distributions."""

from collections.abc import Sequence
from typing import Any

from hydra.core.override_parser.types import IntervalSweep, Override, RangeSweep

from rlrun.config.overrides import parse_overrides
from rlrun.core.errors import InputError
from rlrun.sweeps.grid import get_swept_key, list_choices
from rlrun.utils.imports import require_extra

type SearchSpace = dict[str, Any]  # distributions by override key


def import_optuna() -> Any:
    optuna = require_extra("optuna", "optuna", "hydra/sweeper=optuna")
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    return optuna


def parse_search_space(overrides: Sequence[str]) -> SearchSpace:
    return {get_swept_key(x): _create_distribution(x) for x in parse_overrides(overrides)}


def list_boundary_values(distribution: Any) -> Sequence[Any]:
    return getattr(distribution, "choices", None) or (distribution.low, distribution.high)


def convert_values(space: SearchSpace, values: dict[str, Any]) -> dict[str, Any]:
    return {key: _convert_value(space[key], value) for key, value in values.items()}


def _convert_value(distribution: Any, value: Any) -> Any:
    """`value` in the distribution's type. Format 1 stored the values of a range as strings."""
    if hasattr(distribution, "choices"):
        return value
    if isinstance(distribution.low, int):
        return int(value)
    return float(f"{float(value):.12g}") if distribution.step else value  # 0.3, not 0.300...04


def _create_distribution(override: Override) -> Any:
    distributions, sweep = import_optuna().distributions, override.value()
    options: dict[str, Any] = {}
    if isinstance(sweep, IntervalSweep):
        low, high = sweep.start, sweep.end
    elif isinstance(sweep, RangeSweep):
        values = sweep.range()
        if not isinstance(values, range):
            values = [float(choice) for choice in list_choices(override)]  # type: ignore[assignment]
        if not values:
            raise InputError(f"{override.input_line} has no values.")
        low, high = sorted((values[0], values[-1]))  # type: ignore[index]
        options["step"] = abs(sweep.step)
    else:
        return distributions.CategoricalDistribution(list_choices(override))
    is_integer = isinstance(low, int) and isinstance(high, int)
    create = distributions.IntDistribution if is_integer else distributions.FloatDistribution
    try:
        return create(low, high, log="log" in sweep.tags, **options)
    except ValueError as error:
        raise InputError(f"{override.input_line}: {error}") from error
