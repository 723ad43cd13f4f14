"""The typed schema of a config. The values, defaults included, live in `configs/`."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr, model_validator

from rlrun.core.credentials import REDACTED, find_literal_secrets
from rlrun.core.trees import KeyPath, are_trees_equal, copy_tree, map_leaves


def _reject_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


Integer = Annotated[int, BeforeValidator(_reject_bool)]
Count = Annotated[Integer, Field(ge=0, lt=2**63)]
Size = Annotated[Integer, Field(ge=1, lt=2**63)]
Real = Annotated[float, BeforeValidator(_reject_bool), Field(allow_inf_nan=False)]
Positive = Annotated[Real, Field(gt=0)]
NonNegative = Annotated[Real, Field(ge=0)]
Fraction = Annotated[Real, Field(ge=0, le=1)]
Correlation = Annotated[Fraction, Field(lt=1)]
Margin = Annotated[Fraction, Field(le=0.4)]
Auto = Literal["auto"]
AutoRewardUnit = Literal["auto", "auto_return"]
Device = Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")]


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, serialize_by_alias=True
    )


class ScheduleSettings(Settings):
    """A value over time. Users write these inline, so the fields have defaults."""

    name: Literal["linear", "exponential", "constant", "ladder"] = "linear"
    start: NonNegative = 1.0
    end: NonNegative = 0.0
    steps: Count | None = None
    fraction: Annotated[Fraction, Field(gt=0)] = 1.0
    delay: Count = 0
    decay: Fraction | None = None
    spread: NonNegative = 7.0

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.name == "exponential" and self.decay is None and not (self.start and self.end):
            raise ValueError("an exponential schedule needs start and end above 0, or a decay")
        return self


class ExplorationSettings(ScheduleSettings):
    start: Fraction = 1.0
    end: Fraction = 0.0
    persistence: Correlation = 0.0


class BudgetPeriod(Settings):
    """A budget that applied until `until_step`, where a resume replaced it."""

    steps: Size | None
    episodes: Size | None
    until_step: Size


class TrainSettings(Settings):
    steps: Size | None
    episodes: Size | None
    stop_score: Real | None
    budget_history: list[BudgetPeriod]
    init_from: str | None
    checkpoint_every: Count
    snapshot_episodes: Count
    log_every: Size
    video_every: Count
    watch: bool

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.steps is None and self.episodes is None:
            raise ValueError("set train.steps or train.episodes")
        return self


class EvalSettings(Settings):
    every: Count
    episodes: Size
    max_steps: Size | Auto
    epsilon: Fraction
    sample: bool


class EnvSettings(Settings):
    name: str
    id: str | None
    game: str | None
    num_envs: Annotated[Size, Field(le=65_536)]
    backend: Literal["auto", "sync", "subprocess", "native"]
    num_workers: Annotated[Size, Field(le=1024)] | Auto
    timeout: Positive | None
    kwargs: dict[str, Any]
    wrappers: list[str | dict[str, Any]]
    action_mask: bool
    exclude_observations: list[str]
    info_keys: list[str]
    max_steps: Size | None
    clip_reward: bool
    life_loss: bool
    stack: Annotated[Size, Field(le=64)]
    padding: Literal["zeros", "repeat"]
    frame_size: Annotated[Size, Field(le=1024)] | None
    crop_top: Annotated[Count, Field(lt=210)]
    resize: Literal["area", "bilinear", "bicubic"]
    sticky: Fraction
    frame_skip: Size | tuple[Size, Size]
    max_pool: bool
    noops: Count
    fire_reset: bool
    legacy_observations: bool

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if (self.id is None) == (self.game is None):
            raise ValueError("give one of `env=gym env.id=ID` and `env=atari env.game=NAME`")
        if self.game is None and (self.sticky or self.crop_top or self.noops):
            raise ValueError("env.sticky, env.crop_top and env.noops need an Atari env")
        if isinstance(self.frame_skip, tuple) and self.frame_skip[0] > self.frame_skip[1]:
            raise ValueError("a range in env.frame_skip is [minimum, maximum]")
        return self


class NetworkSettings(Settings):
    name: str
    target: str | None = Field(alias="_target_")
    kwargs: dict[str, Any]
    conv: list[tuple[Size, Size, Size]] | Auto
    padding: Literal["valid", "same"]
    residual: list[Size]
    spectral_norm: bool
    final_pool: bool
    hidden: list[Size]
    recurrent: Literal["none", "gru", "lstm"]
    recurrent_size: Size
    activation: Literal["relu", "tanh", "elu"]
    layer_norm: Literal["none", "dense", "all"]
    layer_norm_affine: bool
    init: Literal["default", "orthogonal", "he", "xavier", "fan_in", "unit_norm", "small_normal"]
    normalize: bool
    normalize_floor: Positive
    normalize_clip: Positive
    crop: tuple[Margin, Margin]


class BufferSettings(Settings):
    name: Literal["uniform", "prioritized", "her", "rollout"]
    capacity: Size
    alpha: NonNegative
    beta: Fraction | ScheduleSettings
    uniform_mix: Fraction
    relabel_fraction: Fraction
    goal_strategy: Literal["future", "final", "episode"]
    sequence_length: Size
    burn_in: Count
    storage: Literal["auto", "device", "host"]


class OptimizerSettings(Settings):
    name: Literal["adam", "radam", "rmsprop"]
    eps: Positive
    beta1: Annotated[Positive, Field(lt=1)]
    alpha: Annotated[Fraction, Field(lt=1)]
    centered: bool
    eps_inside_root: bool


class AlgoSettings(Settings):
    """The keys of every algorithm. Each one adds its own in a subclass."""

    name: str
    target: str = Field(alias="_target_")
    gamma: Fraction
    lr: Positive
    lr_schedule: ScheduleSettings
    batch_size: Size
    optimizer: OptimizerSettings
    clip_norm: Positive | None
    clip_element: Positive | None

    @property
    def actor_count(self) -> int:
        """The number of processes that collect experience; 0 if the learner's process does."""
        return 0

    def get_reward_unit(self) -> float | AutoRewardUnit:
        """The reward that the model's value outputs count as 1."""
        return 1.0

    def estimate_update_count(self, steps: int) -> float:
        """The approximate number of updates in `steps` steps; 0 if unknown."""
        return 0

    def compute_min_batch_size(self, num_envs: int) -> int:
        return self.batch_size

    def compute_first_update_step(self, num_envs: int) -> int:
        """The step count that the first update needs; 0 if unknown."""
        return 0


