"""Encoded inputs that also carry the action mask and the recurrent state."""

from torch import Tensor

from rlrun.core.sequences import History, Sequences, StateSource
from rlrun.core.settings import NetworkSettings
from rlrun.core.specs import Spaces, get_newest_mask
from rlrun.nets.encoder import Encoder, Inputs


class ContextInputs(tuple[Tensor, ...]):
    """`Inputs` with attributes, which a feed-forward torso ignores."""

    action_mask: Tensor | None
    state: StateSource | None  # with the observations of any `History` encoded
    next_states: dict[int, Tensor]  # by offset, from each recurrent torso that took one step


class ContextEncoder(Encoder):
    """Takes the leaves of an observation, followed by a `StateSource` for a recurrent model."""

    def forward(self, obs: tuple[Tensor, ...]) -> Inputs:
        leaves, sources = obs[: len(self.leaves)], obs[len(self.leaves) :]
        inputs = ContextInputs(super().forward(leaves))
        inputs.action_mask = get_newest_mask(leaves) if self.leaves[-1].kind == "mask" else None
        inputs.state = self._encode_source(*sources) if sources else None
        inputs.next_states = {}
        return inputs

    def _encode_source(self, source: StateSource) -> StateSource:
        if isinstance(source, Sequences):
            return source._replace(state=self._encode_source(source.state))
        if isinstance(source, History):
            return source._replace(obs=super().forward(source.obs))
        return source


def create_encoder(spaces: Spaces, settings: NetworkSettings) -> Encoder:
    has_context = spaces.has_mask or settings.recurrent != "none"
    return (ContextEncoder if has_context else Encoder)(spaces.leaves, settings)


def get_action_mask(inputs: Inputs) -> Tensor | None:
    """The `[B, sum(counts)]` mask of valid actions; None without `env.action_mask`."""
    return inputs.action_mask if isinstance(inputs, ContextInputs) else None
