"""Building one Gymnasium env from the config."""

import contextlib
import copy
import importlib
import logging
import sys
import traceback
from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from rlrun.core.errors import InputError, suggest_name
from rlrun.core.settings import EnvSettings
from rlrun.core.specs import Normalization
from rlrun.envs.generator_streams import GeneratorStreams
from rlrun.envs.legacy_api import check_gymnasium_api
from rlrun.envs.native_env import SingleNativeEnv, is_vector_only
from rlrun.envs.observation_wrappers import bypass_normalization
from rlrun.envs.pixels import GrayscaleFrames, SkipFrames
from rlrun.envs.python_factory import call_factory, find_factory, is_factory_id
from rlrun.envs.reward_wrappers import RewardRecorder, insert_reward_recorder, preserves_rewards
from rlrun.envs.space_adapters import adapt_spaces
from rlrun.envs.wrapper_chain import Env
from rlrun.rendering.frame_sink import FrameBroadcaster
from rlrun.rendering.wrappers import RenderWrapper
from rlrun.utils.imports import create_missing_extra_error, import_object

LIBRARY_PACKAGES = ("rlrun", "gymnasium", "contextlib")
LIBRARY_PREFIXES = ("gymnasium.", "ale_py.", "rlrun.")

log = logging.getLogger(__name__)

gym.register("rlrun/Hazard-v0", "rlrun.envs.hazard:Hazard", max_episode_steps=50)


class WrappedEnv(NamedTuple):
    env: Env
    reward_recorder: RewardRecorder | None  # None if no wrapper changes the rewards
    normalization: Normalization | None


def import_env_code(settings: EnvSettings) -> set[str]:
    """Import the modules of a user's env and wrappers, and return their names.

    What they draw from the global generators at import is the same in every process.
    """
    if is_library_env(settings):
        return set()
    with GeneratorStreams(0).activate_streams():
        creators = [import_object(name, "env.wrappers") for name in list_wrapper_names(settings)]
        spec = gym.registry.get(import_env_module(settings.id)) if settings.id else None
        if spec is not None:
            entry_point = spec.entry_point or spec.vector_entry_point
            with translate_construction_errors(spec.id, settings.kwargs):
                is_name = isinstance(entry_point, str)
                creators.append(load_env_creator(entry_point) if is_name else entry_point)
    return {getattr(creator, "__module__", "") for creator in creators}


def is_library_env(settings: EnvSettings) -> bool:
    """Whether only code of Gymnasium, ALE and rlrun runs, which uses no global generator."""
    entry_point = getattr(gym.registry.get(settings.id or ""), "entry_point", None)
    names = [*list_wrapper_names(settings), *([] if settings.game else [entry_point])]
    return all(isinstance(x, str) and x.startswith(LIBRARY_PREFIXES) for x in names)


def list_wrapper_names(settings: EnvSettings) -> list[str]:
    names = (x if isinstance(x, str) else x.get("_target_") for x in settings.wrappers)
    return [name for name in names if name is not None]


def make_unwrapped_env(settings: EnvSettings, broadcaster: FrameBroadcaster | None = None) -> Env:
    """Build the env that `env.id` or `env.game` names, without `env.wrappers`."""
    if settings.game is None:
        return _make_registered_env(settings, broadcaster)
    from rlrun.envs import atari

    atari.check_game(settings.game)
    return atari.make_game(settings, broadcaster)


def _make_registered_env(settings: EnvSettings, broadcaster: FrameBroadcaster | None) -> Env:
    assert settings.id is not None
    env = _make_base_env(settings.id, settings.kwargs, renders=broadcaster is not None)
    if not settings.wrappers:
        try:
            check_gymnasium_api(env)
        except InputError:
            env.close()
            raise
    if broadcaster:
        env = RenderWrapper(env, broadcaster)
    if settings.frame_skip != 1:
        env = SkipFrames(env, settings.frame_skip, settings.max_pool)
    return env


