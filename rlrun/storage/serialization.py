"""Models, checkpoints and messages between processes: they hold data, never code."""

import io
import pickle
import zipfile
from collections.abc import Callable
from compression import zstd
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rlrun.core.errors import InputError
from rlrun.storage.atomic import write_atomically
from rlrun.storage.migrations import FORMAT_VERSION, Content, check_format, upgrade_content

ARRAY_KEY = "zstd_array"
# What `torch.load(weights_only=True)` reads, besides tensors, dicts, lists and tuples.
PLAIN_TYPES = (type(None), bool, int, float, complex, str, bytes, torch.dtype, torch.device)


class DamagedFileError(InputError):
    pass


def encode_message(content: dict[str, Any]) -> memoryview:
    """Tensors, NumPy arrays and plain values, for `torch.load(weights_only=True)`."""
    buffer = io.BytesIO()
    torch.save({"format_version": FORMAT_VERSION, **_map_leaves(content, _pack_leaf)}, buffer)
    return buffer.getbuffer()


def decode_message(message: bytes) -> dict[str, Any]:
    return _map_leaves(torch.load(io.BytesIO(message), weights_only=True), _unpack_leaf)


def save_file(path: Path, content: dict[str, Any]) -> None:
    write_atomically(path, encode_message(content))


def load_file(path: Path, migrate: Callable[[Content], Content]) -> Content:
    """`migrate` converts this kind of file from format 1."""
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.testzip():  # torch itself does not verify the checksums
                raise zipfile.BadZipFile("wrong checksum")
        content = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise InputError(f"{path} holds more than data, so rlrun does not open it.") from error
    except (PermissionError, MemoryError) as error:  # the file may be intact
        raise InputError(f"Cannot read {path}: {error!r}.") from error
    except Exception as error:
        raise DamagedFileError(f"{path} is damaged or is not an rlrun file ({error}).") from error
    check_format(content, path)
    return upgrade_content(_map_leaves(content, _unpack_leaf), path, migrate)


def find_unstorable_value(value: Any, path: str) -> str | None:
    """Describe the first part of `value` that `load_file` would refuse, if there is one."""
    if isinstance(value, dict):
        children = [(x, f"{path}.{pair[0]}") for pair in value.items() for x in pair]
    elif type(value) in (list, tuple, set, torch.Size):
        children = [(item, path) for item in value]
    elif type(value) in PLAIN_TYPES or _is_numeric_array(value):
        return None
    else:
        return f"{path} holds a {type(value).__name__}"
    return next(filter(None, (find_unstorable_value(*child) for child in children)), None)


def _is_numeric_array(value: Any) -> bool:
    is_numpy = isinstance(value, np.ndarray | np.generic)
    return isinstance(value, torch.Tensor) or (is_numpy and not value.dtype.hasobject)


def _map_leaves(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict) and ARRAY_KEY not in value:
        return {convert(key): _map_leaves(item, convert) for key, item in value.items()}
    if type(value) in (list, tuple, set, torch.Size):
        return type(value)(_map_leaves(item, convert) for item in value)
    return convert(value)


def _pack_leaf(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value.detach().to("cpu", copy=True)  # a view would be saved with its whole storage
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        return value
    packed = zstd.compress(np.ascontiguousarray(value).reshape(-1).data, level=1)
    data = torch.frombuffer(bytearray(packed), dtype=torch.uint8)
    return {ARRAY_KEY: data, "dtype": str(value.dtype), "shape": value.shape}


def _unpack_leaf(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    data = bytearray(zstd.decompress(value[ARRAY_KEY].numpy()))
    return np.frombuffer(data, value["dtype"]).reshape(value["shape"])
