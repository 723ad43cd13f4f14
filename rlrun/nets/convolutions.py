"""Variants of the convolutional layer: TensorFlow's padding, and spectral normalization."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

INITIAL_POWER_ITERATIONS = 15


def create_padded_convolution(
    shape: tuple[int, ...], outputs: int, kernel: int, stride: int
) -> nn.Sequential:
    """A convolution that gives ceil(side / stride) positions for inputs of `shape`.

    As in TensorFlow's SAME padding, an odd row or column of zeros goes at the end.
    """
    channels, *sides = shape
    rows, columns = (max(kernel - (side % stride or stride), 0) for side in sides)
    convolution = nn.Conv2d(channels, outputs, kernel, stride, (rows // 2, columns // 2))
    if rows % 2 or columns % 2:
        return nn.Sequential(nn.ZeroPad2d((0, columns % 2, 0, rows % 2)), convolution)
    return nn.Sequential(convolution)


class SpectralNormConv2d(nn.Module):
    """Divides the kernel, as a matrix, by its largest singular value (Miyato et al., 2018).

    Unlike torch's parametrization, a forward pass changes no state, so a loss can be compiled.
    The train step calls `run_power_iteration` after each update.
    """

    left_vector: Tensor
    right_vector: Tensor

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        self.convolution = convolution
        self.register_buffer("left_vector", torch.randn(convolution.out_channels))
        self.register_buffer("right_vector", torch.zeros(convolution.weight[0].numel()))
        for _ in range(INITIAL_POWER_ITERATIONS):
            self.run_power_iteration()

    @torch.no_grad()
    def run_power_iteration(self) -> None:
        matrix = self._get_matrix()
        F.normalize(self.left_vector @ matrix, dim=0, out=self.right_vector)
        F.normalize(matrix @ self.right_vector, dim=0, out=self.left_vector)

    def forward(self, x: Tensor) -> Tensor:
        layer = self.convolution
        # Elementwise, so that autocast leaves it in float32.
        norm = (self.left_vector[:, None] * self._get_matrix() * self.right_vector).sum()
        return F.conv2d(x, layer.weight / norm, layer.bias, layer.stride, layer.padding)

    def _get_matrix(self) -> Tensor:
        return self.convolution.weight.permute(0, 2, 3, 1).flatten(1)  # a view, if channels-last
