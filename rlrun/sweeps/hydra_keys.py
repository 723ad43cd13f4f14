"""What a sweep takes from the `hydra` node: its overrides, its sweeper and its launcher."""

import re
from collections.abc import Sequence
from typing import Any

from hydra.core.override_parser.types import Glob, Override

from rlrun.config.compose import Composer, SweepContext
from rlrun.config.hydra_settings import HydraSettings
from rlrun.config.interpolation import resolve_hydra_key
from rlrun.config.overrides import parse_overrides
from rlrun.core.errors import InputError
from rlrun.core.settings import flatten_dict
from rlrun.core.trees import map_leaves
from rlrun.sweeps.grid import list_choices
from rlrun.sweeps.manifest import PlannedJob

SLURM_REQUEUE_LIMIT = 1_000
# A worker's process reads these variables once, and rlrun sets them for each worker.
WORKER_VARIABLES = {"CUDA_VISIBLE_DEVICES": "device", "OMP_NUM_THREADS": "threads"}
# The others are resolved at each launch: a sweep can move, and a variable can be a credential.
_STORED_REFERENCE = re.compile(r"(?<!\\)\$\{(?!\s*(\.|oc\.env|hydra[.:]sweep\.dir))[^${}]*\}")


def is_search(settings: HydraSettings) -> bool:
    """Tell Optuna from Hydra's basic sweeper, and refuse any other."""
    sweeper = settings.values["sweeper"]
    target = str(sweeper.get("_target_", ""))
    if not target.endswith("BasicSweeper") and (target or "n_trials" not in sweeper):
        raise InputError(
            f"hydra/sweeper: {target or 'this sweeper'} is not supported, since a plugin's sweep "
            "could not resume. Use hydra/sweeper=basic or hydra/sweeper=optuna."
        )
    return not target


def get_max_batch_size(settings: HydraSettings) -> int | None:
    size = settings.values["sweeper"].get("max_batch_size")
    if size is not None and not (type(size) is int and size >= 1):
        raise InputError(f"hydra.sweeper.max_batch_size={size}: should be at least 1.")
    return size


def collect_job_overrides(composer: Composer, lines: Sequence[str]) -> list[Override]:
    """`hydra.sweeper.params`, then the command line. A key's last assignment wins."""
    params = composer.get_hydra_settings(lines).values["sweeper"].get("params") or {}
    parsed = parse_overrides(
        [*(f"{key}={value}" for key, value in flatten_dict(params).items()), *lines]
    )
    overrides: dict[object, Override] = {}
    for index, override in enumerate(parsed):
        if override.key_or_group == "hydra.sweeper.storage":  # it can contain a password
            continue
        is_merged = not override.is_sweep_override() and isinstance(override.value(), dict)
        key = index if is_merged or override.is_delete() else override.get_key_element()
        overrides[key] = _expand_glob(composer, override, parsed)
    return list(overrides.values())


def check_swept_keys(composer: Composer, lines: Sequence[str], swept: Sequence[Override]) -> None:
    """Refuse to sweep over Hydra's keys, directly or through the files of a swept group."""
    settings = composer.get_hydra_settings(lines)
    expected = {key: settings.user_values[key] for key in _list_sweeper_keys(settings)}
    for override in swept:
        if override.is_hydra_override():
            raise InputError(f"{override.input_line}: Hydra's own keys take one value in a sweep.")
        if not composer.loader.list_options(override.key_or_group, parse_overrides(lines)):
            continue
        for choice in list_choices(override):
            line = f"{str(override.input_line).partition('=')[0]}={choice}"
            option_settings = composer.get_hydra_settings([*lines, line])
            for key in _list_sweeper_keys(option_settings):
                if option_settings.user_values[key] != expected.get(key):
                    raise InputError(
                        f"{line} sets {key}, which is read before the sweep selects that option. "
                        "Run each option as a sweep of its own, or set the key outside it."
                    )


def check_environment(job: PlannedJob) -> None:
    variables = job.hooks.values["hydra"]["job"]["env_set"] if job.hooks.values else {}
    for name in WORKER_VARIABLES.keys() & variables.keys():
        raise InputError(
            f"hydra.job.env_set cannot set {name} in a sweep, whose workers rlrun configures. "
            f"Set {WORKER_VARIABLES[name]}, or export the variable before the command."
        )


def get_launcher_settings(
    composer: Composer, lines: Sequence[str], job: PlannedJob
) -> dict[str, Any]:
    """Return `hydra.launcher`, with its references to job keys resolved by `job`'s values."""
    settings = composer.get_hydra_settings(lines)
    fixed_lines = [str(x.input_line) for x in parse_overrides(lines) if not x.is_sweep_override()]

    def resolve_reference(match: re.Match[str]) -> Any:
        node = composer.create_hydra_node(fixed_lines, job.choices, SweepContext(0, str))
        node["launcher"] = node["launcher"] | {"value": match[0]}
        return resolve_hydra_key(
            "hydra.launcher.value", job.config.to_dict(), node, composer.resolver_cache
        )

    def resolve_leaf(_path: object, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if match := _STORED_REFERENCE.fullmatch(value):
            return resolve_reference(match)
        return _STORED_REFERENCE.sub(lambda match: str(resolve_reference(match)), value)

    launcher = map_leaves(settings.values["launcher"], resolve_leaf)
    is_explicit = settings.list_user_keys("hydra.launcher.max_num_timeout")
    if launcher.get("max_num_timeout") == 0 and not is_explicit:
        launcher["max_num_timeout"] = SLURM_REQUEUE_LIMIT
    return launcher


def _list_sweeper_keys(settings: HydraSettings) -> list[str]:
    return settings.list_user_keys("hydra.sweeper", "hydra.launcher")


def _expand_glob(composer: Composer, override: Override, overrides: list[Override]) -> Override:
    if not isinstance(glob := override.value(), Glob):
        return override
    options = composer.loader.list_options(override.key_or_group, overrides)
    if not (matches := glob.filter(options)):
        raise InputError(f"{override.input_line} matches no option. See `rlrun list`.")
    choices = ",".join(
        x if re.fullmatch(r"[a-zA-Z_][\w.-]*", x, re.ASCII) else repr(x) for x in matches
    )
    return parse_overrides([f"{str(override.input_line).partition('=')[0]}=choice({choices})"])[0]
