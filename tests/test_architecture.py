"""Rules of docs/architecture.md that import-linter does not check."""

import re

import pytest

from rlrun.config.compose import Composer
from rlrun.config.options import BUILTIN_DIRECTORY, list_options
from rlrun.experiment.builders import find_algorithm
from tests.helpers import ROOT

pytestmark = pytest.mark.unit


@pytest.mark.parametrize("algo", list_options([BUILTIN_DIRECTORY], "algo"))
def test_algorithm_is_at_most_four_classes_deep(algo):
    agent_class = find_algorithm(Composer().compose_job([f"algo={algo}"]).config).agent_class
    assert sum(cls.__module__.startswith("rlrun.") for cls in agent_class.__mro__) <= 4


@pytest.mark.parametrize(
    ("pattern", "owner"),
    [(r"torch(\.\w+)*\._", "compilation/"), (r"(hydra|omegaconf)\._", "config/hydra_internals.py")],
)
def test_private_apis_are_used_in_one_place(pattern, owner):
    users = [x for x in ROOT.glob("rlrun/**/*.py") if re.search(pattern, x.read_text())]
    assert users
    assert [x for x in users if not str(x.relative_to(ROOT / "rlrun")).startswith(owner)] == []
