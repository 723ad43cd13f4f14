"""Padding, spectral normalization and batch renormalization, against their definitions."""

import math

import pytest
import torch
from torch import nn
from torch.nn import functional as F

from rlrun.nets.batch_renorm import BatchRenorm, BatchStatistics
from rlrun.nets.convolutions import SpectralNormConv2d, create_padded_convolution

pytestmark = pytest.mark.unit


@pytest.mark.parametrize(("kernel", "stride"), [(8, 4), (4, 2), (3, 1), (2, 1), (1, 3)])
def test_same_padding_matches_tensorflow_formula(kernel, stride):
    x, padding = torch.randn(1, 2, 21, 12), []
    for side in (12, 21):
        total = max((math.ceil(side / stride) - 1) * stride + kernel - side, 0)
        padding += [total // 2, total - total // 2]
    layers = create_padded_convolution((2, 21, 12), 3, kernel, stride)
    expected = F.conv2d(F.pad(x, padding), layers[-1].weight, layers[-1].bias, stride)
    torch.testing.assert_close(layers(x), expected)


def test_spectral_norm_matches_torch_parametrization_and_its_gradient():
    torch.manual_seed(0)
    layer, x = SpectralNormConv2d(nn.Conv2d(2, 3, 3, padding=1)), torch.randn(4, 2, 5, 5)
    reference = nn.Conv2d(2, 3, 3, padding=1)
    reference.load_state_dict(layer.convolution.state_dict())
    nn.utils.parametrizations.spectral_norm(reference, n_power_iterations=200)
    for _ in range(200):
        layer.run_power_iteration()
    weights = layer.convolution.weight, reference.parametrizations.weight.original
    outputs = layer(x), reference(x)
    torch.testing.assert_close(*outputs)
    gradients = map(torch.autograd.grad, (y.square().mean() for y in outputs), weights, strict=True)
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(("scale", "shift"), [(1.5, 1), (10, 20)])
def test_batch_renorm_corrects_toward_running_moments_within_limits(scale, shift):
    torch.manual_seed(0)
    layer, x = BatchRenorm(3), (scale * torch.randn(50, 3) + shift).requires_grad_()
    statistics = BatchStatistics(layer, momentum=0.1)
    statistics.is_warm.fill_(True)
    with statistics.record_batch():
        actual = layer(x)
    mean, variance = x.mean(0), x.var(0, correction=0)
    std, running_std = (variance + 1e-3).sqrt(), math.sqrt(1.001)
    corrections = (std / running_std).clamp(max=3), (mean / running_std).clamp(max=5)
    expected = (x - mean) / std * corrections[0].detach() + corrections[1].detach()
    torch.testing.assert_close(actual, expected)
    gradients = (torch.autograd.grad(y.sin().sum(), x) for y in (actual, expected))
    torch.testing.assert_close(*gradients)

    statistics.update_running_moments(statistics.get_batch_moments())
    torch.testing.assert_close(layer(x), (x - 0.1 * mean) / (0.901 + 0.1 * variance).sqrt())
