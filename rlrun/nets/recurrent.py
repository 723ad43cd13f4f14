"""A torso followed by a GRU or an LSTM."""

import torch
from torch import Tensor, nn

from rlrun.core.errors import RunError
from rlrun.core.sequences import History, Sequences
from rlrun.core.settings import NetworkSettings
from rlrun.nets.context_encoder import ContextInputs
from rlrun.nets.encoder import Inputs

type CellState = tuple[Tensor, ...]  # the hidden state, then an LSTM's cell state


class RecurrentTorso(nn.Module):
    """From inputs to `[B, recurrent_size]`, for single steps and for sequences.

    A model's state is one flat vector, in which this torso's part starts at `offset`.
    """

    def __init__(
        self, torso: nn.Module, feature_count: int, settings: NetworkSettings, offset: int
    ) -> None:
        super().__init__()
        self.torso, self.offset = torso, offset
        self._is_lstm, size = settings.recurrent == "lstm", settings.recurrent_size
        self.cell = (nn.LSTMCell if self._is_lstm else nn.GRUCell)(feature_count, size)
        self.state_size = 2 * size if self._is_lstm else size
        if settings.init == "orthogonal":
            for parameter in self.cell.parameters():
                (nn.init.orthogonal_ if parameter.dim() == 2 else nn.init.zeros_)(parameter)

    def forward(self, inputs: Inputs) -> Tensor:
        if not isinstance(inputs, ContextInputs) or inputs.state is None:
            raise RunError(
                "A recurrent torso got inputs without a state. Pass a batch's whole `obs` to "
                "`model.encoder`, and its result to the network unchanged."
            )
        features, source = self.torso(inputs), inputs.state
        if isinstance(source, Sequences):
            states = self._unroll_cell(features, source)
            return torch.stack([state[0] for state in states], 1).flatten(0, 1)
        state = self._step_cell(features, self._resolve_state(source))
        inputs.next_states[self.offset] = torch.cat(state, 1) if self._is_lstm else state[0]
        return state[0]

    def _step_cell(self, features: Tensor, state: CellState) -> CellState:
        return self.cell(features, state) if self._is_lstm else (self.cell(features, state[0]),)

    def _unroll_cell(self, features: Tensor, sequences: Sequences | History) -> list[CellState]:
        """The state after each step."""
        continues = (~sequences.episode_start).unsqueeze(2).to(features.dtype)
        steps = features.unflatten(0, continues.shape[:2]).unbind(1)
        state, states = self._resolve_state(sequences.state), []
        for step_features, factor in zip(steps, continues.unbind(1), strict=True):
            state = self._step_cell(step_features, tuple(part * factor for part in state))
            states.append(state)
        return states

    def _resolve_state(self, source: Tensor | History) -> CellState:
        if not isinstance(source, History):
            state = source[:, self.offset : self.offset + self.state_size]
            return state.split(self.cell.hidden_size, 1)
        with torch.no_grad():
            states = self._unroll_cell(self.torso(source.obs), source)
            indices = source.step_indices.unsqueeze(2).expand(-1, -1, self.cell.hidden_size)
            return tuple(
                torch.stack(parts, 1).gather(1, indices).flatten(0, 1)
                for parts in zip(*states, strict=True)
            )
