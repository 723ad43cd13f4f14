"""What `auto` means for device, threads, compile, precision and buffer.storage.

No choice here depends on a timing.
"""

import math

import numpy as np
import torch

from rlrun.compilation.cpp_compiler import has_cpp_compiler
from rlrun.compilation.executor import Executor
from rlrun.config.trust import find_model_code
from rlrun.core.errors import InputError
from rlrun.core.settings import AlgoSettings, Config
from rlrun.core.specs import Spaces
from rlrun.core.timer import Timer
from rlrun.nets.model import Model
from rlrun.utils.devices import Device, TensorDevice
from rlrun.utils.resources import get_core_count

# The work of an update is its parameter count times its batch size.
EAGER_WORK_PER_THREAD, COMPILED_WORK_PER_THREAD = 2 * 10**7, 4 * 10**6
MIN_GPU_WORK = 6 * 10**6  # on vectors; images always repay a GPU
# Below this many parameters, one core keeps up with the emulator, which needs the other.
SMALL_IMAGE_MODEL_PARAMETERS = 10**6
# Compiling saves an overhead on each update. On a CPU, where kernels are cached, this many updates
# save a few seconds. Unrolled sequences take longer to compile. On CUDA, compiling takes about 25 s
# and saves at least 0.3 ms of each update.
MIN_COMPILED_UPDATES = {"vectors": 3_000, "images": 500, "sequences": 20_000, "cuda": 80_000}
VECTOR_STEPS_PER_UPDATE = 8  # compiled acting saves as much on these as on one update
MAX_BUFFER_FRACTION = 0.6  # of a GPU's free memory


def check_device(name: str, key: str = "device") -> None:
    if name in ("auto", "cpu"):
        return
    device = torch.device(name)
    if (device.index or 0) >= (count := getattr(torch, device.type).device_count()):
        raise InputError(
            f"{key}={name}: torch finds {count} {device.type} devices here. "
            f"Use {key}=auto or {key}=cpu."
        )


def resolve_hardware(config: Config, settings: AlgoSettings, model: Model) -> Config:
    """The config with each `auto` of this module replaced."""
    device = select_device(config, settings, model)
    device_type = torch.device(device).type
    compile_mode = _select_compile_mode(config, settings, model, device_type)
    storage = _select_storage(config, settings, model.spaces, device)
    return config.model_copy(
        update={
            "device": device,
            "compile": compile_mode,
            "threads": _select_thread_count(config, settings, model, device, compile_mode is True),
            "precision": _select_precision(config, device_type),
            "buffer": config.buffer.model_copy(update={"storage": storage}),
        }
    )


def create_executor(config: Config, timer: Timer) -> Executor:
    """For a config from `resolve_hardware`."""
    is_cuda = config.device.startswith("cuda")
    device_class = TensorDevice if is_cuda and config.buffer.storage == "device" else Device
    capture_graphs = is_cuda and config.compile is not False
    return Executor(device_class(config.device), config.compile is True, capture_graphs, timer)


def select_device(config: Config, settings: AlgoSettings, model: Model) -> str:
    check_device(config.device)
    if config.device != "auto":
        return config.device
    return "cuda" if prefers_gpu(config, settings, model) and torch.cuda.device_count() else "cpu"


def prefers_gpu(config: Config, settings: AlgoSettings, model: Model) -> bool:
    """Whether the run takes a CUDA device if there is one."""
    if config.device != "auto":
        return config.device.startswith("cuda")
    work = _count_parameters(model) * settings.batch_size
    return model.spaces.has_images or work >= MIN_GPU_WORK or config.precision == "tf32"


def count_emulator_threads(config: Config) -> int:
    on_cpu = config.device == "cpu" or (config.device == "auto" and not torch.cuda.device_count())
    shares_cores = on_cpu and _updates_while_emulating(config)
    return math.ceil(get_core_count() / 2) if shares_cores else get_core_count()


def _select_thread_count(
    config: Config, settings: AlgoSettings, model: Model, device: str, is_compiled: bool
) -> int:
    if config.threads != "auto":
        return config.threads
    if device != "cpu":
        return 1  # the cores go to the envs
    parameter_count, free_cores = _count_parameters(model), get_core_count()
    if config.cluster.address is None:
        free_cores = max(free_cores - settings.actor_count, 1)
    if not model.spaces.has_images:
        work_per_thread = COMPILED_WORK_PER_THREAD if is_compiled else EAGER_WORK_PER_THREAD
        return min(free_cores, 1 + parameter_count * settings.batch_size // work_per_thread)
    is_small = parameter_count < SMALL_IMAGE_MODEL_PARAMETERS
    return max(free_cores // 2, 1) if is_small and _updates_while_emulating(config) else free_cores


def _select_compile_mode(
    config: Config, settings: AlgoSettings, model: Model, device_type: str
) -> bool | str:
    if config.compile == "capture":
        return "capture" if device_type == "cuda" else False
    if config.compile is True and device_type == "mps":
        raise InputError("compile=true works on a CPU or a CUDA device. Use compile=false.")
    if config.compile is True and device_type == "cpu" and not has_cpp_compiler():
        raise InputError(
            "compile=true needs a C++ compiler (g++ 11 or later) and Python's headers. "
            "Install them, or use compile=false."
        )
    if config.compile != "auto":
        return config.compile
    if device_type == "mps" or find_model_code(config):  # a user's code may not be traceable
        return False
    # A learner with actors mostly waits for them.
    steps = 0 if settings.actor_count else config.train.steps or 0
    kind = "sequences" if model.state_size else "images" if model.spaces.has_images else "vectors"
    kind = "cuda" if device_type == "cuda" else kind
    update_count = settings.estimate_update_count(steps)
    if kind == "vectors":
        update_count += steps / config.env.num_envs / VECTOR_STEPS_PER_UPDATE
    if update_count >= MIN_COMPILED_UPDATES[kind] and has_cpp_compiler():
        return True
    return "capture" if device_type == "cuda" else False


def _select_precision(config: Config, device_type: str) -> str:
    if config.precision == "auto":
        return "tf32" if device_type == "cuda" else "float32"
    if config.precision == "tf32" and device_type != "cuda":
        raise InputError("precision=tf32 needs a CUDA device. Use precision=float32.")
    return config.precision


def _select_storage(config: Config, settings: AlgoSettings, spaces: Spaces, device: str) -> str:
    if not device.startswith("cuda"):
        return config.buffer.storage  # unused, so that `auto` still applies on a GPU later
    # torch cannot index unsigned integers of more than 8 bits.
    dtypes = [np.dtype(leaf.dtype) for leaf in spaces.leaves]
    has_wide_unsigned = any(x.kind == "u" and x.itemsize > 1 for x in dtypes)
    if has_wide_unsigned or config.buffer.name == "her":  # the env relabels on the host
        return "host"
    if config.buffer.storage != "auto":
        return config.buffer.storage
    frame_count = config.buffer.capacity
    if rollout := getattr(settings, "rollout", 0):  # stacks, in three copies while learning
        frame_count = 3 * rollout * config.env.num_envs * config.env.stack
    byte_count = frame_count * sum(leaf.frame_bytes for leaf in spaces.leaves)
    free_bytes, _ = torch.cuda.mem_get_info(device)
    return "device" if byte_count < MAX_BUFFER_FRACTION * free_bytes else "host"


def _updates_while_emulating(config: Config) -> bool:
    return config.env.game is not None and config.buffer.name != "rollout"


def _count_parameters(model: Model) -> int:
    return sum(parameter.numel() for parameter in model.parameters())
