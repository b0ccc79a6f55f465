"""Triangular solves."""

from functools import partial
from typing import Any, Union

import numpy as np
import scipy.sparse

from ._engines import Engine, Engines, TriangleEngine
from ._entries import TYPES, Entries, common_type
from ._formats import Sparse
from ._library import Array, Handle, Record, ask
from ._matrix import Matrix, snapshot
from ._operator import Operator
from ._options import Option, Options, c_options
from ._profile import ProfileOrPath, c_profile
from ._views import NO_TRANS, applied

_UPPER, _UNIT_DIAGONAL, _PLAIN_ONLY = 32, 64, 256

# Each step gains the 53 bits of a double, less the logarithm of the condition number, and a long
# double has at most 113.
_REFINEMENTS = 2


def _create(matrix: Handle, flags: int, options: Options) -> Handle:
    with c_options(options) as handle:
        return Handle("triangle", "triangle_create", matrix, flags, handle)


def _prepare_again(flags: int, options: Options, entries: Entries, dtype: np.dtype) -> Engine:
    return TriangleEngine(_create(entries.c_matrix(dtype), flags, options), entries, dtype)


class TriangularInverse(Operator):
    """The inverse of a square matrix's lower or upper part T: `inverse @ b` solves T x = b.

    With `plain_only` it is made in half the time and memory, and refuses transposed solves.
    """

    def __init__(self, matrix: Union[Matrix, Sparse], lower: bool = True,
                 unit_diagonal: bool = False, plain_only: bool = False, **options: Option) -> None:
        flags = ((0 if lower else _UPPER) | (_UNIT_DIAGONAL if unit_diagonal else 0)
                 | (_PLAIN_ONLY if plain_only else 0))
        self._prepare(*snapshot(matrix), flags, options, NO_TRANS)

    def _prepare(self, entries: Entries, imported: Handle, flags: int, options: Options,
                 op: int) -> None:
        self._flags, self._options = flags, options
        first = TriangleEngine(_create(imported, flags, options), entries, entries.dtype)
        super().__init__(Engines(entries, first, partial(_prepare_again, flags, options)), op)

    def __reduce__(self) -> tuple[Any, ...]:
        state = self._engines.entries, self._flags, self._options, self._op, self._added()
        return object.__new__, (type(self),), state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        entries, flags, options, op, added = state
        self.__dict__.update(added)
        self._prepare(entries, entries.c_matrix(entries.dtype), flags, options, op)

    def predict(self, profile: ProfileOrPath = None, **options: Option) -> Record:
        """The time of one solve, under "seconds"."""
        matrix = self._engines.entries.c_matrix(self.dtype)
        with c_options({**self._options, **options}) as handle:
            return ask("triangle_predict", matrix, self._flags, c_profile(profile), handle)

    def _on_columns(self, op: int, x: Array) -> Array:
        dtype = common_type(self.dtype, x.dtype)
        return self._in_library(op, x, dtype) if dtype in TYPES else self._refined(op, x, dtype)

    def _on_sparse(self, op: int, x: Sparse) -> Array:
        return self._along(-2, op, x.toarray())

    def _refined(self, op: int, b: Array, dtype: np.dtype) -> Array:
        """x += T^-1 (b - T x), with the solves in double and the rest in long double."""
        double: np.dtype = np.dtype("D" if dtype.kind == "c" else "d")
        with self._engines.lock:
            triangle = applied(op, self._scipy_triangle(dtype))
            x = self._in_library(op, b, double).astype(dtype)
            for _ in range(_REFINEMENTS):
                x += self._in_library(op, b - triangle @ x, double)
        return x

    def _scipy_triangle(self, dtype: np.dtype) -> Sparse:
        matrix = self._engines.entries.scipy_matrix(dtype)
        unit = 1 if self._flags & _UNIT_DIAGONAL else 0
        part = (scipy.sparse.triu(matrix, unit) if self._flags & _UPPER
                else scipy.sparse.tril(matrix, -unit))
        return part + scipy.sparse.identity(self.shape[0], dtype) if unit else part