class _OpenAlgoSettings(AlgoSettings):
    """Checks the common keys without importing the algorithm, and so torch."""

    model_config = ConfigDict(extra="allow")


class ClusterSettings(Settings):
    address: str | None


class Config(Settings):
    format_version: int
    preset_name: str | None
    seed: Count
    device: Device
    threads: Annotated[Size, Field(le=1024)] | Auto
    compile: bool | Literal["auto", "capture"]
    precision: Literal["auto", "float32", "tf32", "bfloat16"]
    callbacks: list[dict[str, Any]]
    logger: dict[str, dict[str, Any]]
    train: TrainSettings
    eval: EvalSettings
    env: EnvSettings
    algo: _OpenAlgoSettings
    network: NetworkSettings
    buffer: BufferSettings
    schedule: ExplorationSettings
    cluster: ClusterSettings
    # By dotted key, the values for a tabular env. A run applies or drops them when it starts.
    tabular_defaults: dict[str, Any] = Field(default={}, exclude_if=lambda values: not values)

    # The interpolation that each resolved credential came from.
    _secret_references: dict[KeyPath, str] = PrivateAttr(default={})
    _overridden_keys: tuple[str, ...] = PrivateAttr(default=())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Config) and are_trees_equal(
            self.to_stored_dict(), other.to_stored_dict()
        )

    @property
    def secret_references(self) -> dict[KeyPath, str]:
        return self._secret_references

    @property
    def overridden_keys(self) -> tuple[str, ...]:
        """The dotted keys that this command's overrides set. They are not stored."""
        return self._overridden_keys

    def with_secret_references(self, references: dict[KeyPath, str]) -> Self:
        config = self.model_copy()
        config._secret_references = references
        return config

    def with_overridden_keys(self, keys: Iterable[str]) -> Self:
        config = self.model_copy()
        config._overridden_keys = tuple(keys)
        return config

    def to_dict(self) -> dict[str, Any]:
        """Return the values for models, checkpoints, logs and reports, without credentials."""
        values = self.to_stored_dict()
        secrets = find_literal_secrets(values)
        return map_leaves(values, lambda path, value: REDACTED if path in secrets else value)

    def to_stored_dict(self) -> dict[str, Any]:
        """Return the values for config.yaml: each credential as the user gave it."""
        return map_leaves(self.model_dump(), self._secret_references.get)

    def to_resolved_dict(self) -> dict[str, Any]:
        """Return the values with every credential, to build objects or send to an actor."""
        return copy_tree(self.model_dump())


def flatten_dict(values: dict[str, Any]) -> dict[str, Any]:
    """Map each dotted key of `values` to its value."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{key}": item for key, item in flatten_dict(value).items()}
        else:
            flat[name] = value
    return flat
