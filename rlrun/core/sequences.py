"""Where a recurrent network gets its state from.

For a recurrent model, a batch of observations has one `StateSource` after its leaves. The leaves
keep a single batch axis, so a loss treats them as it does for a feed-forward model.
"""

from typing import NamedTuple

from rlrun.core.specs import Array, Obs

# An array is each row's own state, `[B, state_size]`.
type StateSource = Array | History | Sequences


class History(NamedTuple):
    """States that a network computes from earlier steps, without gradients."""

    obs: Obs  # [sequences * steps, ...], one sequence after another
    state: Array  # [sequences, state_size], before each sequence's first step
    episode_start: Array  # [sequences, steps]: the state is zeroed before these steps
    step_indices: Array  # [sequences, count]: the result is the state after each of these steps


class Sequences(NamedTuple):
    """The batch's rows are consecutive steps, one sequence after another."""

    state: Array | History  # gives [sequences, state_size], before each sequence's first step
    episode_start: Array  # [sequences, steps]
