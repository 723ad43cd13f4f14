"""From raw observations to a torso's inputs: float images, then one flat vector."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from rlrun.core.settings import NetworkSettings
from rlrun.core.specs import Array, Obs, ObservationSpec, get_newest_frames
from rlrun.nets.normalization import RunningMeanStd
from rlrun.utils.devices import get_namespace

type Inputs = tuple[Tensor, ...]


class Normalizer(nn.Module):
    """Standardizes each feature or pixel. The frames of a stack share their statistics."""

    scale: Tensor
    shift: Tensor

    def __init__(self, leaf: ObservationSpec, settings: NetworkSettings) -> None:
        super().__init__()
        self.leaf, self.crop = leaf, settings.crop
        self.floor = settings.normalize_floor
        self.clip = (leaf.normalization and leaf.normalization.clip) or settings.normalize_clip
        self.moments = RunningMeanStd(leaf.frame_shape)
        ones = np.ones(leaf.frame_shape)
        scale, shift = self._to_input_pair(ones / (leaf.scale or 1), 0 * ones)
        self.register_buffer("scale", scale.clone())
        self.register_buffer("shift", shift.clone())

    def forward(self, x: Tensor) -> Tensor:
        return x.mul_(self.scale).add_(self.shift).clamp_(-self.clip, self.clip)

    def apply_statistics(self) -> None:
        mean, variance = self.moments.compute_mean_and_variance()
        min_std = self.floor * (self.leaf.scale or _measure_pixel_scale(mean, variance))
        scale = 1 / get_namespace(mean).sqrt(variance + min_std**2)
        torch.foreach.copy_([self.scale, self.shift], self._to_input_pair(scale, -mean * scale))

    def _to_input_pair(self, first_frame: Array, second_frame: Array) -> tuple[Tensor, ...]:
        """Lay out two frames of per-element constants like the encoded observations."""
        xp = get_namespace(first_frame)
        frames = xp.concatenate([first_frame[None], second_frame[None]])
        pair = torch.as_tensor(xp.asarray(frames, dtype=xp.float32))
        if self.leaf.stack_axis:
            pair = pair[:, None].expand(2, *self.leaf.shape)
        return _to_float_input(self.leaf, pair, self.crop).split(1)


class MeasuredRescale(Normalizer):
    """Divides every pixel by one scale, which is measured from the observations."""

    def forward(self, x: Tensor) -> Tensor:
        return x.mul_(self.scale)

    def apply_statistics(self) -> None:
        mean, variance = self.moments.compute_mean_and_variance()
        scale = get_namespace(mean).ones_like(mean) / _measure_pixel_scale(mean, variance)
        self.scale.copy_(self._to_input_pair(scale, scale)[0])


def _measure_pixel_scale(mean: Array, variance: Array) -> Array:
    """The largest root mean square of any pixel; 1 while all have been zero."""
    mean_square = (mean**2 + variance).max()
    return (mean_square + (mean_square == 0)) ** 0.5


class OneHot(nn.Module):
    """With `normalize`, each code is scaled by the square root of its length.

    Its mean square is then 1, as initializers and learning rates assume. An unscaled long code
    is so weak beside the biases that the network gives every state the same output.
    """

    positions: Tensor
    values: Tensor
    scales: Tensor

    def __init__(self, leaf: ObservationSpec, normalize: bool) -> None:
        super().__init__()
        self.normalize = normalize
        choices = list(zip(leaf.starts, leaf.counts, strict=True)) * leaf.stack
        positions = [index for index, (_, count) in enumerate(choices) for _ in range(count)]
        values = [start + offset for start, count in choices for offset in range(count)]
        self.register_buffer("positions", torch.tensor(positions), persistent=False)
        self.register_buffer("values", torch.tensor(values).float(), persistent=False)
        scales = [math.sqrt(choices[index][1]) for index in positions]
        self.register_buffer("scales", torch.tensor(scales), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        codes = x.index_select(1, self.positions).eq_(self.values)
        return codes.mul_(self.scales) if self.normalize else codes


class Rescale(nn.Module):
    def __init__(self, scale: float) -> None:
        super().__init__()
        self.scale = scale

    def forward(self, x: Tensor) -> Tensor:
        return x if self.scale == 1 else x.div_(self.scale)


class Encoder(nn.Module):
    """It leaves out an action mask, which `get_newest_mask` reads from the raw observations."""

    def __init__(self, leaves: tuple[ObservationSpec, ...], settings: NetworkSettings) -> None:
        super().__init__()
        self.leaves, self.crop = leaves, settings.crop
        self.stages = nn.ModuleList(_create_stage(x, settings) for x in leaves if x.kind != "mask")
        self._normalizers = {
            index: stage for index, stage in enumerate(self.stages) if isinstance(stage, Normalizer)
        }
        example = tuple(torch.zeros(1, *leaf.shape) for leaf in leaves)
        self.shapes = [tuple(x.shape[1:]) for x in self.forward(example)]

    def forward(self, obs: tuple[Tensor, ...]) -> Inputs:
        images: list[Tensor] = []
        vectors: list[Tensor] = []
        for leaf, stage, raw in zip(self.leaves, self.stages, obs, strict=False):
            encoded = stage.forward(_to_float_input(leaf, raw, self.crop))
            (images if leaf.kind == "image" else vectors).append(encoded)
        if len(vectors) > 1:
            vectors = [torch.cat(vectors, 1)]
        return (*images, *vectors)

    def observe_stacks(self, obs: Obs) -> None:
        """Add observations to the statistics. Outputs change only at `apply_statistics`."""
        if self._normalizers:
            self.observe_frames(get_newest_frames(self.leaves, obs))

    def observe_frames(self, frames: Obs) -> None:
        for index, normalizer in self._normalizers.items():
            normalizer.moments.update_statistics(frames[index])

    def apply_statistics(self) -> None:
        for normalizer in self._normalizers.values():
            normalizer.apply_statistics()


def _create_stage(leaf: ObservationSpec, settings: NetworkSettings) -> nn.Module:
    if leaf.kind == "category":
        return OneHot(leaf, settings.normalize and leaf.scale is None)
    if settings.normalize or leaf.normalization:
        return Normalizer(leaf, settings)
    return MeasuredRescale(leaf, settings) if leaf.scale is None else Rescale(leaf.scale)


def _to_float_input(leaf: ObservationSpec, x: Tensor, crop: tuple[float, float]) -> Tensor:
    """A float copy, which later stages may change in place.

    It is `[B, features]`, or `[B, C, H, W]` stored channels-last, which convolves faster.
    """
    if leaf.kind != "image":
        return x.reshape(-1, math.prod(leaf.shape)).to(torch.float32, copy=True)
    channel_count = math.prod(leaf.shape[:-2])
    if leaf.channels_last:
        x = torch.cat(x.flatten(1, -4).unbind(1), -1) if x.dim() > 4 else x
    elif x.is_cpu:  # where a shuffle interleaves channels three times as fast as a strided copy
        pixels = x.reshape(-1, 1, 1, math.prod(leaf.shape)).permute(0, 3, 1, 2)
        x = torch.channel_shuffle(pixels, channel_count).reshape(
            -1, *leaf.shape[-2:], channel_count
        )
    else:
        x = x.reshape(-1, channel_count, *leaf.shape[-2:]).permute(0, 2, 3, 1)
    top, bottom = (round(fraction * x.shape[1]) for fraction in crop)
    x = x[:, top : x.shape[1] - bottom]
    return x.to(torch.float32, copy=True, memory_format=torch.contiguous_format).permute(0, 3, 1, 2)
