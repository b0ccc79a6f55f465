"""Plans: products with a matrix."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, Optional, Union

import numpy as np

from ._engines import FEWEST_IN_ONE_PASS, Engine, Engines, PlanEngine, create_plan
from ._entries import TYPES, Entries, common_type
from ._formats import Sparse
from ._library import Array, Error, Handle, Record, ask
from ._matrix import Matrix, snapshot
from ._operator import Operator
from ._options import Option, Options
from ._packages import package_of
from ._profile import Profile, ProfileOrPath, c_profile, kept_profile
from ._tensor_plan import TensorPlan
from ._views import CONJ, NO_TRANS, MatrixView, applied

_PINNING_OPTIONS = ("variant", "family", "r", "c", "triangle")
_ERROR_ARGUMENT = 1
_REALS = {int, float, np.float32, np.float64}


def _plan_again(profile: Handle, options: Options, entries: Entries, dtype: np.dtype) -> Engine:
    """The options were good once, but a variant that they pin may not exist in another type."""
    matrix = entries.c_matrix(dtype)
    try:
        handle = create_plan(matrix, profile, options)
    except Error as error:
        if error.status != _ERROR_ARGUMENT:
            raise
        unpinned = {key: value for key, value in options.items() if key not in _PINNING_OPTIONS}
        handle = create_plan(matrix, profile, unpinned)
    return PlanEngine(handle, entries, dtype)


def _tensor_plan(matrix: Any, profile: ProfileOrPath = None, *, symmetry: str = "general",
                 **options: Option) -> TensorPlan:
    package = package_of(matrix)
    assert package
    arrays, (rows, cols) = package.arrays(matrix), matrix.shape
    return TensorPlan(arrays, (rows, cols), symmetry, kept_profile(profile), options)


def _with_out(adjoint: bool, plainly: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    ndarray, may_share_memory = np.ndarray, np.may_share_memory

    def method(self: "Plan", x: Any, out: Any = None, alpha: Any = 1, beta: Any = 0) -> Any:
        """alpha times the product, plus beta out. With `out` the result is written there."""
        if out is None:
            if beta != 0:
                raise ValueError("beta needs out")
            return plainly(self, x) if alpha == 1 else alpha * plainly(self, x)
        op, dtype, engines = self._adjoint_op if adjoint else self._op, self.dtype, self._engines
        if (type(x) is type(out) is ndarray and x.dtype is out.dtype is dtype and op != CONJ
                and x.flags.carray and out.flags.carray and not may_share_memory(x, out)
                and (type(alpha + beta) in _REALS or self._is_complex)
                and self._have_shapes_for(op, x.shape, out.shape)):
            with engines.lock:
                engines.current(dtype).accumulate(op, alpha, x, beta, out)
            return out
        return _add_to(out, alpha * plainly(self, x), beta)

    return method


def _add_to(out: Any, y: Array, beta: Any) -> Any:
    if not isinstance(out, np.ndarray) or out.shape != y.shape:
        raise ValueError(f"out must be an array of the shape {y.shape}")
    np.copyto(out, y + beta * out if beta != 0 else y, casting="same_kind")
    return out


class Plan(MatrixView, Operator):
    """The best variant of a matrix, built. Products have the type that SciPy's would have.

    For a sparse matrix of CuPy or PyTorch it gives a `TensorPlan`.
    """

    def __init__(self, matrix: Union[Matrix, Sparse], profile: ProfileOrPath = None, *,
                 symmetry: str = "general", **options: Option) -> None:
        if isinstance(matrix, Matrix) and symmetry != "general":
            raise TypeError("a Matrix has declared its own symmetry")
        entries, imported = snapshot(matrix if symmetry == "general" else Matrix(matrix, symmetry))
        kept = kept_profile(profile)
        models = c_profile(kept)
        first = PlanEngine(create_plan(imported, models, options), entries, entries.dtype)
        self._adopt(entries, first, models, kept, options, NO_TRANS)

    @wraps(__init__, assigned=())  # for the signature that help shows
    def __new__(cls, *arguments: Any, **keywords: Any) -> Any:
        if cls is Plan and package_of(arguments[0] if arguments else keywords.get("matrix")):
            return _tensor_plan(*arguments, **keywords)
        return object.__new__(cls)

    def _adopt(self, entries: Entries, first: Engine, models: Handle, profile: Optional[Profile],
               options: Options, op: int) -> None:
        super().__init__(Engines(entries, first, partial(_plan_again, models, options)), op)
        self._profile, self._options = profile, options
        self._scipy_copy: Optional[tuple[Entries, Sparse]] = None

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is planned afresh, for the machine that it finds itself on."""
        state = self._engines.entries, self._profile, self._options, self._op, self._added()
        return object.__new__, (type(self),), state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        entries, profile, options, op, added = state
        self.__dict__.update(added)
        models = c_profile(profile)
        self._adopt(entries, _plan_again(models, options, entries, entries.dtype), models, profile,
                    options, op)

    dot = _with_out(False, Operator.dot)
    matvec = _with_out(False, Operator.matvec)
    matmat = _with_out(False, Operator.matmat)
    rmatvec = _with_out(True, Operator.rmatvec)
    rmatmat = _with_out(True, Operator.rmatmat)

    def _have_shapes_for(self, op: int, x: tuple[int, ...], y: tuple[int, ...]) -> bool:
        length, rows = self._input_shape[op], self._output_length[op]
        return (x == length and y == (rows,)) or (
            len(x) == 2 and x[:1] == length and y == (rows, x[1]) and x[1] > 0)

    def tocsr(self) -> Sparse:
        """A copy of the matrix, with both triangles and no duplicates."""
        return applied(self._op, self._engines.entries.scipy_matrix(self.dtype)).tocsr()

    def _c_matrix(self) -> tuple[Handle, np.dtype]:
        return self._engines.entries.c_matrix(self.dtype), self.dtype

    def describe(self) -> Record:
        with self._engines.lock:
            return ask("plan_describe", self._engines.current(self.dtype).handle)

    def _on_columns(self, op: int, x: Array) -> Array:
        dtype = common_type(self.dtype, x.dtype)
        if dtype not in TYPES:
            product: Array = self._in_scipy(op, x)
            return product
        if dtype.kind == "c" and not self._is_complex and x.shape[1] < FEWEST_IN_ONE_PASS:
            # Two to four times as fast as by parts, but an infinite part would spoil the other.
            y = self._in_library(op, x, dtype, as_complex=True)
            with np.errstate(all="ignore"):
                if np.isfinite(y.sum()):
                    return y
        return self._in_library(op, x, dtype)

    def _in_scipy(self, op: int, x: Any) -> Any:
        """For the results that the library cannot give: long double and sparse ones."""
        entries, kept = self._engines.entries, self._scipy_copy
        dtype = common_type(self.dtype, x.dtype)
        if not (kept and kept[0] is entries and kept[1].dtype == dtype):
            self._scipy_copy = kept = entries, entries.scipy_matrix(dtype)
        return applied(op, kept[1]) @ x.astype(dtype, copy=False)

    _on_sparse = _in_scipy
