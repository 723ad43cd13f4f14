"""An actor on a cluster uses exactly the GPU that it reserved. Ray and CUDA are mocks."""

import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest
import torch

from rlrun.config.compose import Composer
from rlrun.experiment import actor_builder
from rlrun.experiment.trainer_builder import build_dry_run_agent
from rlrun.storage.serialization import decode_message
from rlrun.utils.devices import Device

pytestmark = pytest.mark.unit


@pytest.mark.parametrize(
    ("actor_device", "expected"),
    [("auto", "cpu"), ("cpu", "cpu"), ("cuda", "cuda"), ("cuda:1", "cuda")],
)
def test_actor_uses_gpu_only_if_it_reserved_one(monkeypatch, actor_device, expected):
    overrides = ["algo=apex", "algo.actors=1", f"algo.actor_device={actor_device}", "device=cpu"]
    job = Composer().compose_job([*overrides, "cluster.address=127.0.0.1:6379"])
    config, learner = build_dry_run_agent(job.config)
    ray = MagicMock()
    ray.is_initialized.return_value = True  # so no address is contacted
    monkeypatch.setitem(sys.modules, "ray", ray)
    with actor_builder.open_actor_pool(config, learner, Path(), lambda: None) as pool:
        pool._start_actor(0, is_replacement=False)
    options = ray.remote.return_value.options
    assert (options.call_args.kwargs["num_gpus"] > 0) == (expected == "cuda")

    device_names = []
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)  # as on the actor's node
    monkeypatch.setattr(actor_builder, "Device", lambda x: device_names.append(x) or Device("cpu"))
    with actor_builder.open_actor(decode_message(*options.return_value.remote.call_args.args)):
        assert device_names == [expected]
