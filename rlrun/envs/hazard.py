"""A gridworld with a short deadly path and a long safe one."""

from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

GRID = (
    ".....",
    ".###.",
    "S.!.G",
)
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # up, right, down, left
START = (2, 0)
COLORS = {
    ".": (235, 235, 235),
    "S": (235, 235, 235),
    "#": (70, 70, 70),
    "!": (214, 69, 65),
    "G": (64, 160, 90),
    "agent": (50, 110, 220),
}
CELL_PIXELS = 48


class Hazard(gym.Env[np.int64, np.int64]):
    """Reach the goal `G` for a reward of 1; each step costs `step_cost`.

    Entering `!` kills with probability `risk`, which ends the episode with `info["death"]` set. The
    reward does not punish death beyond that, so the 4-step path pays more than the 8-step one.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 4}  # type: ignore[misc]

    def __init__(
        self, risk: float = 0.15, step_cost: float = 0.08, render_mode: str | None = None
    ) -> None:
        self.risk, self.step_cost, self.render_mode = risk, step_cost, render_mode
        self.observation_space = gym.spaces.Discrete(len(GRID) * len(GRID[0]))
        self.action_space = gym.spaces.Discrete(len(MOVES))
        self.position = START

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.int64, dict[str, Any]]:
        super().reset(seed=seed)
        self.position = START
        return self._get_cell_index(), {}

    def step(self, action: np.int64) -> tuple[np.int64, float, bool, bool, dict[str, Any]]:
        row, column = (a + b for a, b in zip(self.position, MOVES[action], strict=True))
        on_grid = 0 <= row < len(GRID) and 0 <= column < len(GRID[0])
        tile = GRID[row][column] if on_grid else "#"
        if tile != "#":
            self.position = (row, column)
        death = tile == "!" and self.np_random.random() < self.risk
        at_goal = tile == "G"
        return (
            self._get_cell_index(),
            at_goal - self.step_cost,
            at_goal or death,
            False,
            {"death": death},
        )

    def render(self) -> Any:
        frame = np.array([[COLORS[tile] for tile in row] for row in GRID], np.uint8)
        frame[self.position] = COLORS["agent"]
        return frame.repeat(CELL_PIXELS, 0).repeat(CELL_PIXELS, 1)

    def _get_cell_index(self) -> np.int64:
        return np.int64(self.position[0] * len(GRID[0]) + self.position[1])
