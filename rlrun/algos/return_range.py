"""The range of the discounted returns that training has seen."""

import numpy as np

from rlrun.core.state import Stateful

SIGNS = np.array([[-1.0], [1.0]])


class ReturnRange(Stateful):
    """Tracks the extreme discounted sums over any run of consecutive rewards.

    Older rewards are discounted rather than later ones, which needs no history and gives nearly
    the same range. A run continues through a truncation, as a bootstrapped return does.
    """

    saved = ("low", "high", "partial_sums")

    def __init__(self, gamma: float, num_envs: int, low: float, high: float) -> None:
        self._gamma, self.low, self.high = gamma, low, high
        # For each env, the largest sum that the next reward extends: negated, and as it is.
        self.partial_sums = np.zeros((2, num_envs))

    def add_rewards(self, rewards: np.ndarray, terminal: np.ndarray) -> bool:
        """Return whether the range has grown."""
        sums = self.partial_sums + SIGNS * rewards
        self.partial_sums = np.maximum(sums, 0) * np.where(terminal, 0, self._gamma)
        negated_low, high = sums.max(1).tolist()
        if -negated_low >= self.low and high <= self.high:
            return False
        self.low, self.high = min(self.low, -negated_low), max(self.high, high)
        return True
