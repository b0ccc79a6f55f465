"""What plans and triangles share: a LinearOperator over operands of every shape and type."""

import math
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import LinearOperator

from ._engines import CONJ_TRANS, NO_TRANS, Engines
from ._formats import Sparse
from ._library import Array
from ._matrix import updated


class Operator(LinearOperator):  # type: ignore[misc]
    """SciPy's own checks cost as much as a small product, so plain vectors go around them."""

    def __init__(self, engines: Engines) -> None:
        super().__init__(engines.entries.dtype, engines.entries.layout.shape)
        self._engines = engines
        rows, cols = self.shape
        self._input_shape = {NO_TRANS: (cols,), CONJ_TRANS: (rows,)}
        self._plain_types = self.dtype, np.promote_types(self.dtype, float)
        self._output_length = {NO_TRANS: rows, CONJ_TRANS: cols}

    def update(self, matrix: Any) -> None:
        """Takes new values on the same pattern, with no new planning; if it fails, none.

        They come as a SciPy matrix of any format and order, as a `Matrix`, or as an array like the
        `data` of the matrix that was given last.
        """
        self._engines.update(lambda entries: updated(entries, matrix))

    def matvec(self, x: Any) -> Any:
        if type(x) is np.ndarray and x.shape == self._input_shape[NO_TRANS]:
            return self._matvec(x)
        return super().matvec(x)

    def rmatvec(self, x: Any) -> Any:
        if type(x) is np.ndarray and x.shape == self._input_shape[CONJ_TRANS]:
            return self._rmatvec(x)
        return super().rmatvec(x)

    def dot(self, x: Any) -> Any:
        if type(x) is np.ndarray and x.shape == self._input_shape[NO_TRANS]:
            return self._matvec(x)
        return super().dot(x)

    def __matmul__(self, other: Any) -> Any:
        if type(other) is np.ndarray and other.shape == self._input_shape[NO_TRANS]:
            return self._matvec(other)
        return super().__matmul__(other)

    def _matvec(self, x: Array) -> Array:
        return self._on_vectors(NO_TRANS, x)

    def _rmatvec(self, x: Array) -> Array:
        return self._on_vectors(CONJ_TRANS, x)

    def _matmat(self, x: Any) -> Any:
        return self._on_matrices(NO_TRANS, x)

    def _rmatmat(self, x: Any) -> Any:
        return self._on_matrices(CONJ_TRANS, x)

    def _transpose(self) -> Any:
        """SciPy's transpose conjugates both vectors, which a real matrix can spare."""
        return super()._transpose() if self.dtype.kind == "c" else self.H

    def _on_vectors(self, op: int, x: Array) -> Array:
        """SciPy passes one vector, one column, or a batch with the vectors along its last axis."""
        shape, dtype = self._input_shape[op], x.dtype
        if x.shape != shape or dtype not in self._plain_types:
            return self._along(0 if x.shape == (*shape, 1) else -1, op, np.asarray(x))
        if not (x.flags.c_contiguous and x.flags.aligned):
            x = x.copy()
        y = np.empty(self._output_length[op], dtype)
        with self._engines.lock:
            self._engines.current(dtype).one_vector(op, x, y)
        return y

    def _on_matrices(self, op: int, x: Any) -> Any:
        if scipy.sparse.issparse(x):
            return self._on_sparse(op, x)
        y = self._along(-2, op, np.asarray(x))
        return y.view(np.matrix) if isinstance(x, np.matrix) else y

    def _along(self, axis: int, op: int, x: Array) -> Array:
        """All other axes become columns, so that a batch is one pass over the matrix."""
        x = x.swapaxes(0, axis)
        length, *others = x.shape
        if (length,) != self._input_shape[op]:
            raise ValueError(f"vectors need {self._input_shape[op][0]} entries, not {length}")
        y = self._on_columns(op, x.reshape(length, math.prod(others)))
        return np.ascontiguousarray(y.reshape(len(y), *others).swapaxes(0, axis))

    def _in_library(self, op: int, x: Array, dtype: np.dtype) -> Array:
        """`dtype` is one of the library's types, and holds the matrix's."""
        x = np.require(x, dtype, ["C", "A"])
        y = np.empty((self._output_length[op], x.shape[1]), dtype)
        # To a real matrix, a complex column is two real ones.
        parts = dtype if self.dtype.kind == "c" else y.real.dtype
        x_parts, y_parts = _as_parts(x, parts), _as_parts(y, parts)
        if y.size:
            with self._engines.lock:
                engine = self._engines.current(parts)
                run = engine.one_vector if x_parts.shape[1] == 1 else engine.many_vectors
                run(op, x_parts, y_parts)
        return y

    def _on_columns(self, op: int, x: Array) -> Array:
        raise NotImplementedError

    def _on_sparse(self, op: int, x: Sparse) -> Any:
        raise NotImplementedError


def _as_parts(columns: Array, dtype: np.dtype) -> Array:
    rows, count = columns.shape
    return columns.ravel().view(dtype).reshape(rows, count * columns.itemsize // dtype.itemsize)
