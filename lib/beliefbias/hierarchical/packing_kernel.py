"""Several arrays stored in one.

nutpie spends about a second compiling for each `pm.Data`, so the kernels receive all their
constants in two arrays: one of reals and one of integers.
"""

from collections.abc import Sequence

import numpy as np

from beliefbias.hierarchical.kernel_op import compile_kernel

# The segments of the reals.
COUNTS, FAMILY_REALS, WHITENING, PRIORS, SITES, RUN_WEIGHTS, ENTRY_WEIGHTS = range(7)
# The segments of the integers.
FAMILY_INTEGERS, SIZES, STAGES, RUNS, ENTRIES = range(5)


def pack_arrays(arrays: Sequence[np.ndarray], dtype: type[np.number]) -> np.ndarray:
    """Concatenate the flattened arrays after a header that holds their boundaries."""
    header_length = len(arrays) + 1
    boundaries = np.cumsum([header_length, *(array.size for array in arrays)])
    return np.concatenate([boundaries, *(array.ravel() for array in arrays)]).astype(dtype)


@compile_kernel()
def get_segment(packed: np.ndarray, index: int) -> np.ndarray:
    """Return a flat view of one of the arrays that `pack_arrays` received."""
    return packed[int(packed[index]) : int(packed[index + 1])]
