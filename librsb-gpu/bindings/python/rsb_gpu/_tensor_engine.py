"""The library's plan for CSR arrays of CuPy or PyTorch, on the device where those lie."""

import threading
from ctypes import byref, c_void_p
from typing import Any, Optional

import numpy as np

from ._engines import ROW_MAJOR, Scalars, create_plan
from ._entries import BORROW, INDEX_64, TYPES, symmetry_flag
from ._formats import CSR
from ._library import ErrorStruct, Handle, call, unchecked
from ._options import Options
from ._packages import Arrays, Package, Tensor, numpy_type
from ._profile import Profile, c_profile

_spmv, _spmv_device = unchecked("spmv"), unchecked("spmv_device")


class TensorEngine:
    """It has a copy of the arrays, which the library borrows. `lock` is held around its methods."""

    def __init__(self, package: Package, arrays: Arrays, shape: tuple[int, int], symmetry: str,
                 profile: Optional[Profile], options: Options) -> None:
        starts, columns, values = arrays
        self.package, self.shape, self.symmetry = package, shape, symmetry
        self.profile, self.options = profile, options
        self.dtype, self.gpu = numpy_type(values), package.place(values).gpu
        if self.dtype not in TYPES:
            raise TypeError(f"values must be of single or double precision, not {values.dtype}")
        if "device" in options:
            raise ValueError("the plan is for the device that the matrix is on, so name none")
        if tuple(starts.shape) != (shape[0] + 1,) or columns.shape != values.shape:
            raise ValueError("the lengths of the matrix's arrays do not agree")
        self.starts = package.contiguous(starts, starts.dtype, copy=True)
        self.columns = package.contiguous(columns, starts.dtype, copy=True)
        self.values = package.contiguous(values, values.dtype, copy=True)
        self.matrix = self._import()
        self.handle = create_plan(self.matrix, c_profile(profile), options)
        self.lock, self.updates, self._scalars = threading.RLock(), 0, Scalars(self.dtype)
        self._error, self._units = ErrorStruct(), Scalars(self.dtype).holding(1, 0)

    def address(self, x: Tensor) -> int:
        address, gpu = self.package.place(x)
        if gpu != self.gpu:
            raise ValueError(f"the matrix is on {self.values.device}, and this array on {x.device}")
        return address

    def _import(self) -> Handle:
        wide = numpy_type(self.starts).itemsize == 8
        flags = symmetry_flag(self.symmetry) | (INDEX_64 if wide else 0)
        described = (TYPES.index(self.dtype), *self.shape, len(self.values),
                     *map(self.address, (self.starts, self.columns, self.values)))
        if self.gpu is None:
            return Handle("matrix", "matrix_from_arrays", CSR, *described, flags | BORROW, None)
        return Handle("matrix", "matrix_from_device_csr", *described, flags,
                      self.package.stream(self.values), None)

    def _give(self, values: Tensor) -> None:
        if self.gpu is None:
            call("matrix_set_values", self.matrix, self.address(values))
        else:
            call("matrix_set_device_values", self.matrix, self.address(values),
                 self.package.stream(values))
        call("plan_update", self.handle, self.matrix)

    def take(self, values: Tensor) -> None:
        if values.shape != self.values.shape:
            raise ValueError(f"{len(self.values)} new values are needed, not {tuple(values.shape)}")
        if not np.can_cast(numpy_type(values), self.dtype, "same_kind"):
            raise TypeError(f"a plan of {self.values.dtype} cannot take values of {values.dtype}")
        values = self.package.contiguous(values, self.values.dtype, copy=True)
        try:
            self._give(values)
        except BaseException:
            self._give(self.values)
            raise
        self.values, self.updates = values, self.updates + 1

    def one_vector(self, op: int, x: int, y: int, stream: int) -> None:
        """At these addresses; both are contiguous, and of the plan's type."""
        one, zero = self._units
        if (_spmv(self.handle, op, one, c_void_p(x), zero, c_void_p(y), byref(self._error))
                if self.gpu is None else
                _spmv_device(self.handle, op, one, c_void_p(x), zero, c_void_p(y),
                             c_void_p(stream), byref(self._error))):
            raise self._error.exception()

    def multiply(self, op: int, vectors: int, alpha: Any, x: Tensor, beta: Any, y: Tensor) -> None:
        """Both are row-major, with so many columns of the plan's type."""
        scalars = self._scalars.holding(alpha, beta)
        product = (self.handle, op, ROW_MAJOR, vectors, scalars[0], self.address(x), vectors,
                   scalars[1], self.address(y), vectors)
        if self.gpu is None:
            call("spmm", *product)
        else:
            call("spmm_device", *product, self.package.stream(x))
