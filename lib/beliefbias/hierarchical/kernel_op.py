"""Numba functions as nodes of a PyTensor graph."""

import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numba
import numpy as np
import pytensor.tensor as pt
from numba import types
from pytensor.gradient import disconnected_type
from pytensor.graph import Apply, Op
from pytensor.link.numba.dispatch.basic import register_funcify_default_op_cache_key

# Read-only types accept writable arrays too, so each kernel is compiled only once.
VECTOR = types.Array(types.float64, 1, "C", readonly=True)
MATRIX = types.Array(types.float64, 2, "C", readonly=True)
INTEGERS = types.Array(types.int32, 1, "C", readonly=True)


def compile_kernel(*argument_types: types.Type) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator that compiles a function with Numba and caches it on disk.

    Parameters
    ----------
    *argument_types
        The types of the arguments. Without them, the function is compiled at its first call.
    """
    signatures = [argument_types] if argument_types else None
    fastmath = {"contract", "reassoc", "nsz"}
    return numba.njit(signatures, cache=True, error_model="numpy", fastmath=fastmath)


class KernelOp(Op):
    """A compiled function that returns a tuple of float arrays. It has no gradient."""

    __props__ = ("name", "source_checksum")

    def __init__(self, kernel: Any) -> None:
        self.kernel = kernel
        self.name = f"{kernel.__module__}.{kernel.__name__}"
        # PyTensor's cache cannot inspect the kernel, so it is keyed on the kernels' source.
        paths = sorted(Path(__file__).parents[1].glob("*/*kernel*.py"))
        self.source_checksum = zlib.crc32(b"".join(path.read_bytes() for path in paths))

    def make_node(self, *inputs: Any) -> Apply:
        output_types = self.kernel.nopython_signatures[0].return_type
        outputs = [pt.tensor(dtype="float64", shape=(None,) * item.ndim) for item in output_types]
        return Apply(self, list(inputs), outputs)

    def perform(self, node: Apply, inputs: Sequence[np.ndarray], output_storage: Any) -> None:
        for storage, value in zip(output_storage, self.kernel(*inputs), strict=True):
            storage[0] = value


class LogDensityOp(KernelOp):
    """A kernel whose first two outputs are a scalar and its total gradient for the first input."""

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        pattern = [[False] * len(node.outputs) for _ in node.inputs]
        pattern[0][0] = True
        return pattern

    def pullback(self, inputs: Any, outputs: Any, cotangents: Any) -> list[Any]:
        return [cotangents[0] * outputs[1], *(disconnected_type() for _ in inputs[1:])]


@register_funcify_default_op_cache_key(KernelOp)
def _convert_to_numba(op: KernelOp, **_: object) -> Any:
    return op.kernel
