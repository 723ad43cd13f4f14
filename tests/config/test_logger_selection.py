"""Selecting trackers for a saved config, as `resume` and `repeat` do."""

import pytest

from rlrun.config.compose import Composer
from rlrun.config.serialization import apply_overrides
from rlrun.core.errors import InputError

pytestmark = pytest.mark.unit


def test_saved_config_takes_another_selection_of_trackers():
    config = Composer().compose_job(["logger=wandb", "logger.wandb.project=lab"]).config
    for line in ("logger=null", "logger=[]", "~logger", "~logger=wandb"):
        assert apply_overrides(config, [line]).logger == {}
    assert list(apply_overrides(config, ["logger=mlflow"]).logger) == ["mlflow"]
    both = apply_overrides(config, ["logger.mlflow.experiment=new", "logger=[wandb,mlflow]"]).logger
    assert (both["wandb"]["project"], both["mlflow"]["experiment"]) == ("lab", "new")
    with pytest.raises(InputError, match="Did you mean wandb"):
        apply_overrides(config, ["logger=wand"])
