"""What plans and triangles share: a LinearOperator over operands of every shape and type."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import LinearOperator

from ._engines import Engines
from ._formats import Sparse
from ._library import Array
from ._matrix import updated
from ._views import CONJ, NO_TRANS, TRANSPOSING, View

_OWN = {"_engines", "_is_complex", "_input_shape", "_output_length", "_op", "_adjoint_op", "_flags",
        "_options", "_profile", "_scipy_copy", "_xp", "dtype", "ndim", "shape"}


def product(adjoint: bool, in_scipy: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """SciPy's method, but for plain vectors: its checks cost as much as a small product."""
    ndarray, empty = np.ndarray, np.empty

    def method(self: "Operator", x: Any) -> Any:
        op, dtype, engines = self._adjoint_op if adjoint else self._op, self.dtype, self._engines
        if type(x) is not ndarray or x.shape != self._input_shape[op]:
            return in_scipy(self, x)
        if x.dtype is not dtype or not x.flags.carray or op == CONJ:
            return self._on_columns(op, x[:, None]).ravel()
        y = empty(self._output_length[op], dtype)
        with engines.lock:
            engines.current(dtype).one_vector(op, x, y)
        return y

    return method


class Operator(View, LinearOperator):  # type: ignore[misc]
    def __init__(self, engines: Engines, op: int = NO_TRANS) -> None:
        LinearOperator.__init__(self, engines.entries.dtype, engines.entries.layout.shape)
        self._engines, self._is_complex = engines, self.dtype.kind == "c"
        rows, cols = self.shape
        self._input_shape = [(rows if each in TRANSPOSING else cols,) for each in range(CONJ + 1)]
        self._output_length = [cols if each in TRANSPOSING else rows for each in range(CONJ + 1)]
        self._turn_to(op)

    def _added(self) -> dict[str, Any]:
        """The attributes that a subclass or a user has set, for a copy."""
        return {name: value for name, value in vars(self).items() if name not in _OWN}

    def update(self, matrix: Any) -> None:
        """Takes new values on the same pattern, with no new planning; if it fails, none.

        They come as a SciPy matrix of any format and order, as a `Matrix`, or as an array like the
        `data` of the matrix that was given last.
        """
        self._refuse_update_of_view()
        self._engines.update(lambda entries: updated(entries, matrix))

    __matmul__ = product(False, LinearOperator.__matmul__)
    dot = product(False, LinearOperator.dot)
    matvec = product(False, LinearOperator.matvec)
    rmatvec = product(True, LinearOperator.rmatvec)

    def _matvec(self, x: Array) -> Array:
        return self._on_vectors(self._op, x)

    def _rmatvec(self, x: Array) -> Array:
        return self._on_vectors(self._adjoint_op, x)

    def _matmat(self, x: Any) -> Any:
        return self._on_matrices(self._op, x)

    def _rmatmat(self, x: Any) -> Any:
        return self._on_matrices(self._adjoint_op, x)

    def _on_vectors(self, op: int, x: Array) -> Array:
        """SciPy passes one vector, one column, or a batch with the vectors along its last axis."""
        return self._along(0 if x.shape == (*self._input_shape[op], 1) else -1, op, np.asarray(x))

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

    def _in_library(self, op: int, x: Array, dtype: np.dtype, as_complex: bool = False) -> Array:
        """`dtype` is one of the library's types, and holds the matrix's.

        To a real matrix a complex column is two real ones, unless it is to be taken as complex.
        """
        if op == CONJ:
            return self._in_library(NO_TRANS, x.conj(), dtype).conj()
        if x.dtype != dtype or not x.flags.carray:
            x = np.array(x, dtype, order="C")
        y = np.empty((self._output_length[op], x.shape[1]), dtype)
        parts = dtype if self._is_complex or as_complex else y.real.dtype
        x_parts, y_parts = (x, y) if parts == dtype else (_as_parts(x, parts), _as_parts(y, parts))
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
