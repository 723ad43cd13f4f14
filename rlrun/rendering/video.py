"""Video files, streamed to disk."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from rlrun.core.errors import InputError
from rlrun.core.schedules import TrainingProgress, count_elapsed_intervals
from rlrun.rendering.frame_sink import FrameRenderer, FrameSink
from rlrun.storage.atomic import get_partial_path, translate_write_errors
from rlrun.utils.imports import require_extra

# A GIF counts time in hundredths of a second, and browsers slow down delays under two of them.
MAX_GIF_FPS = 50


class Video(FrameSink):
    """Writes every frame to one MP4 or GIF. The file appears when it is closed."""

    def __init__(self, path: Path) -> None:
        self.format = path.suffix.lower().removeprefix(".")
        if self.format not in ("mp4", "gif") or path.is_dir():
            raise InputError(f"A video is a file that ends in .mp4 or .gif, not {path}.")
        self.path = path
        self._av = require_extra("av", "video", "A video")
        self._stream: Any = None
        self._frame_count = 0

    def start_episode(self, fps: float) -> None:
        self._fps = Fraction(fps).limit_denominator(1001)

    def add_frame(self, render_frame: FrameRenderer) -> None:
        index, self._frame_count = self._frame_count, self._frame_count + 1
        stride = -(-self._fps // MAX_GIF_FPS) if self.format == "gif" else 1
        if index % stride:
            return
        create_frame = self._create_gif_frame if self.format == "gif" else self._create_mp4_frame
        frame = create_frame(render_frame())
        frame.pts, frame.time_base = index, 1 / self._fps
        with translate_write_errors(self.path):
            if self._stream is None:
                self._open_stream(frame.width, frame.height)
            self._file.mux(self._stream.encode(frame))

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            with translate_write_errors(self.path):
                self._file.mux(stream.encode())
                self._file.close()
                get_partial_path(self.path).replace(self.path)

    def _open_stream(self, width: int, height: int) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._file = self._av.open(str(get_partial_path(self.path).resolve()), "w", self.format)
        codec, pixel_format = ("gif", "pal8") if self.format == "gif" else ("libx264", "yuv420p")
        options = {} if self.format == "gif" else {"crf": "18", "preset": "veryfast"}
        self._stream = self._file.add_stream(codec, self._fps, options)
        encoder = self._stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = width, height, pixel_format

    def _create_mp4_frame(self, pixels: np.ndarray) -> Any:
        """H.264 subsamples chroma: small frames are upscaled, and sides are made even."""
        if len(pixels) < 300:
            pixels = pixels.repeat(2, 0).repeat(2, 1)
        height, width, _ = pixels.shape
        pixels = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
        return self._av.VideoFrame.from_ndarray(pixels, "rgb24")

    def _create_gif_frame(self, pixels: np.ndarray) -> Any:
        """Use the frame's own colors, where FFmpeg would use a fixed palette."""
        image = Image.fromarray(pixels).quantize(255)  # the last one means "unchanged"
        colors = np.reshape(image.getpalette() or [], (-1, 3))
        palette = np.zeros((256, 4), np.uint8)
        palette[: len(colors)] = np.insert(colors, 0, 255, axis=1)
        return self._av.VideoFrame.from_ndarray((np.asarray(image), palette), "pal8")


class EpisodeVideos(FrameSink):
    """Records the first episode that starts in each period of training, into a file of its own."""

    def __init__(self, directory: Path, progress: TrainingProgress, every: int) -> None:
        require_extra("av", "video", "train.video_every")
        self.directory, self.progress, self.every = directory, progress, every
        self._video: Video | None = None
        self._last_video_step = -1

    def start_episode(self, fps: float) -> None:
        self.close()
        if count_elapsed_intervals(self._last_video_step, self.progress.steps, self.every):
            self._last_video_step = self.progress.steps
            self._video = Video(self.directory / f"step_{self.progress.steps:012d}.mp4")
            self._video.start_episode(fps)

    def add_frame(self, render_frame: FrameRenderer) -> None:
        if self._video is not None:
            self._video.add_frame(render_frame)

    def close(self) -> None:
        video, self._video = self._video, None
        if video is not None:
            video.close()
