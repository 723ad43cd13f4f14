import importlib.util
import json
from pathlib import Path
from statistics import fmean

import psutil
import pytest

import rlrun
from rlrun.loggers.tracker_files import TrackingFiles
from rlrun.storage.run_directory import Run
from rlrun.utils.process_tree import kill_process_tree
from tests.helpers import (
    assert_processes_exit,
    assert_refused,
    get_small_overrides,
    have_equal_weights,
    list_descendants,
    read_rows,
    spawn_rlrun,
    wait_until,
)
from tests.loggers.helpers import (
    decode_items,
    query_mlflow,
    read_mlflow_curve,
    read_wandb_curve,
    read_wandb_records,
    select_records,
)

JOB = [*get_small_overrides("dqn", 400), "eval.every=100", "train.log_every=100"]
# The machine that runs the tests may be busy.
WANDB, MLFLOW = "logger.wandb.timeout=300", "logger.mlflow.timeout=300"
BOTH = ["logger=[wandb,mlflow]", WANDB, MLFLOW]
RUN = Run(Path("run"))


def read_evaluation_curve(run):
    return [(row["step"], row["mean"]) for row in read_rows(run.path, "evaluations.csv")]


def format_url(server_socket, credentials=""):
    return f"http://{credentials}127.0.0.1:{server_socket.getsockname()[1]}"


def test_trackers_receive_config_metrics_videos_and_models():
    wrapper = "callbacks=[{_target_:tests.loggers.test_trackers.KeyUser,api_key:correct-horse}]"
    run = rlrun.train(*JOB, *BOTH, "train.video_every=200", wrapper, "hydra.run.dir=run")
    videos = sorted(path.name for path in (run.path / "videos").iterdir())
    returns = [row["return"] for row in read_rows(run.path) if row["step"] <= 100]
    models = {name: run.get_model_path(name).read_bytes() for name in ("best", "final")}

    assert query_mlflow("SELECT name, status FROM runs") == [("run", "FINISHED")]
    assert dict(query_mlflow("SELECT key, value FROM params"))["algo.lr"] == "0.01"
    assert read_mlflow_curve("eval/mean") == read_evaluation_curve(run)
    assert read_mlflow_curve("episode/return")[0] == (100, pytest.approx(fmean(returns)))
    assert read_mlflow_curve("final_score") == [(400, run.final_score)]
    assert videos and sorted(x.name for x in Path("mlruns").rglob("*.mp4")) == videos
    assert {x.stem: x.read_bytes() for x in Path("mlruns").rglob("*.pt")} == models

    records = read_wandb_records(run)
    start = select_records(records, "run")[0]
    assert (start.project, start.display_name) == ("rlrun", "run")
    assert decode_items(start.config.update)["algo"]["lr"] == 0.01
    assert read_wandb_curve(records, "eval/mean") == read_evaluation_curve(run)
    assert len(read_wandb_curve(records, "video.path")) == len(videos)
    [artifact] = select_records(records, "artifact")
    assert {x.path: x.size for x in artifact.manifest.contents} == {
        f"{name}.pt": len(content) for name, content in models.items()
    }
    assert [x.exit_code for x in select_records(records, "exit")] == [0]

    files = [x for x in Path().rglob("*") if x.is_file() and x != run.config_file]
    assert not [x for x in files if b"correct-horse" in x.read_bytes()]


class KeyUser(rlrun.Callback):
    def __init__(self, api_key):
        pass


@pytest.mark.thorough
def test_resume_continues_the_tracker_run_and_repeat_starts_one(monkeypatch):
    class Crash(rlrun.Callback):
        def on_step(self, trainer):
            if trainer.progress.steps > 300:
                raise RuntimeError("crash")

    overrides = [*JOB, *BOTH, "train.checkpoint_every=200", "hydra.run.dir=run"]
    with pytest.raises(Exception, match="crash"):
        rlrun.train(*overrides, callbacks=[Crash()])
    assert query_mlflow("SELECT status FROM runs") == [("FAILED",)]
    with monkeypatch.context() as patch:  # the local store is found from another directory
        patch.chdir(RUN.path)
        rlrun.resume(".", "train.steps=500")

    curve = read_evaluation_curve(RUN)
    assert [step for step, _ in curve] == [100, 200, 300, 400, 500]
    assert query_mlflow("SELECT status FROM runs") == [("FINISHED",)]
    assert dict(query_mlflow("SELECT key, value FROM tags"))["resumed.train.steps"] == "500"
    records = read_wandb_records(RUN)
    for tracked in read_mlflow_curve("eval/mean"), read_wandb_curve(records, "eval/mean"):
        assert [step for step, _ in tracked] == [100, 200, 300, 400, 500]
        assert tracked[-2:] == curve[-2:]
    [run_id] = {start.run_id for start in select_records(records, "run")}

    repeated = rlrun.repeat(RUN.path)
    assert len(query_mlflow("SELECT status FROM runs")) == 2
    assert select_records(read_wandb_records(repeated), "run")[0].run_id != run_id


