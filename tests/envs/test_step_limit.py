"""By default, an evaluation never ends an episode before the env's own limit."""

import pytest
import yaml

import rlrun
from tests.envs.envs import get_env_overrides
from tests.helpers import get_small_overrides

SHORT_RUN = [*get_small_overrides("dqn", 8), "eval.episodes=1"]


def read_limit(run):
    return yaml.safe_load((run.path / "config.yaml").read_text())["eval"]["max_steps"]


@pytest.mark.thorough
def test_an_episode_longer_than_the_fallback_limit_is_scored_whole():
    run = rlrun.train(*SHORT_RUN, *get_env_overrides("Cue", length=10_050), "env.max_steps=50000")
    assert (read_limit(run), run.summary["final_capped"]) == (50_000, 0)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["env=cartpole"], 500),
        (get_env_overrides("Cue"), 10_000),
        (get_env_overrides("Cue", max_episode_steps=20_000), 20_000),
        (get_env_overrides("TimeLimited", limit=7), 7),
    ],
)
def test_the_saved_config_holds_the_limit_of_the_env(keys, expected):
    assert read_limit(rlrun.train(*SHORT_RUN, *keys)) == expected


def test_the_limit_follows_overrides_of_the_env_unless_the_user_set_it():
    keys = [*SHORT_RUN, *get_env_overrides("TimeLimited", limit=7)]
    automatic, explicit = rlrun.train(*keys), rlrun.train(*keys, "eval.max_steps=5")
    for run, expected in (automatic, 12), (explicit, 5):
        assert rlrun.evaluate(run.path, "env.kwargs.limit=12", trust=True).lengths == [expected]
        assert read_limit(rlrun.repeat(run.path, "env.kwargs.limit=12")) == expected
