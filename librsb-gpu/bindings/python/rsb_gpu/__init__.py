"""librsb-gpu for SciPy: sparse matrix products that say beforehand how fast they will be.

    plan = rsb_gpu.Plan(a, device="auto")       # a scipy.sparse.linalg.LinearOperator
    x, info = scipy.sparse.linalg.cg(plan, b)

Keyword options are those of the C library and the tool, with _ for -.
"""

import os
import threading
from typing import Any, Optional, Union

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.linalg import LinearOperator

from ._library import Error, FilePath, Handle, Option, Progress, Record, ask, c, c_options, call

__all__ = ["Error", "Matrix", "Plan", "Profile", "TriangularInverse", "devices",
           "measure", "predict"]
__version__: str = c.rsbg_version().decode()

Array = NDArray[Any]
Sparse = Any  # SciPy has no types of its own

_TYPES = [np.dtype(t) for t in (np.float32, np.float64, np.complex64, np.complex128)]
_SYMMETRIES = {"general": 0, "symmetric": 2, "hermitian": 4, "skew": 8}
_INDEX_64, _UPPER, _UNIT_DIAGONAL = 16, 32, 64
_CSR = 1
_NO_TRANS, _CONJ_TRANS = 0, 2
_ROW_MAJOR = 1


def _as_type(values: ArrayLike, dtype: np.dtype) -> Array:
    """Refuses to drop an imaginary part."""
    return np.ascontiguousarray(np.asarray(values).astype(dtype, casting="same_kind", copy=False))


def _c_path(path: Optional[FilePath]) -> Optional[bytes]:
    return None if path is None else os.fsencode(path)


def _as_csr(matrix: Sparse) -> Sparse:
    if not scipy.sparse.issparse(matrix):
        raise TypeError(f"a SciPy sparse matrix is needed, not {type(matrix).__name__}")
    return matrix.tocsr()


class Matrix:
    """A copy of a SciPy sparse matrix. Integers and booleans become double.

    With a `symmetry` ("symmetric", "hermitian" or "skew") plans may store one triangle, and the
    matrix may hold one or both.
    """

    def __init__(self, matrix: Sparse, symmetry: str = "general") -> None:
        if symmetry not in _SYMMETRIES:
            raise ValueError(f"symmetry is one of {', '.join(_SYMMETRIES)}, not {symmetry!r}")
        stored = _as_csr(matrix)
        self.shape: tuple[int, int] = stored.shape
        self.dtype: np.dtype = np.dtype(float) if stored.dtype.kind in "biu" else stored.dtype
        if self.dtype not in _TYPES:
            raise TypeError(f"values must be of single or double precision, not {self.dtype}")
        index = np.promote_types(stored.indptr.dtype, stored.indices.dtype)
        self._starts, self._columns = stored.indptr.astype(index), stored.indices.astype(index)
        values = _as_type(stored.data, self.dtype)
        self._handle = Handle(
            "matrix", "matrix_from_arrays", _CSR, _TYPES.index(self.dtype), *self.shape, stored.nnz,
            self._starts.ctypes, self._columns.ctypes, values.ctypes,
            _SYMMETRIES[symmetry] | (_INDEX_64 if index == np.int64 else 0), None)

    def update(self, matrix: Sparse) -> None:
        """Takes the values of a matrix with the same pattern, stored in the same order."""
        stored = _as_csr(matrix)
        if not (stored.shape == self.shape and np.array_equal(stored.indptr, self._starts)
                and np.array_equal(stored.indices, self._columns)):
            raise ValueError("the pattern has changed, so a new plan is needed")
        values = _as_type(stored.data, self.dtype)
        call("matrix_set_values", self._handle, values.ctypes)

    def describe(self) -> Record:
        return ask("matrix_describe", self._handle)


class Profile:
    """The models of a machine, from a file; by default from the one that `rsbg train` writes."""

    def __init__(self, path: Optional[FilePath] = None) -> None:
        self._handle = Handle("profile", "profile_load", _c_path(path))

    def train(self, progress: Optional[Progress] = None, **options: Option) -> None:
        """`progress` is given stage, fraction and seconds_left; it returns True to cancel."""
        with c_options(options, progress) as handle:
            call("profile_train", self._handle, handle)

    def save(self, path: Optional[FilePath] = None) -> None:
        call("profile_save", self._handle, _c_path(path))

    def describe(self) -> Record:
        return ask("profile_describe", self._handle)


def _as_matrix(matrix: Union[Matrix, Sparse]) -> Matrix:
    return matrix if isinstance(matrix, Matrix) else Matrix(matrix)


