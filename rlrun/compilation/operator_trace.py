"""Identifying a function of tensors by the operators that it runs, without the compiler."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode


class OperatorTrace(NamedTuple):
    digest: str  # of every operator, scalar, shape and connection; not of the tensors' values
    captured_tensors: list[Tensor]  # those that the function closes over, in order of first use


@contextlib.contextmanager
def trace_operators(
    function: Callable[..., Sequence[Tensor]], example_inputs: list[Tensor]
) -> Iterator[OperatorTrace]:
    """Run `function` once. On exit, the tensors that it closes over regain their values."""
    recorder = _OperatorRecorder(example_inputs)
    try:
        with torch.autograd.set_multithreading_enabled(False), recorder:  # modes are thread-local
            outputs = function(*example_inputs)
        recorder.records.append(recorder.describe_value(outputs))
        digest = hashlib.sha256(repr(recorder.records).encode()).hexdigest()
        yield OperatorTrace(digest, [tensor.detach() for tensor, _ in recorder.snapshots])
    finally:
        for tensor, snapshot in recorder.snapshots:
            if not torch.equal(tensor, snapshot):
                tensor.data.copy_(snapshot)


class DynamoFreeDispatchMode(TorchDispatchMode):
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # skipping Dynamo would import it, which takes seconds


class _OperatorRecorder(DynamoFreeDispatchMode):
    def __init__(self, inputs: list[Tensor]) -> None:
        super().__init__()
        self.records: list[Any] = []
        self.snapshots: list[tuple[Tensor, Tensor]] = []
        self._tensors: dict[int, tuple[int, Tensor]] = {}  # the reference keeps each id unique
        self._register_tensors(inputs)

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        self.records.append((str(operator), self.describe_value([args, [*kwargs.items()]])))
        if operator is torch.ops.aten.lift_fresh.default:  # a literal, such as `torch.tensor(2)`
            self.records.append(args[0].tolist())
        result = operator(*args, **kwargs)
        self._register_tensors(result)
        return result

    def describe_value(self, value: Any) -> Any:
        if isinstance(value, (tuple, list)):
            return [*map(self.describe_value, value)]
        if not isinstance(value, Tensor):
            return value
        if id(value) not in self._tensors:
            self.snapshots.append((value, value.detach().clone()))
            self._register_tensors(value)
        return "tensor", self._tensors[id(value)][0]

    def _register_tensors(self, value: Any) -> None:
        if isinstance(value, (tuple, list)):
            for item in value:
                self._register_tensors(item)
        elif isinstance(value, Tensor):
            self._tensors[id(value)] = len(self.records), value
            self.records.append((value.shape, value.stride(), value.storage_offset(), value.dtype))
