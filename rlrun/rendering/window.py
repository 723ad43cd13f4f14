"""A window that shows the env."""

import os
import time

from rlrun.core.errors import InputError
from rlrun.rendering.frame_sink import FrameRenderer, FrameSink
from rlrun.utils.imports import require_extra

MIN_HEIGHT = 400
LIVE_FPS = 30


class Window(FrameSink):
    """When `paced`, it limits the env to its frame rate; otherwise it drops frames.

    Closing the window does not stop the run.
    """

    def __init__(self, title: str, paced: bool) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
        self._pygame = require_extra("pygame", "video", "Watching")
        self._display = self._pygame.display
        try:
            self._display.init()
            has_display = self._display.get_driver() not in ("dummy", "offscreen")
        except self._pygame.error:
            has_display = False
        if not has_display and "SDL_VIDEODRIVER" not in os.environ:
            raise InputError("There is no display to watch on. Record a video instead.")
        self._display.set_caption(title)
        self._paced = paced
        self._fps = float(LIVE_FPS)
        self._next_frame_time = 0.0
        self._is_open = True

    def start_episode(self, fps: float) -> None:
        self._fps = fps if self._paced else LIVE_FPS

    def add_frame(self, render_frame: FrameRenderer) -> None:
        delay = self._next_frame_time - time.monotonic()
        if not self._is_open or (delay > 0 and not self._paced):
            return
        time.sleep(max(delay, 0))
        self._next_frame_time = time.monotonic() + 1 / self._fps
        pygame, pixels = self._pygame, render_frame()
        surface = pygame.surfarray.make_surface(pixels.swapaxes(0, 1))
        surface = pygame.transform.scale_by(surface, -(-MIN_HEIGHT // len(pixels)))
        window = self._display.get_surface() or self._display.set_mode(surface.get_size())
        window.blit(surface, (0, 0))
        self._display.flip()
        if any(event.type == pygame.QUIT for event in pygame.event.get()):
            self.close()

    def close(self) -> None:
        self._is_open = False
        self._display.quit()
