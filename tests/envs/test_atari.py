import numpy as np
import pytest

from rlrun.config.compose import Composer
from rlrun.core.errors import RunError
from rlrun.envs.atari import AtariBackend, make_game
from rlrun.envs.construction import apply_wrappers
from rlrun.envs.factory import make_backend
from rlrun.envs.frame_stack import FrameStack
from rlrun.envs.single_env import make_single_env
from rlrun.envs.vector import VectorEnv
from rlrun.utils.devices import Device

pytestmark = pytest.mark.unit


def compose_env_settings(*overrides):
    return Composer().compose_job(overrides).config.env


def create_vector_env(*overrides):
    settings = compose_env_settings(*overrides)
    envs = VectorEnv(make_backend(settings, 1, 1), settings, seed=0)
    envs.reset()
    return envs


def get_first_stack(envs):
    stack = FrameStack(envs.spaces, 1, envs.settings.padding, Device())
    stack.reset(envs.frames)
    return stack.obs[0][0]


def step_envs(envs, action=0):
    envs.send(np.array([action]))
    return envs.recv()


def test_the_last_observation_at_a_time_limit_is_the_true_one():
    limited, unlimited = (
        create_vector_env("env=pong", "env.max_steps=30"),
        create_vector_env("env=pong"),
    )
    assert isinstance(limited.backend, AtariBackend)
    for _ in range(30):
        (last, episodes), (same, _) = step_envs(limited), step_envs(unlimited)
    assert (last.done[0], last.terminal[0], episodes[0].capped) == (True, False, True)
    assert np.array_equal(last.frames[0], same.frames[0])
    assert not np.array_equal(limited.frames[0], last.frames[0])
    assert not get_first_stack(limited)[:3].any()


def test_a_game_goes_on_after_a_lost_life():
    envs, terminals, episodes = create_vector_env("env=breakout", "env.life_loss=true"), 0, []
    while not episodes:
        result, episodes = step_envs(envs, action=1)
        terminals += result.terminal[0]
    assert terminals == 5


def test_an_illegal_action_raises_rather_than_hangs():
    with pytest.raises(RunError, match="Illegal"):
        step_envs(create_vector_env("env=pong"), action=6)


def test_both_backends_run_the_same_game():
    keys = ["env=breakout", "env.noops=0"]
    native, wrapped = create_vector_env(*keys), create_vector_env(*keys, "env.kwargs.mode=0")
    assert native.spaces == wrapped.spaces
    assert not isinstance(wrapped.backend, AtariBackend)
    for action in np.random.default_rng(0).integers(4, size=120):
        (a, _), (b, _) = step_envs(native, action), step_envs(wrapped, action)
        assert (a.raw_reward, a.life_lost) == (b.raw_reward, b.life_lost)
        assert np.abs(a.frames[0].astype(int) - b.frames[0]).mean() < 3


def test_the_v0_protocol():
    settings = compose_env_settings("preset=dqn_cropped")
    game = apply_wrappers(make_game(settings), settings).env
    frames = [game.reset(seed=0)[1]["episode_frame_number"]]
    frames += [game.step(0)[4]["episode_frame_number"] for _ in range(50)]
    assert (frames[0], set(np.diff(frames))) == (0, {2, 3, 4})
    assert game.unwrapped.ale.getFloat("repeat_action_probability") == 0.25
    frame = np.zeros((210, 160, 3), np.uint8)
    frame[:50] = 255
    assert not game.observation(frame).any()

    stack = get_first_stack(create_vector_env("preset=dqn_cropped"))
    assert stack.shape == (4, 84, 84)
    assert stack.any() and (stack == stack[0]).all()


def test_a_single_env_has_the_frames_of_training():
    envs = create_vector_env("env=breakout")
    env = make_single_env(envs.settings, "rgb_array")
    assert np.array_equal(env.reset(seed=int(envs.seeds[0]))[0], get_first_stack(envs))
    for action in np.random.default_rng(0).integers(4, size=30):
        assert np.array_equal(env.step(action)[0][-1], step_envs(envs, action)[0].frames[0][0])
    assert env.render().shape == (210, 160, 3)
