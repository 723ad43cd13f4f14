"""State that an env or a wrapper keeps must not reach other envs, episodes or the config."""

import pytest

import rlrun
from rlrun.config.serialization import read_config
from tests.envs.envs import get_env_overrides
from tests.helpers import get_small_overrides, read_column

SHORT_RUN = get_small_overrides("dqn", 8)


def test_env_that_changes_its_arguments_changes_no_other_env_and_not_the_config():
    run = rlrun.train(*SHORT_RUN, *get_env_overrides("ConsumesArguments", options="{payout:7}"))
    assert set(read_column(run.path, "return")) == {7} == {run.final_score}
    assert read_config(run.path).env.kwargs == {"options": {"payout": 7}}


def test_plain_wrapper_is_refused_only_if_its_statistics_outlast_an_episode():
    overrides = [*SHORT_RUN, *get_env_overrides("Cue")]
    with pytest.raises(rlrun.InputError, match="earlier episodes"):
        rlrun.train(*overrides, "env.wrappers=[tests.envs.envs.SubtractLifetimeMean]")
    run = rlrun.train(*overrides, "env.wrappers=[tests.envs.envs.SubtractEpisodeMean]")
    assert run.status == "finished"
