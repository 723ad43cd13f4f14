import yaml

import rlrun
from tests.helpers import assert_same_run, get_classic_env, get_small_overrides

PERIODS = ["train.checkpoint_every=70", "eval.every=110", "train.log_every=50", "eval.max_steps=30"]
RUN_DIRECTORY = "hydra.run.dir=run"


def get_resume_overrides(algo, env=None, steps=400):
    return [*get_small_overrides(algo, steps), env or get_classic_env(algo), *PERIODS]


def edit_config(run, key, value):
    values = section = yaml.safe_load(run.config_file.read_text())
    *parents, name = key.split(".")
    for parent in parents:
        section = section[parent]
    section[name] = value
    run.config_file.write_text(yaml.safe_dump(values))


def truncate_file(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def flip_bit(file):
    data = bytearray(file.read_bytes())
    data[200] ^= 1
    file.write_bytes(data)


def assert_exact_after_crash_and_stop(run_until_step, overrides):
    expected = rlrun.train(*overrides)
    run_until_step(130, rlrun.train, *overrides, RUN_DIRECTORY, crash=True)
    run_until_step(220, rlrun.resume, "run")
    run = rlrun.resume("run")
    assert (run.summary["resumed_from"], run.summary["inexact_resumes"]) == (220, [])
    assert_same_run(expected.path, run.path)
