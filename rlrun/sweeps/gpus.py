"""Which GPU a job may use. A job is restricted through CUDA_VISIBLE_DEVICES, not its config."""

import os
from typing import Any

from rlrun.core.settings import Config

JOBS_PER_GPU = 4


def list_visible_gpus() -> list[str]:
    """The identifiers of this process's GPUs, as CUDA_VISIBLE_DEVICES takes them."""
    import torch

    gpu_count = torch.cuda.device_count()
    if visible := os.environ.get("CUDA_VISIBLE_DEVICES"):
        return [identifier.strip() for identifier in visible.split(",")][:gpu_count]
    return [str(index) for index in range(gpu_count)]


def get_devices(config: Config) -> dict[str, str]:
    """The values of the keys that name a device."""
    algo: dict[str, Any] = config.algo.model_extra or {}
    devices = {"device": config.device, "algo.actor_device": algo.get("actor_device")}
    return {key: device for key, device in devices.items() if device is not None}


def can_use_gpu(config: Config) -> bool:
    return any(x == "auto" or x.startswith("cuda") for x in get_devices(config).values())


def has_gpu_index(config: Config) -> bool:
    return any(device.startswith("cuda:") for device in get_devices(config).values())
