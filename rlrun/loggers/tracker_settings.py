"""The keys under `logger`. Python's `config=` may give a tracker with only some of them."""

from typing import Literal

from pydantic import ConfigDict

from rlrun.core.settings import Positive, Settings

DEFAULT_PROJECT = "rlrun"


class TrackerSettings(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str | None = None
    group: str | None = None
    timeout: Positive = 20.0


class WandbSettings(TrackerSettings):
    project: str | None = None
    entity: str | None = None
    mode: Literal["online", "offline", "disabled"] | None = None
    tags: tuple[str, ...] = ()


class MlflowSettings(TrackerSettings):
    tracking_uri: str | None = None
    experiment: str | None = None
    tags: dict[str, str | bool] | None = None


class LoggerSettings(Settings):
    """A field's name is also that of its library and its extra."""

    wandb: WandbSettings | None = None
    mlflow: MlflowSettings | None = None

    def list_trackers(self) -> list[tuple[str, TrackerSettings]]:
        return [(name, settings) for name, settings in self if settings is not None]
