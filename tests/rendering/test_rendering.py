import json
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import rlrun
from rlrun.config.compose import Composer
from rlrun.envs.factory import make_backend
from rlrun.envs.vector import VectorEnv
from rlrun.rendering.frame_sink import FrameBroadcaster, FrameSink
from tests.helpers import assert_same_run, get_probe_overrides, get_small_overrides

PONG = ["env=pong", "env.num_envs=1", "eval.episodes=1", "eval.max_steps=10"]
PONG_BROWN = (144, 72, 17)


class FrameList(FrameSink, list):
    def start_episode(self, fps):
        pass

    def add_frame(self, render_frame):
        self.append(render_frame())

    def close(self):
        pass


def read_frame_count_and_rate(path):
    with av.open(path) as file:
        return sum(1 for _ in file.decode()), file.streams[0].average_rate


@pytest.mark.parametrize(
    ("keys", "skip", "fps"),
    [
        (["env=cartpole"], 1, 50),
        pytest.param(["env=lunar_lander"], 1, 50, marks=pytest.mark.thorough),
        (PONG, 4, 60),
    ],
)
def test_a_video_shows_the_episode_that_is_scored(cli, keys, skip, fps):
    run = rlrun.train(*get_small_overrides("dqn", 8), *keys)
    recorded = json.loads(cli("eval", run.path, "--video", "a b/c.mp4", "--json").out)
    assert recorded == json.loads(cli("eval", run.path, "--episodes", 1, "--json").out)
    assert read_frame_count_and_rate("a b/c.mp4") == (1 + skip * recorded["lengths"][0], fps)


def test_a_gif_has_the_games_own_colors_and_speed():
    rlrun.evaluate(
        rlrun.train(*get_small_overrides("dqn", 8), *PONG).path, "eval.max_steps=45", video="a.gif"
    )
    with Image.open("a.gif") as gif:
        durations = [gif.seek(index) or gif.info["duration"] for index in range(gif.n_frames)]
        assert gif.convert("RGB").getpixel((40, 60)) == PONG_BROWN
    assert sum(durations) == pytest.approx(3000, abs=60)


@pytest.mark.thorough
def test_the_rgb_mirror_runs_the_same_game_through_resets():
    keys = ["env=breakout", "env.sticky=0.25", "env.max_pool=false", "env.frame_size=160"]
    settings, frames = Composer().compose_job([*keys, "env.max_steps=300"]).config.env, FrameList()
    envs = VectorEnv(make_backend(settings, 2, 1, FrameBroadcaster([frames])), settings, seed=0)
    envs.reset()
    rng, ended = np.random.default_rng(0), 0
    for _ in range(700):
        envs.send(rng.integers(4, size=2))
        ended += envs.recv()[0].done[0]
        # At 160x160 a frame keeps its columns, so the paddle's row can be compared exactly.
        assert np.array_equal(frames[-1][190:192].any((0, 2)), envs.frames[0][0, 145] > 0)
    assert ended >= 2


def test_recording_and_watching_never_change_training(monkeypatch, run_until_step):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    keys = [*get_small_overrides("dqn"), *get_probe_overrides("Sketchy")]
    rendering = ["train.video_every=150", "train.watch=true", "hydra.run.dir=run"]
    run_until_step(100, rlrun.train, *keys, *rendering)
    assert_same_run(rlrun.resume("run").path, rlrun.train(*keys).path)
    videos = sorted(Path("run/videos").iterdir())
    assert [int(video.stem[5:]) for video in videos] == [0, 104, 152, 304]
    assert read_frame_count_and_rate(videos[2]) == (3, 10)


@pytest.mark.thorough
def test_apex_actors_record_their_own_videos():
    run = rlrun.train(
        *get_small_overrides("apex", 160), *get_probe_overrides("Sketchy"), "train.video_every=1000"
    )
    videos = sorted(run.path.glob("videos/*/*"))
    assert [(x.parent.name, read_frame_count_and_rate(x)[0]) for x in videos] == [
        ("actor_0", 3),
        ("actor_1", 3),
    ]


def test_bad_video_path_missing_render_mode_and_missing_display_are_refused(cli, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    run = rlrun.train(*get_small_overrides("dqn", 8), *get_probe_overrides("Steady"))
    for args, word in (["--video", "a.avi"], ".mp4"), (["--video", "a.mp4"], "render_mode"):
        result = cli("eval", run.path, "--trust", *args)
        assert (result.status, word in result.err) == (2, True)
    assert "no display" in cli("eval", run.path, "--trust", "--watch").err
    assert [x.name for x in Path().iterdir()] == ["outputs"]