@pytest.mark.thorough
def test_sweep_is_one_group():
    overrides = [*JOB, *BOTH, "seed=0,1", "hydra.launcher.n_jobs=2", "hydra.sweep.dir=seeds"]
    sweep = rlrun.sweep(*overrides)
    groups = [select_records(read_wandb_records(run), "run")[0].run_group for run in sweep.runs]
    assert groups == ["seeds", "seeds"]
    [parent] = query_mlflow("SELECT run_uuid FROM runs WHERE name = 'seeds'")
    assert query_mlflow("SELECT value FROM tags WHERE key = 'mlflow.parentRunId'") == [parent] * 2


def test_hung_upload_leaves_the_run_unchanged_and_is_killed(caplog):
    class SuspendUpload(rlrun.Callback):
        def on_evaluation(self, trainer, evaluation):
            [self.upload] = set(psutil.Process().children()) - children
            self.upload.suspend()

    children, callback = set(psutil.Process().children()), SuspendUpload()
    run = rlrun.train(*JOB, "logger=wandb", "logger.wandb.timeout=0.1", callbacks=[callback])
    assert f"rlrun sync {run.path}" in caplog.text and not callback.upload.is_running()
    assert have_equal_weights(run.path, rlrun.train(*JOB).path)


@pytest.mark.thorough
def test_silent_server_is_reported_while_training_continues(server_socket, monkeypatch, caplog):
    class WaitForError(rlrun.Callback):
        def on_evaluation(self, trainer, evaluation):
            wait_until(TrackingFiles(trainer.run).get_error_file("mlflow").exists, seconds=400)

    server_socket.listen()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", format_url(server_socket))
    overrides = [*JOB, "logger=mlflow", "logger.mlflow.timeout=1"]
    assert rlrun.train(*overrides, callbacks=[WaitForError()]).status == "finished"
    assert "mlflow is failing, and training continues" in caplog.text
    assert "timed out" in caplog.text


@pytest.mark.thorough
def test_sync_sends_what_an_unreachable_tracker_missed(cli, server_socket):
    uri = f"logger.mlflow.tracking_uri='{format_url(server_socket, 'user:correct-horse@')}'"
    result = cli(*JOB, "logger=mlflow", MLFLOW, uri, "hydra.run.dir=run")
    assert result.status == 0 and "Connection refused" in result.err
    assert "correct-horse" not in result.err + TrackingFiles(RUN).read_error("mlflow")
    assert cli("sync", "run").status == 1

    for _ in range(2):
        assert cli("sync", "run", "logger.mlflow.tracking_uri=sqlite:///mlflow.db").status == 0
    assert read_mlflow_curve("eval/mean") == read_evaluation_curve(RUN)
    assert query_mlflow("SELECT status FROM runs") == [("FINISHED",)]


@pytest.mark.thorough
def test_sync_replaces_an_incomplete_wandb_session(cli):
    class KillUpload(rlrun.Callback):
        def on_budget_reached(self, trainer):
            wait_until(lambda: list(RUN.path.glob("tracking/wandb/offline-run-*")), seconds=400)
            [upload] = set(psutil.Process().children()) - children
            kill_process_tree(upload.pid)

    children = set(psutil.Process().children())
    rlrun.train(*JOB, "logger=wandb", "hydra.run.dir=run", callbacks=[KillUpload()])
    assert cli("sync", "run").status == 0
    assert len(list(RUN.path.glob("tracking/wandb/offline-run-*"))) == 1
    assert read_wandb_curve(read_wandb_records(RUN), "eval/mean") == read_evaluation_curve(RUN)


@pytest.mark.thorough
def test_killed_run_is_closed_and_leaves_no_process():
    process = spawn_rlrun(*JOB, "train.steps=1e9", "logger=mlflow", "hydra.run.dir=run")
    wait_until(lambda: TrackingFiles(RUN).read_state("mlflow").offset, process, seconds=400)
    descendants = list_descendants(process)
    process.kill()
    process.communicate()
    wait_until(lambda: query_mlflow("SELECT status FROM runs") == [("KILLED",)])
    assert_processes_exit(descendants)


@pytest.mark.unit
def test_line_cut_by_a_kill_is_skipped_and_an_unfinished_one_is_left():
    files, lines = TrackingFiles(RUN), [json.dumps([x, 0, "eval", {"mean": 1}]) for x in range(3)]
    files.directory.mkdir(parents=True)
    files.metrics_file.write_text(f"{lines[0][:9]}\n{lines[1]}\n{lines[2]}")
    records, offset = files.read_metrics(0)
    assert [record.step for record in records] == [1]
    assert files.metrics_file.read_text()[offset:] == lines[2]


def test_missing_extra_gives_the_install_command(cli, monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda x, *args: None if x == "wandb" else find_spec(x, *args)
    )
    assert_refused(cli(*JOB, "logger=wandb"), 'pip install ".[wandb]"')


def test_invalid_tracker_setting_is_refused(cli):
    assert_refused(
        cli(*JOB, "logger=wandb", "logger.wandb.mode=local"), "logger.wandb.mode offline"
    )
