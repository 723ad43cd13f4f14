"""A policy as a file that runs without rlrun, from raw observations to the env's actions."""

import io
import logging
import warnings
from pathlib import Path

import numpy as np
import torch

from rlrun.core.errors import InputError
from rlrun.experiment.trained_models import load_policy
from rlrun.nets.model import Model
from rlrun.storage.atomic import write_atomically
from rlrun.utils.imports import require_extra


def export_policy(path: Path, model: str, trust: bool, output_path: Path) -> None:
    suffix = output_path.suffix.lower()
    if suffix not in (".onnx", ".pt2") or output_path.is_dir():
        raise InputError(f"--out takes a file that ends in .onnx or .pt2, not {output_path}.")
    if suffix == ".onnx":
        require_extra("onnxscript", "onnx", "Exporting to ONNX")
    network = load_policy(path, model, trust)[0].model.requires_grad_(False)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists torchvision's absent ops
    with warnings.catch_warnings(action="ignore"):
        write_atomically(
            output_path, _serialize_onnx(network) if suffix == ".onnx" else _serialize_pt2(network)
        )


def _create_examples(network: Model) -> dict[str, np.ndarray]:
    """A batch for each input, by name. An action mask is never stacked."""
    examples = {
        x.name: np.zeros((2, *(x.frame_shape if x.kind == "mask" else x.shape)), x.dtype)
        for x in network.spaces.leaves
    }
    if network.state_size:
        examples["state"] = np.zeros((2, network.state_size), np.float32)
    return examples


def _export_program(network: Model) -> torch.export.ExportedProgram:
    examples = tuple(map(torch.from_numpy, _create_examples(network).values()))
    batch = {0: torch.export.Dim("batch")}
    program = torch.export.export(
        network, examples, dynamic_shapes={"obs": (batch,) * len(examples)}
    )
    for node in program.graph.nodes:
        node.meta.pop("stack_trace", None)  # paths on this machine
    return program


def _serialize_pt2(network: Model) -> bytes:
    file = io.BytesIO()
    torch.export.save(_export_program(network), file)
    return file.getvalue()


def _serialize_onnx(network: Model) -> bytes:
    result = torch.onnx.export(
        _export_program(network),
        input_names=list(_create_examples(network)),
        output_names=network.spaces.actions.names + ["next_state"] * bool(network.state_size),
        verbose=False,
    )
    assert result is not None
    return result.model_proto.SerializeToString()