class _Operator(LinearOperator):  # type: ignore[misc]
    """What plans and triangles share. Their `_run` takes row-major vectors of their type."""

    _kind: str
    _handle: Handle

    def __init__(self, matrix: Union[Matrix, Sparse]) -> None:
        self._matrix = _as_matrix(matrix)
        super().__init__(self._matrix.dtype, self._matrix.shape)
        self._lock = threading.Lock()  # a handle serves one call at a time

    def update(self, matrix: Sparse) -> None:
        """Takes new values on the same pattern, with no new planning."""
        with self._lock:
            self._matrix.update(matrix)
            call(f"{self._kind}_update", self._handle, self._matrix._handle)

    def _run(self, op: int, vectors: int, x: Array, y: Array) -> None:
        raise NotImplementedError

    def _apply(self, op: int, x: Array) -> Array:
        if np.iscomplexobj(x) and self.dtype.kind != "c":
            return self._apply(op, x.real) + 1j * self._apply(op, x.imag)  # type: ignore
        rows, cols = self.shape if op == _NO_TRANS else reversed(self.shape)
        x = _as_type(x, self.dtype)
        if x.shape[0] != cols:
            raise ValueError(f"the {self._kind} needs vectors of {cols} entries, not {x.shape[0]}")
        y = np.empty((rows, *x.shape[1:]), self.dtype)
        if y.size:
            with self._lock:
                self._run(op, x.shape[1] if x.ndim > 1 else 1, x, y)
        return y

    def _matmat(self, x: Array) -> Array:
        return self._apply(_NO_TRANS, x)

    def _rmatmat(self, x: Array) -> Array:
        return self._apply(_CONJ_TRANS, x)

    _matvec, _rmatvec = _matmat, _rmatmat


class Plan(_Operator):
    """The best variant of a matrix, built. Products take vectors, or many as columns."""

    _kind = "plan"

    def __init__(self, matrix: Union[Matrix, Sparse], profile: Optional[Profile] = None,
                 **options: Option) -> None:
        super().__init__(matrix)
        with c_options(options) as handle:
            self._handle = Handle("plan", "plan_create", self._matrix._handle,
                                  (profile or Profile())._handle, handle)
        self._one, self._zero = np.ones(1, self.dtype), np.zeros(1, self.dtype)

    def describe(self) -> Record:
        return ask("plan_describe", self._handle)

    def _run(self, op: int, vectors: int, x: Array, y: Array) -> None:
        one, zero = self._one.ctypes, self._zero.ctypes
        if vectors == 1:
            call("spmv", self._handle, op, one, x.ctypes, zero, y.ctypes)
        else:
            call("spmm", self._handle, op, _ROW_MAJOR, vectors, one, x.ctypes, vectors, zero,
                 y.ctypes, vectors)


class TriangularInverse(_Operator):
    """The inverse of a square matrix's lower or upper part T: `inverse @ b` solves T x = b."""

    _kind = "triangle"

    def __init__(self, matrix: Union[Matrix, Sparse], lower: bool = True,
                 unit_diagonal: bool = False, **options: Option) -> None:
        super().__init__(matrix)
        self._flags = (0 if lower else _UPPER) | (_UNIT_DIAGONAL if unit_diagonal else 0)
        self._options = options
        with c_options(options) as handle:
            self._handle = Handle("triangle", "triangle_create", self._matrix._handle,
                                  self._flags, handle)

    def predict(self, profile: Optional[Profile] = None, **options: Option) -> Record:
        """The time of one solve, under "seconds"."""
        with c_options({**self._options, **options}) as handle:
            return ask("triangle_predict", self._matrix._handle, self._flags,
                       (profile or Profile())._handle, handle)

    def _run(self, op: int, vectors: int, x: Array, y: Array) -> None:
        call("spsm", self._handle, op, _ROW_MAJOR, vectors, x.ctypes, vectors, y.ctypes, vectors)


def _rank(function: str, matrix: Union[Matrix, Sparse], profile: Optional[Profile],
          options: dict[str, Option]) -> Record:
    with c_options(options) as handle:
        return ask(function, _as_matrix(matrix)._handle, (profile or Profile())._handle, handle)


def predict(matrix: Union[Matrix, Sparse], profile: Optional[Profile] = None,
            **options: Option) -> Record:
    """The variants, best first, under "candidates", from the model alone."""
    return _rank("predict", matrix, profile, options)


def measure(matrix: Union[Matrix, Sparse], profile: Optional[Profile] = None,
            **options: Option) -> Record:
    """The same, built and timed, as many of them as the option `effort` asks for."""
    return _rank("measure", matrix, profile, options)


def devices() -> Record:
    """The CPU and the GPUs, and why a back end is unavailable."""
    return ask("devices_describe")
