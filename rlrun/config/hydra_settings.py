"""The `hydra` node of a config: which keys the user set, their checks, and each job's values."""

import dataclasses
import functools
import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any

from hydra.conf import HydraConf
from hydra.core.override_parser.types import Override
from omegaconf import OmegaConf

from rlrun.config.hydra_internals import HydraLoader, get_overrides_dirname, translate_errors
from rlrun.core.credentials import find_literal_secrets
from rlrun.core.errors import InputError
from rlrun.core.settings import flatten_dict
from rlrun.core.trees import copy_tree, format_key_path

# Each entry is a key or a section. A group such as `hydra/launcher` counts as its section.
DIRECTORY_KEYS = ("hydra.run.dir", "hydra.sweep.dir")
SWEEPER_KEYS = ("hydra.sweeper", "hydra.launcher")
HELP_KEYS = ("hydra.help", "hydra.hydra_help")
DERIVED_KEYS = (
    "hydra.runtime", "hydra.overrides", "hydra.job.id", "hydra.job.num",
    "hydra.job.override_dirname", "hydra.job.config_name",
)  # fmt: skip
DEFAULT_OPTIONS = {"hydra/launcher": "joblib", "hydra/sweeper": "basic", "hydra/callbacks": None}

log = logging.getLogger(__name__)


class HydraSettings:
    """Hydra takes 0.1 seconds to compose the node, so `values` is computed only when it is read."""

    def __init__(
        self, loader: HydraLoader, overrides: Sequence[Override], file_values: Mapping[str, Any]
    ) -> None:
        self._loader, self._overrides = loader, overrides
        self._command_values = {
            x.key_or_group: x.value() for x in overrides if x.is_hydra_override()
        }
        self.user_values = {**file_values, **self._command_values}

    @functools.cached_property
    def values(self) -> dict[str, Any]:
        """The checked node, with its interpolations unresolved."""
        for key in self.list_user_keys(*DERIVED_KEYS):
            raise InputError(f"{key} is set by Hydra, and cannot be overridden.")
        with translate_errors():
            node = OmegaConf.to_container(self._loader.load_config(self._overrides).hydra)
            # Hydra accepts an unknown key after `+`, which its schema refuses.
            node = OmegaConf.merge({"hydra": HydraConf}, {"hydra": node}).hydra
        values: Any = OmegaConf.to_container(node, enum_to_str=True)
        del values["defaults"]
        job = values["job"]
        if job["chdir"]:
            raise InputError(
                "hydra.job.chdir=true is not supported: a run finds its modules and files from "
                "the launch directory. Pass '${hydra:runtime.output_dir}' to code that writes."
            )
        job["chdir"] = False  # null would mean true, unless Hydra's global version is set
        for name in job["env_copy"]:
            if name not in os.environ:
                raise InputError(f"hydra.job.env_copy names {name}, which is not set.")
            job["env_set"][name] = f"${{oc.env:{name}}}"  # the value can be a credential
        stored = {"callbacks": values["callbacks"], "job": {"env_set": job["env_set"]}}
        for path in find_literal_secrets({"hydra": stored}):
            raise InputError(
                f"{format_key_path(path)} is a credential, which Hydra's files would store. "
                "Take it from an environment variable, with ${oc.env:NAME}."
            )
        if not isinstance(values["verbose"], bool | str | list):
            raise InputError("hydra.verbose takes true, false, a logger's name or a list of names.")
        return values

    @property
    def affects_jobs(self) -> bool:
        """False if a job needs no more of the node than the literal directories."""
        sweeper_keys = self.list_user_keys("hydra.mode", *SWEEPER_KEYS)
        return any(
            key not in DIRECTORY_KEYS or not isinstance(value, str) or "${" in value
            for key, value in self.user_values.items()
            if key not in sweeper_keys
        )

    @property
    def has_hooks(self) -> bool:
        """Whether a key needs Hydra to run the job: callbacks, variables, logging or its files."""
        values = self.values
        has_logging = any(
            self.list_user_keys(f"hydra.{name}") and values[name].get("root") is not None
            for name in ("job_logging", "hydra_logging")
        )
        has_files = self.list_user_keys("hydra.output_subdir") and values["output_subdir"]
        options = (values["callbacks"], values["job"]["env_set"], values["verbose"])
        return any((has_logging, has_files, *options))

    def list_user_keys(self, *sections: str) -> list[str]:
        return [key for key in self.user_values if _is_within(key, sections)]

    def check_mode(self, is_sweep: bool) -> None:
        """Refuse an override that has no effect in this mode. A file can serve both modes."""
        for key in self._command_values:
            if _is_within(key, HELP_KEYS):
                raise InputError(f"{key} has no effect. It needs --help or --hydra-help.")
            if is_sweep and key == "hydra.run.dir":
                raise InputError(f"{key} has no effect in a sweep, which takes hydra.sweep.dir.")
            if not is_sweep and _is_within(key, ("hydra.sweep", *SWEEPER_KEYS)):
                raise InputError(f"{key} has no effect. It needs -m, which starts a sweep.")
        mode = self.values["mode"] if "hydra.mode" in self.user_values else None
        if is_sweep and mode == "RUN":
            log.warning("-m takes precedence over hydra.mode=RUN.")
        elif not is_sweep and mode == "MULTIRUN":
            raise InputError("hydra.mode=MULTIRUN is a sweep. Start it with rlrun.sweep.")
        elif not is_sweep and mode is None and (keys := self.list_user_keys(*SWEEPER_KEYS)):
            log.warning("Training one run here: %s needs -m, or hydra.mode: MULTIRUN.", keys[0])

    def create_job_node(
        self, overrides: Sequence[Override], choices: Mapping[str, Any], job_index: int | None
    ) -> dict[str, Any]:
        """Return `values` with the keys that Hydra derives for each job."""
        node = copy_tree(self.values)
        task_overrides = [x for x in overrides if not x.is_hydra_override()]
        job = node["job"]
        if job_index is not None:
            task_overrides = [_reformat_override(x) for x in task_overrides]
            job.update(id=str(job_index), num=job_index)
        job["override_dirname"] = get_overrides_dirname(
            task_overrides, **job["config"]["override_dirname"]
        )
        node["mode"] = "RUN" if job_index is None else "MULTIRUN"
        node["overrides"] = {
            "hydra": [x.input_line for x in overrides if x.is_hydra_override()],
            "task": [x.input_line for x in task_overrides],
        }
        node["runtime"].update(choices=dict(choices), version_base="1.3")
        return node


def collect_file_values(loader: HydraLoader, overrides: Sequence[Override]) -> dict[str, Any]:
    """Return the `hydra` keys that the user's files set, and the options that they select."""
    values: dict[str, Any] = {}
    files, choices = loader.select_files(overrides, skip_missing=True)
    for file in files:
        if file.kind != "builtin" and "hydra" in file.values:
            values |= flatten_dict({"hydra": file.values["hydra"]})
    return values | {
        group: option
        for group, option in choices.items()
        if group.startswith("hydra/") and option != DEFAULT_OPTIONS.get(group, "default")
    }


def _is_within(key: str, sections: Sequence[str]) -> bool:
    return any(f"{key.replace('/', '.')}.".startswith(f"{section}.") for section in sections)


def _reformat_override(override: Override) -> Override:
    """Hydra's sweeper passes each value in its canonical form, such as 0.001 for 1e-3."""
    key = str(override.input_line).partition("=")[0]
    return dataclasses.replace(override, input_line=f"{key}={override.get_value_element_as_str()}")
