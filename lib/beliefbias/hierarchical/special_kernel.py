"""The normal distribution function and the logarithm, in forms that vectorize inside a kernel."""

from typing import Any

import numpy as np
from scipy.special import ndtr

from beliefbias.hierarchical.kernel_op import compile_kernel

MAX_PROBIT = 12
NODES_PER_UNIT = 128
_NODES = np.arange(MAX_PROBIT * NODES_PER_UNIT + 1) / NODES_PER_UNIT
_TAIL = ndtr(-_NODES)
_DENSITY = np.exp(-(_NODES**2) / 2) / np.sqrt(2 * np.pi)
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD


@compile_kernel()
def evaluate_normal(x: float) -> tuple[float, float, float]:
    """Return Φ(x), 1 - Φ(x) and the density, from a table and a short Taylor series."""
    magnitude = abs(x) if abs(x) < MAX_PROBIT else MAX_PROBIT
    index = np.uint32(magnitude * NODES_PER_UNIT + 0.5)
    node = index / NODES_PER_UNIT
    step = magnitude - node
    second = (node * node - 1) / 2
    third = node * (3 - node * node) / 6
    density = _DENSITY[index] * (1 + step * (-node + step * (second + step * third)))
    integral = step * (1 + step * (-node / 2 + step * (second / 3 + step * third / 4)))
    tail = _TAIL[index] - _DENSITY[index] * integral
    if x > 0:
        return 1 - tail, tail, density
    return tail, 1 - tail, density


@compile_kernel()
def compute_log(x: float) -> float:
    """Return the logarithm to 1e-13. A library call would keep the caller's loop scalar."""
    bits: Any = np.float64(x).view(np.int64)
    exponent = (bits - _SQRT_HALF_BITS) >> 52  # leaves a mantissa within a factor √2 of 1
    mantissa: Any = np.int64(bits - (exponent << 52)).view(np.float64)
    ratio = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for weight in (1 / 15, 1 / 13, 1 / 11, 1 / 9, 1 / 7, 1 / 5, 1 / 3, 1.0):
        series = series * ratio * ratio + weight
    return 2 * ratio * series + exponent * np.log(2)
