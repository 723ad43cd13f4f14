"""Tiny envs whose right answers are known. Use one as `env.id=tests.probes:NAME`."""

import os
from pathlib import Path

import gymnasium as gym
import numpy as np
from gymnasium import spaces


def register_env(cls):
    gym.register(cls.__name__, cls)
    return cls


class Probe(gym.Env):
    """One observation and two actions, unless a subclass says otherwise."""

    observation_space = spaces.Box(-np.inf, np.inf, (1,), np.float32)
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.step_count = 0
        self.reset_state()
        return self.get_observation(), self.get_info()

    def step(self, action):
        assert self.action_space.contains(action), f"illegal action {action!r}"
        self.step_count += 1
        reward, terminated, truncated = self.compute_step(action)
        return self.get_observation(), reward, terminated, truncated, self.get_info()

    def reset_state(self):
        pass

    def get_observation(self):
        return np.ones(1, np.float32)

    def get_info(self):
        return {}


class EitherActions(Probe):
    """With `continuous`, a positive action is action 1."""

    def __init__(self, continuous=False):
        if continuous:
            self.action_space = spaces.Box(-1, 1, (1,), np.float32)


@register_env
class StayOrQuit(EitherActions):
    def __init__(self, both_flags=False, **kwargs):
        super().__init__(**kwargs)
        self.both_flags = both_flags

    def compute_step(self, action):
        return (4.0, True, False) if np.all(action > 0) else (1.0, self.both_flags, True)


@register_env
class Doorway(EitherActions):
    """State 0 leads to state 1, which pays 1 forever. Episodes are truncated after one step.

    Three in four start in state 0, whose value is 9 only if its true successor is used.
    """

    def reset_state(self):
        self.state = int(self.np_random.random() < 0.25)

    def get_observation(self):
        return np.array([self.state], np.float32)

    def compute_step(self, action):
        reward, self.state = self.state, 1
        return float(reward), False, True


@register_env
class Steady(EitherActions):
    """Pays `reward` for `length` steps, and is then truncated. Counts all calls of all envs."""

    calls = 0

    def __init__(self, reward=1.0, length=3, **kwargs):
        super().__init__(**kwargs)
        self.reward, self.length = reward, length

    def compute_step(self, action):
        Steady.calls += 1
        return self.reward, False, self.step_count == self.length


@register_env
class Alternating(EitherActions):
    state = 1

    def reset_state(self):
        self.state = 1 - self.state

    def get_observation(self):
        return np.array([self.state], np.float32)

    def compute_step(self, action):
        return float(self.state), False, self.step_count == 2


@register_env
class Lottery(Probe):
    action_space = spaces.Discrete(1)
    episode_count = 0

    def compute_step(self, action):
        self.episode_count += 1
        return float(self.episode_count % 10 == 0), True, False


