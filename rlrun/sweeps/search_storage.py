"""Copying a search's trials to an Optuna database, for its dashboard and its plots.

The sweep's directory is the record that a search resumes from, and the database is never read
for that. So a database that is down cannot stop a search.
"""

import contextlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rlrun.config.run_names import create_unique_path
from rlrun.core.credentials import (
    ENVIRONMENT_REFERENCE,
    REDACTED,
    find_embedded_secret,
    redact_text,
    register_secret,
)
from rlrun.core.errors import InputError
from rlrun.sweeps.manifest import Sweep
from rlrun.sweeps.search_space import import_optuna, parse_search_space
from rlrun.sweeps.search_trials import create_optuna_trial, list_trials

KEY = "hydra.sweeper.storage"
CONNECT_TIMEOUT_SECONDS = 10

log = logging.getLogger(__name__)


def replace_storage(spec: dict[str, Any], url: str | None) -> None:
    """Set the URL in `spec`, and refuse a database that cannot be opened."""
    spec["storage"] = url
    if url is not None:
        spec["storage"] = _make_absolute(url)
        spec["study_name"] = spec.get("study_name") or create_unique_path("search").name
        _list_studies(spec["storage"])


def check_study_is_new(spec: dict[str, Any]) -> None:
    if spec["storage"] is None:
        raise InputError(f"hydra.sweeper.study_name has no effect without {KEY}.")
    if spec["study_name"] in _list_studies(spec["storage"]):
        raise InputError(
            f"hydra.sweeper.study_name={spec['study_name']} exists in the storage. Choose another "
            "name, or continue its search with `rlrun resume`."
        )


def update_storage(sweep: Sweep) -> None:
    """Add the ended trials that the study lacks. A failed trial is added again if it succeeds."""
    assert sweep.search is not None
    if (spec := sweep.search).get("storage") is None:
        return
    space = parse_search_space(spec["space"])
    try:
        with _open_storage(spec["storage"], can_create=True) as storage:
            study = import_optuna().create_study(
                storage=storage,
                study_name=spec["study_name"],
                direction=spec["direction"],
                load_if_exists=True,
            )
            stored = {(x.user_attrs.get("trial"), x.state.name) for x in study.get_trials(False)}
            for trial in list_trials(sweep):
                if trial.state != "RUNNING" and (trial.number, trial.state) not in stored:
                    study.add_trial(create_optuna_trial(trial, space))
    except Exception as error:
        log.warning("%s was not updated, and the search continues. %s", KEY, _describe_error(error))


def _make_absolute(url: str) -> str:
    """A resume may start in another directory than the search did."""
    prefix = "sqlite:///"
    if url.startswith(prefix) and not ENVIRONMENT_REFERENCE.search(url):
        return f"{prefix}{Path(url.removeprefix(prefix)).expanduser().absolute()}"
    return url


def _list_studies(url: str) -> list[str]:
    try:
        with _open_storage(url, can_create=False) as storage:
            return import_optuna().get_all_study_names(storage) if storage else []
    except Exception as error:
        raise InputError(
            f"{KEY}: {_describe_error(error)} It takes a URL such as sqlite:///optuna.db."
        ) from None


@contextlib.contextmanager
def _open_storage(stored_url: str, can_create: bool) -> Iterator[Any]:
    """Yield None for an SQLite file that does not exist, unless `can_create`."""
    optuna = import_optuna()
    from sqlalchemy import make_url

    text = _resolve_url(stored_url)
    url, options = make_url(text), {}
    if url.get_backend_name() == "sqlite":
        path = Path(url.database or "")
        if not path.exists() and not can_create:
            yield None
            return
        path.parent.mkdir(parents=True, exist_ok=True)
    elif url.get_backend_name() in ("postgresql", "mysql"):
        options["connect_args"] = {"connect_timeout": CONNECT_TIMEOUT_SECONDS}
    storage = optuna.storages.RDBStorage(text, options)
    try:
        yield storage
    finally:
        storage.remove_session()
        storage.engine.dispose()


def _resolve_url(url: str) -> str:
    if REDACTED in url:
        raise InputError(f"Its password was not stored. Resume with {KEY}=URL.")
    for name in ENVIRONMENT_REFERENCE.findall(url):
        if name not in os.environ:
            raise InputError(f"The environment variable {name} is not set.")
    url = ENVIRONMENT_REFERENCE.sub(lambda match: os.environ[match[1]], url)
    register_secret(find_embedded_secret(url) or "")
    return url


def _describe_error(error: BaseException) -> str:
    if isinstance(error, ImportError) and isinstance(error.__cause__, ModuleNotFoundError):
        return f"Its database driver, {error.__cause__.name}, is not installed."
    return redact_text(str(error).partition("\n")[0]).rstrip(".") + "."
