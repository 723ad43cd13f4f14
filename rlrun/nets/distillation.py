"""The novelty of an observation, as the error of predicting a fixed random network's output."""

import dataclasses

from torch import Tensor, nn

from rlrun.core.specs import Obs, Spaces, get_newest_frames
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.encoder import Inputs

# Only the torso's convolutions carry over. A constant feature that changes is clipped, not scaled.
NETWORK_OVERRIDES: dict[str, object] = {
    "target": None,
    "hidden": [],
    "recurrent": "none",
    "activation": "relu",
    "layer_norm": "none",
    "spectral_norm": False,
    "init": "orthogonal",
    "normalize": True,
    "normalize_floor": 1e-6,
    "normalize_clip": 5.0,
}


class RandomNetworkDistillation(nn.Module):
    """Both networks see the newest frame alone, standardized by their own running statistics."""

    def __init__(
        self,
        builder: NetworkBuilder,
        target_hidden: list[int],
        predictor_hidden: list[int],
        output_size: int,
    ) -> None:
        super().__init__()
        self._leaves = builder.spaces.leaves
        frames = tuple(
            dataclasses.replace(leaf, shape=leaf.frame_shape, stack=1, stack_axis=False)
            if leaf.stack_axis
            else leaf
            for leaf in self._leaves
        )
        settings = builder.settings.model_copy(update=NETWORK_OVERRIDES)
        builder = NetworkBuilder(settings, Spaces(frames, builder.spaces.actions))
        self.encoder = builder.encoder

        def build_network(hidden: list[int]) -> nn.Module:
            torso, features = builder.build_torso()
            return nn.Sequential(torso, builder.build_head(features, output_size, hidden, 2**0.5))

        self.target = build_network(target_hidden).requires_grad_(False)
        self.predictor = build_network(predictor_hidden)

    def select_frames(self, obs: Obs) -> Obs:
        """The newest frames of `obs`, without any recurrent state that follows its leaves."""
        return get_newest_frames(self._leaves, obs[: len(self._leaves)])

    def forward(self, frames: tuple[Tensor, ...]) -> Tensor:
        """`[B]` mean squared errors."""
        inputs: Inputs = self.encoder(frames)
        return (self.predictor(inputs) - self.target(inputs)).square().mean(1)
