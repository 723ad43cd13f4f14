"""A sweep's directory: `sweep.json`, and a run directory for each job."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from rlrun.config.applicability import InapplicableKey
from rlrun.config.hydra_hooks import HydraHooks
from rlrun.config.serialization import has_literal_secrets, to_yaml
from rlrun.core.credentials import (
    REDACTED,
    find_literal_secrets,
    redact_embedded_secret,
    redact_text,
)
from rlrun.core.errors import InputError
from rlrun.core.settings import ClusterSettings, Config
from rlrun.storage.atomic import write_atomically
from rlrun.storage.migrations import FORMAT_VERSION, check_format
from rlrun.storage.run_directory import SWEEP_MANIFEST_NAME, Run
from rlrun.sweeps.job_names import JobNames, format_job_name, is_valid_job_name

LOCAL_LAUNCHERS = ("JoblibLauncher", "BasicLauncher")


class PlannedJob(NamedTuple):
    values: dict[str, Any]  # of the swept keys, without credentials
    config: Config
    inapplicable_keys: Sequence[InapplicableKey] = ()
    trial: int | None = None  # its index in a search
    name: str = ""  # see `job_names`; empty for the default
    choices: Mapping[str, Any] = {}  # the option of each group
    hooks: HydraHooks = HydraHooks()
    sweep_directory: Path = Path()


class RejectedJob(NamedTuple):
    """A job of a search whose sampled values are not a valid config."""

    values: dict[str, Any]
    error: str
    trial: int


@dataclass
class Sweep:
    path: Path
    launcher: dict[str, Any]  # the `hydra.launcher` config
    cluster: str | None  # the address of a Ray cluster
    search: dict[str, Any] | None  # see `search.create_search_spec`
    cores_per_job: int = 1
    jobs: list[dict[str, Any]] = field(default_factory=list)  # name, values, trial and rejected
    overrides: list[str] = field(default_factory=list)  # of a resume, until every job has them
    max_batch_size: int | None = None  # the most jobs that the launcher is given at once

    @classmethod
    def load(cls, path: Path) -> Self:
        file = path / SWEEP_MANIFEST_NAME
        if not file.is_file():
            raise InputError(f"{path} is not a sweep's directory: it has no {SWEEP_MANIFEST_NAME}.")
        try:
            content = json.loads(file.read_bytes())
            check_format(content, file)
            del content["format_version"]
            sweep = cls(path, **content)
            if not all(is_valid_job_name(job["name"]) for job in sweep.jobs):
                raise InputError(f"{file} is damaged: a job's name is not a directory name.")
        except (
            json.JSONDecodeError,
            UnicodeDecodeError,
            TypeError,
            KeyError,
            AttributeError,
        ) as error:
            raise InputError(f"{file} is damaged: {error}") from error
        return sweep

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def backend(self) -> Literal["ray", "submitit", "local", "plugin"]:
        if self.cluster is not None:
            return "ray"
        if "submitit_folder" in self.launcher:
            return "submitit"
        return "local" if self.launcher["_target_"].endswith(LOCAL_LAUNCHERS) else "plugin"

    @property
    def runs(self) -> list[Run]:
        return [Run(self.path / job["name"]) for job in self.jobs]

    @property
    def valid_runs(self) -> list[Run]:
        """The runs without those of rejected trials, which have no config."""
        return [Run(self.path / job["name"]) for job in self.jobs if not job.get("rejected")]

    @property
    def failures(self) -> dict[Run, str]:
        files = {run: run.error_file for run in self.runs}
        return {run: file.read_text("utf-8") for run, file in files.items() if file.exists()}

    def add_jobs(self, jobs: Sequence[PlannedJob | RejectedJob]) -> list[Run]:
        """Store each job's complete config, so that its start time cannot change it.

        Return the runs that can start.
        """
        runs, names = [], JobNames(job["name"] for job in self.jobs)
        for job in jobs:
            name = job.name if isinstance(job, PlannedJob) else ""
            if not (name and names.claim_name(name)):  # a search can sample a point twice
                name = format_job_name(len(self.jobs), job.values)
                while not names.claim_name(name):
                    name += "_"
            run = Run(self.path / name)
            entry = {"name": name, "values": job.values, "trial": job.trial}
            if isinstance(job, RejectedJob):
                write_atomically(run.error_file, f"{redact_text(job.error)}\n".encode())
                entry["rejected"] = True
            else:
                _write_config(run, _make_portable(job.config))
                job.hooks.write_file(run.path)
                runs.append(run)
            self.jobs.append(entry)
        self.write_manifest()
        return runs

    def write_manifest(self) -> None:
        content = {"format_version": FORMAT_VERSION, **asdict(self)}
        del content["path"]
        if self.search and self.search.get("storage"):
            content["search"]["storage"] = redact_embedded_secret(self.search["storage"])
        write_atomically(self.path / SWEEP_MANIFEST_NAME, json.dumps(content, indent=2).encode())


def is_sweep(path: Path) -> bool:
    return (path / SWEEP_MANIFEST_NAME).is_file()


def redact_value(key: str, value: Any, config: Config) -> Any:
    """`value`, or REDACTED if the override of `key` puts a literal credential into `config`."""
    prefix = tuple(key.lstrip("+").split("."))
    paths = (tuple(map(str, path)) for path in find_literal_secrets(config.to_stored_dict()))
    return REDACTED if any(path[: len(prefix)] == prefix for path in paths) else value


def _write_config(run: Run, config: Config) -> None:
    run.write_config(to_yaml(config), has_literal_secrets(config))


def _make_portable(config: Config) -> Config:
    """A job runs on one node, and possibly in another working directory."""
    model_path = config.train.init_from
    train = config.train.model_copy(
        update={"init_from": model_path and str(Path(model_path).expanduser().resolve())}
    )
    return config.model_copy(update={"cluster": ClusterSettings(address=None), "train": train})
