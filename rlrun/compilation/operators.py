"""Private torch operators for eager code. Each is None if the installed torch lacks it."""

from collections.abc import Callable

import torch
from torch import Tensor

fused_adam: Callable[..., None] | None = getattr(torch, "_fused_adam_", None)

# oneDNN's `x @ weight.T + bias`, called as `(x, weight, bias, "none", [], "")`.
onednn_linear: Callable[..., Tensor] | None = getattr(
    getattr(torch.ops.mkldnn, "_linear_pointwise", None), "default", None
)
# On AMD CPUs, it multiplies large matrices up to twice as fast as torch's MKL.
ONEDNN_IS_FASTER = (
    onednn_linear is not None
    and torch.backends.mkl.is_available()
    and "AMD" in torch.cpu.get_capabilities().get("cpu_name", "")
)


def call_onednn_linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    assert onednn_linear is not None
    return onednn_linear(x, weight, bias, "none", [], "")
