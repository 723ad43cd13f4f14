"""Model files. Each stands alone: weights, normalizer, spaces and config."""

from pathlib import Path
from typing import Any, NamedTuple

import torch

from rlrun.core.errors import InputError, RunError
from rlrun.core.specs import Spaces
from rlrun.storage.migrations import migrate_model
from rlrun.storage.serialization import load_file, save_file


class SavedModel(NamedTuple):
    config: dict[str, Any]
    spaces: Spaces
    weights: dict[str, torch.Tensor]
    step: int


def check_finite(weights: dict[str, Any]) -> None:
    for name, tensor in weights.items():
        if isinstance(tensor, torch.Tensor) and not (finite := tensor.isfinite()).all():
            value = tensor[~finite][0].item()
            raise RunError(f"A weight in {name} is {value}. Try a lower algo.lr.")


def save_model(path: Path, model: SavedModel) -> None:
    check_finite(model.weights)
    save_file(path, model._asdict() | {"spaces": model.spaces.to_dict()})


def load_model(path: Path) -> SavedModel:
    content = load_file(path, migrate_model)
    try:
        spaces = Spaces.from_dict(content["spaces"])
        return SavedModel(content["config"], spaces, content["weights"], content["step"])
    except (KeyError, TypeError) as error:
        raise InputError(
            f"{path} is not a model. Those are in a run's models directory."
        ) from error
