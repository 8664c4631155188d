"""The last functions that a job on a small table compiles, last first, for `kentropy.runtime.ahead`.

The job compiles from its start and the second process from this list, until they meet. Only the types of
the arguments matter.
"""

import sys
from collections.abc import Iterator

import numpy as np

from kentropy.kernels.panels import Norm, _add_sums
from kentropy.runtime.ahead import Call, compile_calls

_VECTOR, _MATRIX, _STACK = np.zeros(2), np.zeros((2, 2)), np.zeros((2, 2, 2))
_ROWS, _LISTS = np.zeros(2, np.intp), np.zeros((2, 2), np.intp)
_COARSE = _MATRIX.astype(np.float32)
_SCORING = _add_sums, (_MATRIX, _VECTOR, _STACK, _VECTOR, Norm(0), (0.0, 0, False), _VECTOR, _VECTOR)


def diverse() -> Iterator[Call]:
    from kentropy.solvers.diversity.exact_bounds import Terms
    from kentropy.solvers.diversity.exact_tree import _Branches, _explore
    from kentropy.solvers.diversity.swaps import Pool, anneal, crowding
    from kentropy.solvers.proofs.ties import Window

    terms, window = Terms(_MATRIX, _MATRIX, _VECTOR, _VECTOR, _ROWS), Window(0.0, 0.0, _ROWS)
    branches = _Branches(_MATRIX.astype(np.int8), _VECTOR, _VECTOR)
    yield _explore, (terms, _ROWS, _ROWS, _ROWS, _LISTS, window, 0.0, _STACK, _LISTS, _VECTOR, branches)
    yield anneal, (Pool(_MATRIX, _VECTOR, _VECTOR, _ROWS, 0.0, 0.0), _ROWS, _VECTOR, 0.0, 0.0)
    yield _SCORING
    yield crowding, (_COARSE, 0.0, 0, False)


def coreset() -> Iterator[Call]:
    from kentropy.solvers.coresets.dense import DenseProblem
    from kentropy.solvers.coresets.polish import _descend
    from kentropy.solvers.medoids import Cover, _swap

    dense = DenseProblem(_MATRIX, _MATRIX, _MATRIX, _VECTOR, _VECTOR, 0.0, False)
    yield _descend, (dense, _LISTS, _ROWS, 0, _ROWS, _VECTOR, 0)
    yield _SCORING
    cover = Cover(_MATRIX, _VECTOR, _ROWS, _VECTOR, _VECTOR, _VECTOR)
    yield _swap, (_COARSE, _ROWS, _ROWS, _ROWS, _ROWS, cover, 0.0)


if __name__ == "__main__":
    compile_calls({"diverse": diverse, "coreset": coreset}[sys.argv[1]]())
