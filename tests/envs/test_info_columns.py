import numpy as np
import pytest

import rlrun
from rlrun.envs.info_columns import InfoColumns
from tests.envs.envs import get_env_overrides
from tests.helpers import assert_refused, get_small_overrides


@pytest.mark.unit
def test_numbers_flags_and_nested_values_become_floats(caplog):
    columns = InfoColumns(["cost", "episode.r", "a.b", "absent"])
    info = {"is_success": np.True_, "cost": np.array([2]), "episode": {"r": 0.5}, "a.b": 3, "x": 1}
    expected = {"is_success": 1.0, "cost": 2.0, "episode.r": 0.5, "a.b": 3.0}
    assert columns.extract_values(info) == columns.extract_values(info) == expected
    assert caplog.text.count("has no absent") == 1


@pytest.mark.unit
@pytest.mark.parametrize("value", ["12", [1, 2], {"a": 1}, [[1], []]])
def test_a_value_that_is_not_one_number_is_an_error_only_if_listed(value):
    assert InfoColumns([]).extract_values({"is_success": value}) == {}
    with pytest.raises(rlrun.RunError, match=r"info\['cost'\] is .* one number"):
        InfoColumns(["cost"]).extract_values({"cost": value})


def test_a_builtin_column_is_refused(cli):
    result = cli(*get_small_overrides("dqn"), *get_env_overrides("Cue"), "env.info_keys=[length]")
    assert_refused(result, "env.info_keys length built-in")
