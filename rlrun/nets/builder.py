"""Torsos and heads, built from the `network` settings and the observation space."""

import copy
import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import torch
from torch import nn

from rlrun.core.errors import InputError
from rlrun.core.settings import NetworkSettings
from rlrun.core.specs import Spaces
from rlrun.nets.context_encoder import create_encoder
from rlrun.nets.convolutions import SpectralNormConv2d, create_padded_convolution
from rlrun.nets.dense import Dense
from rlrun.nets.layers import (
    Branches,
    ChannelNorm,
    Convolutions,
    FlattenMap,
    Residual,
    Torso,
    UnpackInputs,
)
from rlrun.nets.recurrent import RecurrentTorso
from rlrun.utils.imports import import_object

type Shape = tuple[int, ...]
type LinearFactory = Callable[[int, int], nn.Linear]

ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": partial(nn.ReLU, inplace=True),
    "tanh": nn.Tanh,
    "elu": nn.ELU,
}
# The layers of `network.conv=auto`, by the minimum side length of the image.
AUTO_CONV = {
    64: [(32, 8, 4), (64, 4, 2), (64, 3, 1)],
    24: [(16, 6, 3), (32, 3, 2)],
    1: [(16, 3, 1)],
}


class NetworkBuilder:
    """Builds the parts of an algorithm's model."""

    def __init__(self, settings: NetworkSettings, spaces: Spaces) -> None:
        self.spaces = spaces
        self.encoder = create_encoder(spaces, settings)
        self._state_size = 0
        self.conv = (
            _select_conv_layers(self.encoder.shapes) if settings.conv == "auto" else settings.conv
        )
        self.settings = settings.model_copy(update={"conv": self.conv})

    def build_torso(self, shapes: list[Shape] | None = None) -> tuple[nn.Module, int]:
        """A new torso, and its number of features.

        Without `shapes` it takes the encoder's inputs, and `network.recurrent` applies.
        """
        torso, features = self.build_feedforward_torso(shapes)
        if shapes or self.settings.recurrent == "none":
            return torso, features
        recurrent = RecurrentTorso(torso, features, self.settings, self._state_size)
        self._state_size += recurrent.state_size
        return recurrent, self.settings.recurrent_size

    def build_feedforward_torso(self, shapes: list[Shape] | None = None) -> tuple[nn.Module, int]:
        """As `build_torso`, whatever `network.recurrent` is."""
        shapes = shapes or self.encoder.shapes
        if self.settings.target is not None:
            return self._build_user_torso(self.settings.target, shapes)
        if (self.conv or self.settings.residual) and not self.spaces.has_images:
            raise InputError(
                f"network={self.settings.name} has convolutions, but the env's observations hold "
                "no image. Use network=mlp."
            )
        branches = Branches(
            self._build_convolutions(shape) if len(shape) == 3 else nn.Identity()
            for shape in shapes
        )
        widths = [_count_features(branches, shapes), *self.settings.hidden]
        return Torso(branches, *self._build_dense_layers(widths, Dense)), widths[-1]

    def build_head(
        self,
        features: int,
        outputs: int,
        hidden: Sequence[int] = (),
        gain: float = 1.0,
        linear: LinearFactory = Dense,
        output_linear: LinearFactory | None = None,
    ) -> nn.Sequential:
        """Hidden layers and a linear output, whose orthogonal init has the given `gain`."""
        widths = [features, *hidden]
        layers = self._build_dense_layers(widths, linear)
        output = (output_linear or linear)(widths[-1], outputs)
        return nn.Sequential(*layers, self._initialize_layer(output, gain))

    def _build_dense_layers(self, widths: list[int], linear: LinearFactory) -> list[nn.Module]:
        layers: list[nn.Module] = []
        for inputs, outputs in pairwise(widths):
            layers.append(self._initialize_layer(linear(inputs, outputs)))
            if self.settings.layer_norm != "none":
                affine = self.settings.layer_norm_affine
                layers.append(nn.LayerNorm(outputs, elementwise_affine=affine))
            layers.append(ACTIVATIONS[self.settings.activation]())
        return layers

    def _build_convolutions(self, shape: Shape) -> nn.Module:
        channels, *sides = shape
        layers: list[nn.Module] = []
        for outputs, kernel, stride in self.conv:
            if self.settings.padding == "same":
                layers += create_padded_convolution((channels, *sides), outputs, kernel, stride)
                sides = [math.ceil(side / stride) for side in sides]
            elif kernel <= min(sides):
                layers.append(nn.Conv2d(channels, outputs, kernel, stride))
                sides = [(side - kernel) // stride + 1 for side in sides]
            else:
                raise InputError(
                    f"network.conv={self.conv} does not fit images of {shape[1]}x{shape[2]}. "
                    "Use network=small_cnn or network.conv=auto, or a larger env.frame_size."
                )
            self._initialize_layer(layers[-1])
            if self.settings.layer_norm == "all":
                affine = self.settings.layer_norm_affine
                layers.append(ChannelNorm(outputs, elementwise_affine=affine))
            layers.append(ACTIVATIONS[self.settings.activation]())
            channels = outputs
        for outputs in self.settings.residual:
            layers += [self._build_conv3x3(channels, outputs), nn.MaxPool2d(3, 2, padding=1)]
            layers += [self._build_residual_block(outputs), self._build_residual_block(outputs)]
            channels = outputs
        if self.settings.residual:
            layers += [nn.ReLU()] + [nn.MaxPool2d(3, 2, padding=1)] * self.settings.final_pool
        return Convolutions(*layers, FlattenMap()).to(memory_format=torch.channels_last)

    def _build_residual_block(self, channels: int) -> nn.Module:
        first, second = (self._build_conv3x3(channels, channels) for _ in range(2))
        if self.settings.spectral_norm:
            return Residual(
                nn.ReLU(), SpectralNormConv2d(first), nn.ReLU(), SpectralNormConv2d(second)
            )
        return Residual(nn.ReLU(), first, nn.ReLU(), second)

    def _build_conv3x3(self, inputs: int, outputs: int) -> nn.Conv2d:
        return self._initialize_layer(nn.Conv2d(inputs, outputs, 3, padding=1))

    @torch.no_grad()
    def _initialize_layer[L: nn.Module](self, layer: L, gain: float = math.sqrt(2)) -> L:
        assert isinstance(layer, nn.Linear | nn.Conv2d)
        assert layer.bias is not None
        match self.settings.init:
            case "orthogonal":
                nn.init.orthogonal_(layer.weight, gain)
            case "he":
                nn.init.kaiming_normal_(layer.weight)
            case "xavier":
                nn.init.xavier_uniform_(layer.weight)
            case "fan_in":
                bound = math.sqrt(math.sqrt(3) / layer.weight[0].numel())
                layer.weight.uniform_(-bound, bound)
            case "unit_norm" if isinstance(layer, nn.Linear):
                layer.weight.normal_().div_(layer.weight.norm(dim=1, keepdim=True))
            case "small_normal":
                layer.weight.normal_(std=0.01)
                layer.bias.fill_(0.1)
                return layer
            case _:
                return layer
        layer.bias.zero_()
        return layer

    def _build_user_torso(self, target: str, shapes: list[Shape]) -> tuple[nn.Module, int]:
        cls = import_object(target, "network._target_")
        try:
            torso = UnpackInputs(cls(shapes, **copy.deepcopy(self.settings.kwargs)))
            return torso, _count_features(torso, shapes)
        except Exception as error:
            raise InputError(
                f"network._target_: {target}({shapes}, **network.kwargs) should be a module that "
                f"maps those inputs to [batch, features]. {type(error).__name__}: {error}"
            ) from error


def _select_conv_layers(shapes: list[Shape]) -> list[tuple[int, int, int]]:
    side = min((min(shape[1:]) for shape in shapes if len(shape) == 3), default=0)
    return next((layers for min_side, layers in AUTO_CONV.items() if side >= min_side), [])


@torch.no_grad()
def _count_features(module: nn.Module, shapes: list[Shape]) -> int:
    _, features = module.eval()(tuple(torch.zeros(1, *shape) for shape in shapes)).shape
    return features