def apply_wrappers(env: Env, settings: EnvSettings) -> WrappedEnv:
    """Apply `env.wrappers`, and then `env.frame_size`."""
    recorder = insert_reward_recorder(env)
    if recorder is None and settings.wrappers:
        env = recorder = RewardRecorder(env)
    for entry in settings.wrappers:
        kwargs = {"_target_": entry} if isinstance(entry, str) else copy.deepcopy(entry)
        name = kwargs.pop("_target_", None)
        if name is None:
            raise InputError(f"env.wrappers: {entry} needs a _target_ that names the wrapper.")
        wrapper = import_object(name, "env.wrappers")
        try:
            env = wrapper(env, **kwargs)
        except Exception as error:
            raise InputError(f"env.wrappers: {name}: {_format_user_error(error)}") from error
        if not hasattr(env, "observation_space"):
            raise InputError(f"env.wrappers: {name} returned {type(env).__name__}, not an env.")
    if recorder is not None and preserves_rewards(env, recorder):
        recorder = None
    normalization = None if settings.legacy_observations else bypass_normalization(env)
    if settings.frame_size is not None:
        env = GrayscaleFrames(env, settings.frame_size, settings.crop_top, settings.resize)
    env = adapt_spaces(env, settings)
    return WrappedEnv(env, recorder, normalization)


def _make_base_env(env_id: str, kwargs: dict[str, Any], renders: bool) -> Env:
    name = import_env_module(env_id)
    kwargs = copy.deepcopy(kwargs)  # an env may change its arguments, which belong to the config
    with translate_construction_errors(name, kwargs):
        if is_factory_id(name):
            return call_factory(find_factory(name), kwargs, renders)
        if renders:
            kwargs["render_mode"] = "rgb_array"
        if is_vector_only(name):
            return SingleNativeEnv(name, kwargs)
        return gym.make(name, **{"disable_env_checker": True, **kwargs})


def import_env_module(env_id: str) -> str:
    """Import what registers `env_id`, and return its name in Gymnasium's registry."""
    module, _, name = env_id.rpartition(":")
    if module:
        import_object(module, "env.id")
    elif name not in gym.registry:
        import_object("ale_py", "env.id")  # registers the Atari ids
    return name


@contextlib.contextmanager
def translate_construction_errors(name: str, kwargs: dict[str, Any]) -> Iterator[None]:
    try:
        _redirect_mujoco_warnings(name)
        yield
    except InputError:
        raise
    except gym.error.DependencyNotInstalled as error:
        for extra in ("box2d", "mujoco"):
            if extra in str(error).lower():
                raise create_missing_extra_error(extra, f"env.id={name}") from error
        raise InputError(f"env.id={name}: {error}") from error
    except gym.error.UnregisteredEnv as error:
        raise InputError(
            f"env.id: no env is registered as {name}. Name your own as module:ID. "
            + suggest_name(name, gym.registry)
        ) from error
    except Exception as error:
        raise InputError(
            f"env.id={name} with env.kwargs={kwargs} cannot be made: {_format_user_error(error)}"
        ) from error


def _format_user_error(error: BaseException) -> str:
    """Return the error's message, after the frames of its traceback that are in user code."""
    # `gym.make` raises a constructor's TypeError again, without the constructor's frames.
    for candidate in filter(None, (error, error.__context__)):
        frames = [
            (frame, line_number)
            for frame, line_number in traceback.walk_tb(candidate.__traceback__)
            if frame.f_globals.get("__name__", "").partition(".")[0] not in LIBRARY_PACKAGES
        ]
        if frames:
            stack = "".join(traceback.StackSummary.extract(frames).format())
            message = f"{type(candidate).__name__}: {candidate}"
            return f"\nTraceback (most recent call last):\n{stack}{message}"
    return f"{type(error).__name__}: {error}"


def _redirect_mujoco_warnings(env_id: str) -> None:
    """MuJoCo would append its warnings to MUJOCO_LOG.TXT in the working directory."""
    if "mujoco" in str(getattr(gym.registry.get(env_id), "entry_point", "")):
        with contextlib.suppress(ImportError):  # `gym.make` reports the missing package
            importlib.import_module("mujoco")
    if (mujoco := sys.modules.get("mujoco")) and mujoco.get_mju_user_warning() is None:
        mujoco.set_mju_user_warning(_log_mujoco_warning)


def _log_mujoco_warning(message: str) -> None:
    if "is deprecated" not in message:  # these concern Gymnasium's model files
        log.warning("MuJoCo: %s", message)
