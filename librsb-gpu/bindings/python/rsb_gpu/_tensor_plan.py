"""Plans for the sparse matrices of CuPy and PyTorch, which multiply their arrays where they lie."""

from typing import Any, Optional

import numpy as np
import scipy.sparse

from ._entries import INDEX_64
from ._library import Array, Error, Handle, Record, ask, call
from ._options import Options
from ._packages import Arrays, Tensor, numpy_type, package_of
from ._profile import Profile
from ._tensor_engine import TensorEngine
from ._views import CONJ, NO_TRANS, MatrixView, applied

_ONE, _ZERO = 1, 0  # the defaults, which are known by identity: alpha may be an array on the GPU


class TensorPlan(MatrixView):
    """What `Plan` gives for such a matrix. CuPy's solvers take it for a LinearOperator."""

    ndim = 2
    __array_ufunc__ = None  # so that `x @ plan` comes here

    def __init__(self, arrays: Arrays, shape: tuple[int, int], symmetry: str,
                 profile: Optional[Profile], options: Options, op: int = NO_TRANS) -> None:
        package = package_of(arrays[2])
        assert package
        self._package = package
        self._engine = TensorEngine(package, arrays, shape, symmetry, profile, options)
        self.shape, self.dtype = shape, arrays[2].dtype
        self._is_complex = self._engine.dtype.kind == "c"
        self._turn_to(op)

    def __reduce__(self) -> tuple[Any, ...]:
        """Of copies: to send a tensor, PyTorch moves it from under those who borrow it."""
        e = self._engine
        arrays = [self._package.contiguous(x, x.dtype, copy=True)
                  for x in (e.starts, e.columns, e.values)]
        return _restored, (tuple(arrays), e.shape, e.symmetry, e.profile, e.options, self._op)

    T = property(MatrixView._transpose)
    H = property(MatrixView._adjoint)

    def describe(self) -> Record:
        with self._engine.lock:
            return ask("plan_describe", self._engine.handle)

    def update(self, matrix: Any) -> None:
        """From a matrix with the same indices or, with no wait for the GPU, from its values."""
        self._refuse_update_of_view()
        engine, package = self._engine, self._package
        if package_of(matrix) is not package:
            raise TypeError(f"new values come from {package.module.__name__}")
        if not package.holds(matrix):
            *indices, values = package.arrays(matrix)
            if tuple(matrix.shape) != self.shape or not all(
                    new.shape == old.shape and (new == old).all()
                    for new, old in zip(indices, (engine.starts, engine.columns))):
                raise ValueError("the pattern has changed, so a new plan is needed")
            matrix = values
        if package.tracks(matrix):
            raise ValueError("a plan gives no gradient for its values, so detach() those")
        with engine.lock:
            engine.take(matrix)

    def tocsr(self) -> Any:
        matrix, dtype = self._c_matrix()
        shape, nnz = self._engine.shape, self.nnz
        arrays = np.empty(shape[0] + 1, np.int64), np.empty(nnz, np.int64), np.empty(nnz, dtype)
        call("matrix_export", matrix, *arrays, INDEX_64)
        a = applied(self._op, scipy.sparse.csr_matrix(arrays[::-1], shape)).tocsr()
        return self._package.matrix(
            (self._native(a.indptr), self._native(a.indices), self._native(a.data)), self.shape)

    def _c_matrix(self) -> tuple[Handle, np.dtype]:
        return self._engine.matrix, self._engine.dtype

    def _native(self, array: Array) -> Tensor:
        return self._package.from_numpy(array, self._engine.values)

    def matvec(self, x: Tensor, out: Optional[Tensor] = None, alpha: Any = _ONE,
               beta: Any = _ZERO) -> Tensor:
        """alpha A x + beta out, for a vector or the columns of an array, on the current stream."""
        if not self._package.holds(x):
            raise TypeError(f"an array of {self._package.module.__name__} is needed, "
                            f"not {type(x).__name__}")
        if (out is None and alpha is _ONE and beta is _ZERO and self._op != CONJ
                and x.shape == self.shape[1:] and x.dtype == self.dtype
                and (operands := self._package.operands(x, self.shape[0], self._engine.gpu))):
            y, source, target, stream = operands
            with self._engine.lock:
                self._engine.one_vector(self._op, source, target, stream)
            return y
        if x.ndim not in (1, 2) or x.shape[0] != self.shape[1]:
            raise ValueError(f"x needs {self.shape[1]} rows, not the shape {tuple(x.shape)}")
        if out is None and beta != 0:
            raise ValueError("beta needs out")
        if not any(map(self._package.tracks, (x, out, alpha, beta))):
            alpha, beta = (n.item() if self._package.holds(n) else n for n in (alpha, beta))
            return self._product(x, out, alpha, beta)
        if out is not None:
            raise ValueError("out cannot be used where a gradient is needed")
        y = self._package.recorded(self._as_it_is_now(), x)
        return y if isinstance(alpha, int) and alpha == 1 else alpha * y

    def rmatvec(self, x: Tensor, out: Optional[Tensor] = None, alpha: Any = _ONE,
                beta: Any = _ZERO) -> Tensor:
        return self._adjoint().matvec(x, out, alpha, beta)

    dot = matmat = __matmul__ = __call__ = matvec
    rmatmat = rmatvec

    def __rmatmul__(self, x: Tensor) -> Tensor:
        transpose = self._transpose()
        return transpose.matvec(x) if x.ndim == 1 else transpose.matvec(x.T).T

    def _as_it_is_now(self) -> Any:
        updates = self._engine.updates

        def product(x: Tensor, adjoint: bool) -> Tensor:
            if self._engine.updates != updates:
                raise RuntimeError("the plan was updated between a product and its gradient")
            return (self._adjoint() if adjoint else self)._product(x, None, 1, 0)
        return product

    def _product(self, x: Tensor, out: Optional[Tensor], alpha: Any, beta: Any) -> Tensor:
        dtype = self._type_with(x)
        shape = (self.shape[0], *x.shape[1:])
        if out is not None and not (self._package.holds(out) and tuple(out.shape) == shape
                                    and out.dtype == dtype):
            raise ValueError(f"out must be an array of {dtype} with the shape {shape}")
        x = self._package.contiguous(x.conj() if self._op == CONJ else x, dtype)
        complex_scalars = isinstance(alpha + beta, (complex, np.complexfloating))
        if self._op != CONJ and (self._is_complex or not complex_scalars) and self._suits(out, x):
            return self._run(self._op, alpha, x, beta, out)
        y = self._run(NO_TRANS if self._op == CONJ else self._op, 1, x, 0, None)
        y = alpha * (y.conj() if self._op == CONJ else y)
        if out is None:
            return y
        if not np.can_cast(numpy_type(y), numpy_type(out), "same_kind"):
            raise TypeError("out is real, and alpha or beta complex")
        out[...] = y + beta * out if beta != 0 else y
        return out

    def _type_with(self, x: Tensor) -> Any:
        if x.dtype == self.dtype:
            return self.dtype
        dtype = self._package.module.promote_types(x.dtype, self.dtype)
        if np.finfo(str(dtype).rpartition(".")[2]).bits != np.finfo(self._engine.dtype).bits:
            raise TypeError(f"a plan of {self.dtype} would round an array of {x.dtype}")
        return dtype

    def _suits(self, out: Optional[Tensor], x: Tensor) -> bool:
        """Whether the library can write it: with no gaps, and apart from x."""
        if out is None:
            return True
        if self._package.contiguous(out, out.dtype) is not out:
            return False
        distance = self._engine.address(out) - self._engine.address(x)
        row_bytes = numpy_type(x).itemsize * (x.shape[1] if x.ndim == 2 else 1)
        return not -len(out) * row_bytes < distance < len(x) * row_bytes

    def _run(self, op: int, alpha: Any, x: Tensor, beta: Any, out: Optional[Tensor]) -> Tensor:
        """To a real matrix, a complex column is two real ones."""
        y = self._package.empty((self.shape[0], *x.shape[1:]), x) if out is None else out
        vectors = (x.shape[1] if x.ndim == 2 else 1) * (1 if x.dtype == self.dtype else 2)
        if vectors and len(y):
            with self._engine.lock:
                self._engine.multiply(op, vectors, alpha, x, beta, y)
        if out is not None:
            self._package.note_change(out)
        return y


def _restored(arrays: Arrays, shape: tuple[int, int], symmetry: str, *rest: Any) -> TensorPlan:
    """An update may have broken the symmetry, which the library allows only after the import."""
    try:
        return TensorPlan(arrays, shape, symmetry, *rest)
    except Error:
        if symmetry == "general":
            raise
    zeros = arrays[2] * 0
    zeros[...] = 0
    plan = TensorPlan((*arrays[:2], zeros), shape, symmetry, *rest)
    plan._engine.take(arrays[2])
    return plan
