"""What differs between CuPy and PyTorch. Neither is imported: an array shows that it has been."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Optional

import numpy as np

from ._dlpack import Place, place_of
from ._library import Array

Tensor = Any  # an array of either
Arrays = tuple[Tensor, Tensor, Tensor]  # row starts, columns and values
Operands = tuple[Tensor, int, int, int]  # a new y, the addresses of x and y, and a stream


class Package:
    def __init__(self, module: Any) -> None:
        self.module = module

    def holds(self, x: Any) -> bool:
        """Whether this is one of its dense arrays."""
        raise NotImplementedError

    def arrays(self, matrix: Any) -> Arrays:
        raise NotImplementedError

    def matrix(self, arrays: Arrays, shape: tuple[int, int]) -> Any:
        raise NotImplementedError

    def contiguous(self, x: Tensor, dtype: Any, copy: bool = False) -> Tensor:
        """Row-major, and with its values as they are in memory."""
        raise NotImplementedError

    def empty(self, shape: tuple[int, ...], like: Tensor) -> Tensor:
        raise NotImplementedError

    def from_numpy(self, array: Array, like: Tensor) -> Tensor:
        raise NotImplementedError

    def place(self, x: Tensor) -> Place:
        raise NotImplementedError

    def stream(self, x: Tensor) -> int:
        """The current one of this array's GPU."""
        raise NotImplementedError

    def operands(self, x: Tensor, rows: int, gpu: Optional[int]) -> Optional[Operands]:
        """For a vector on this GPU that can be multiplied just as it is; else None."""
        if self.tracks(x) or self.contiguous(x, x.dtype) is not x:
            return None
        address, its_gpu = self.place(x)
        if its_gpu != gpu:
            return None
        y = self.empty((rows,), x)
        return y, address, self.place(y).address, 0 if gpu is None else self.stream(x)

    def tracks(self, x: Tensor) -> bool:
        """Whether what is computed from it must be recorded, for a derivative or a trace."""
        return False

    def recorded(self, product: Callable[..., Tensor], x: Tensor) -> Tensor:
        """product(x), where product(y, adjoint=True) is its adjoint."""
        raise NotImplementedError

    def note_change(self, x: Tensor) -> None:
        """After it was written in place."""


class CuPy(Package):
    def holds(self, x: Any) -> bool:
        return isinstance(x, self.module.ndarray)

    def arrays(self, matrix: Any) -> Arrays:
        csr = matrix.tocsr()
        return csr.indptr, csr.indices, csr.data

    def matrix(self, arrays: Arrays, shape: tuple[int, int]) -> Any:
        with arrays[0].device:
            return sys.modules["cupyx.scipy.sparse"].csr_matrix(arrays[::-1], shape=shape)

    def contiguous(self, x: Tensor, dtype: Any, copy: bool = False) -> Tensor:
        if not copy and x.dtype == dtype and x.flags.c_contiguous:
            return x
        with x.device:
            return x.astype(dtype, order="C")

    def empty(self, shape: tuple[int, ...], like: Tensor) -> Tensor:
        with like.device:
            return self.module.empty(shape, like.dtype)

    def from_numpy(self, array: Array, like: Tensor) -> Tensor:
        with like.device:
            return self.module.asarray(array)

    def place(self, x: Tensor) -> Place:
        return place_of(x.__dlpack__(stream=-1))

    def stream(self, x: Tensor) -> int:
        with x.device:
            return int(self.module.cuda.get_current_stream().ptr)

    def operands(self, x: Tensor, rows: int, gpu: Optional[int]) -> Optional[Operands]:
        """With no capsules and no change of device: the interpreter sets its solvers' pace."""
        cuda, data = self.module.cuda, x.data
        if not (x.flags.c_contiguous and data.device_id == gpu == cuda.runtime.getDevice()):
            return None
        y = self.module.empty(rows, x.dtype)
        return y, data.ptr, y.data.ptr, cuda.get_current_stream().ptr


class Torch(Package):
    def __init__(self, module: Any) -> None:
        super().__init__(module)

        class Product(module.autograd.Function):  # type: ignore[misc]
            @staticmethod
            def forward(context: Any, product: Any, adjoint: bool, x: Tensor) -> Tensor:
                context.product, context.adjoint = product, adjoint
                context.real = not x.is_complex()
                return product(x, adjoint=adjoint)

            @staticmethod
            def backward(context: Any, slope: Tensor) -> tuple[None, None, Tensor]:
                gradient = Product.apply(context.product, not context.adjoint, slope)
                return None, None, gradient.real if context.real else gradient

            @staticmethod
            def jvp(context: Any, _product: None, _adjoint: None, tangent: Tensor) -> Tensor:
                return Product.apply(context.product, context.adjoint, tangent)

        self._product = Product

    def holds(self, x: Any) -> bool:
        return isinstance(x, self.module.Tensor) and x.layout == self.module.strided

    def arrays(self, matrix: Any) -> Arrays:
        if self.holds(matrix) or matrix.ndim != 2 or matrix.dense_dim():
            raise TypeError("a sparse tensor of two dimensions is needed")
        if matrix.requires_grad:
            raise ValueError("a plan gives no gradient for its matrix, so detach() that")
        csr = matrix if matrix.layout == self.module.sparse_csr else matrix.to_sparse_csr()
        return csr.crow_indices(), csr.col_indices(), csr.values()

    def matrix(self, arrays: Arrays, shape: tuple[int, int]) -> Any:
        return self.module.sparse_csr_tensor(*arrays, size=shape)

    def contiguous(self, x: Tensor, dtype: Any, copy: bool = False) -> Tensor:
        lazy = x.is_conj() or x.is_neg() or x._is_zerotensor()
        if not (copy or lazy) and x.dtype == dtype and x.is_contiguous():
            return x
        return self.module.empty(x.shape, dtype=dtype, device=x.device).copy_(x.detach())

    def empty(self, shape: tuple[int, ...], like: Tensor) -> Tensor:
        return like.new_empty(shape)

    def from_numpy(self, array: Array, like: Tensor) -> Tensor:
        return self.module.from_numpy(array).to(like.device)

    def place(self, x: Tensor) -> Place:
        return place_of(self.module.utils.dlpack.to_dlpack(x))

    def stream(self, x: Tensor) -> int:
        return int(self.module.cuda.current_stream(x.device).cuda_stream)

    def tracks(self, x: Tensor) -> bool:
        torch = self.module
        return self.holds(x) and bool(
            (x.requires_grad and torch.is_grad_enabled()) or torch.jit.is_tracing()
            or torch.autograd.forward_ad.unpack_dual(x).tangent is not None)

    def recorded(self, product: Callable[..., Tensor], x: Tensor) -> Tensor:
        return self._product.apply(product, False, x)

    def note_change(self, x: Tensor) -> None:
        x[:0].zero_()  # which counts a version, so that autograd refuses what it saved of x


@lru_cache(maxsize=None)
def _package_named(name: str) -> Package:
    return {"cupy": CuPy, "torch": Torch}[name](sys.modules[name])


def package_of(thing: Any) -> Optional[Package]:
    """For an array or a sparse matrix of either, or of a class derived from theirs."""
    for kind in type(thing).__mro__:
        name = kind.__module__.partition(".")[0]
        if name in ("cupy", "cupyx", "torch"):
            return _package_named("torch" if name == "torch" else "cupy")
    return None


def numpy_type(x: Tensor) -> np.dtype:
    dtype: np.dtype = np.dtype(str(x.dtype).rpartition(".")[2])
    return dtype