@register_env
class ThreeLives(EitherActions):
    def get_info(self):
        return {"lives": 3 - self.step_count // 4}

    def compute_step(self, action):
        return 1.0, self.step_count == 12, False


@register_env
class ShortOrLong(Probe):
    started: list[int] = []  # noqa: RUF012

    def reset_state(self):
        self.length = int(self.np_random.choice([1, 100]))
        ShortOrLong.started.append(self.length)

    def compute_step(self, action):
        return 1.0, self.step_count == self.length, False


@register_env
class Noise(EitherActions):
    """Pays random numbers, from its own generator and from NumPy's global one."""

    def __init__(self, shared=1e-3, **kwargs):
        super().__init__(**kwargs)
        self.shared = shared

    def compute_step(self, action):
        return (
            self.np_random.random() + self.shared * np.random.random(),
            self.step_count == 2,
            False,
        )


@register_env
class Unrepeatable(EitherActions):
    def get_observation(self):
        return np.frombuffer(os.urandom(1), np.uint8).astype(np.float32)

    def compute_step(self, action):
        return 1.0, False, self.step_count == 1000


def _create_image(bit, shape):
    return np.full(shape, 255 * bit, np.uint8)


def _create_box_form(dtype, high=1):
    return spaces.Box(0, high, (1,), dtype), lambda bit: np.array([bit * high], dtype)


FORMS = {
    "float64": _create_box_form(np.float64),
    "int64": _create_box_form(np.int64),
    "bool": _create_box_form(np.bool_),
    "uint8": _create_box_form(np.uint8, 255),
    "offset": (spaces.Box(0, 2000, (1,)), lambda bit: np.array([999 + 2 * bit], np.float32)),
    "discrete": (spaces.Discrete(2, start=5), lambda bit: 5 + bit),
    "multi_discrete": (spaces.MultiDiscrete([3, 2]), lambda bit: np.array([2, bit])),
    "tuple": (
        spaces.Tuple([spaces.Discrete(3), spaces.MultiBinary(1)]),
        lambda bit: (1, np.array([bit], np.int8)),
    ),
    "nested": (
        spaces.Dict(
            camera=spaces.Box(0, 255, (6, 6, 3), np.uint8),
            body=spaces.Dict(side=spaces.Discrete(2), speed=spaces.Box(0, 1, (2,))),
        ),
        lambda bit: {
            "camera": _create_image(0, (6, 6, 3)),
            "body": {"side": bit, "speed": np.zeros(2, np.float32)},
        },
    ),
    "channels_first": (
        spaces.Box(0, 255, (3, 6, 6), np.uint8),
        lambda b: _create_image(b, (3, 6, 6)),
    ),
    "channels_last": (
        spaces.Box(0, 255, (6, 6, 3), np.uint8),
        lambda b: _create_image(b, (6, 6, 3)),
    ),
}


@register_env
class Guess(EitherActions):
    """Pays 1 for naming a bit, which it encodes in one of many forms."""

    def __init__(self, form="float64", **kwargs):
        super().__init__(**kwargs)
        self.observation_space, self.encode_bit = FORMS[form]

    def reset_state(self):
        self.bit = int(self.np_random.integers(2))

    def get_observation(self):
        return self.encode_bit(self.bit)

    def compute_step(self, action):
        return float(np.all(action > 0) == self.bit), True, False


TARGETS = {
    "offset": (spaces.Discrete(3, start=1), 3),
    "multi_discrete": (spaces.MultiDiscrete([2, 4], start=[-1, 1]), [0, 3]),
    "multi_binary": (spaces.MultiBinary(3), [1, 0, 1]),
    "infinite": (spaces.Box(-np.inf, np.inf, (1,)), [0.5]),
    "placeholder": (spaces.Box(-3e38, 3e38, (1,)), [0.5]),
    "one_sided": (spaces.Box(0, np.inf, (1,)), [2.0]),
    "far": (
        spaces.Box(np.array([100.1, -3]), np.array([102.1, -1]), dtype=np.float64),
        [101.6, -2.5],
    ),
}


@register_env
class Aim(Probe):
    def __init__(self, form):
        self.action_space, self.target = TARGETS[form]

    def compute_step(self, action):
        return -float(np.abs(action - np.array(self.target)).sum()), True, False


@register_env
class Faulty(EitherActions):
    """Fails at its 300th step."""

    steps = 0

    def __init__(self, fault, **kwargs):
        super().__init__(**kwargs)
        self.fault = fault

    def get_observation(self):
        return np.array(
            [np.nan if self.should_fail("observation") else self.step_count], np.float32
        )

    def compute_step(self, action):
        self.steps += 1
        if self.should_fail("exception"):
            raise KeyError("the env's own error")
        return np.inf if self.should_fail("reward") else 1.0, self.step_count == 7, False

    def should_fail(self, fault):
        return self.fault == fault and self.steps == 300


@register_env
class ReadsFile(Steady):
    def __init__(self):
        super().__init__(reward=float(Path("reward.txt").read_text()))


@register_env
class InPlace(Steady):
    """Observes the step count, always in the same array."""

    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.array = np.zeros(1, np.float32)

    def get_observation(self):
        self.array[0] = self.step_count
        return self.array


@register_env
class Counted(Steady):
    """Counts the steps of all processes, as bytes of a file in the launch directory."""

    def compute_step(self, action):
        with Path("calls").open("ab") as file:
            file.write(b".")
        return super().compute_step(action)


@register_env
class Bandit(Probe):
    def compute_step(self, action):
        return float(action), True, False


@register_env
class Rally(Probe):
    """Pays 1 for a step in play, 100 for each of two in a pause, and 1 for a last one there."""

    def get_observation(self):
        return np.array([self.step_count], np.float32)

    def get_info(self):
        return {"out_of_play": self.step_count > 1}

    def compute_step(self, action):
        return 100.0 if self.step_count in (2, 3) else 1.0, self.step_count == 4, False


@register_env
class Crashes(Steady):
    def __init__(self, crash=True):
        super().__init__()
        self.crash = crash

    def compute_step(self, action):
        return os._exit(3) if self.crash else super().compute_step(action)


@register_env
class Sketchy(Noise):
    """Renders with the generators that its rewards come from."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, render_mode=None):
        super().__init__()
        self.render_mode = render_mode

    def render(self):
        return np.full((9, 11, 3), 100 * (self.np_random.random() + np.random.random()), np.uint8)
