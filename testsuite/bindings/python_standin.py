"""As much of CuPy as plans use, over the stand-in GPU, whose memory NumPy can reach."""

import ctypes
import os
import sys
from contextlib import nullcontext
from ctypes import byref, c_int64, c_size_t, c_void_p
from types import SimpleNamespace

import numpy as np

from rsb_gpu._dlpack import tensor_in

ROCM = 10
hip = ctypes.CDLL(os.path.join(os.environ["RSBG_MODULE_PATH"], "rsb-gpu-hip.so"))
promote_types = np.promote_types


class Ledger(ctypes.Structure):
    _fields_ = [(name, c_int64) for name in
                "allocations alive waits launches stream_changes last_stream".split()]


ledger = Ledger.in_dll(hip, "standin_ledger")


class ndarray(np.ndarray):
    __module__ = "cupy"
    device = nullcontext()

    @property
    def data(self):
        return SimpleNamespace(ptr=self.ctypes.data, device_id=0)

    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        plain = [each.get() if isinstance(each, ndarray) else each for each in inputs]
        return asarray(getattr(ufunc, method)(*plain, **keywords))

    def __dlpack__(self, stream):
        assert stream == -1
        capsule = self.view(np.ndarray).__dlpack__()
        tensor_in(capsule).device_kind = ROCM
        return capsule

    def __reduce__(self):
        return asarray, (self.get(),)

    def astype(self, dtype, order):
        return asarray(self.get().astype(dtype, order))

    def get(self):
        return np.array(self.view(np.ndarray))


def empty(shape, dtype):
    address, size = c_void_p(), int(np.prod(shape)) * np.dtype(dtype).itemsize
    assert hip.hipMalloc(byref(address), c_size_t(size + 1)) == 0
    return ndarray(shape, dtype, (ctypes.c_char * size).from_address(address.value))


def asarray(array):
    there = empty(np.shape(array), np.asarray(array).dtype)
    there[...] = array
    return there


class csr_matrix:
    __module__ = "cupyx.scipy.sparse"

    def __init__(self, arrays, shape):
        (self.data, self.indices, self.indptr), self.shape = arrays, shape

    def tocsr(self):
        return self


class Stream:
    current = SimpleNamespace(ptr=0)

    def __enter__(self):
        address = c_void_p()
        assert hip.hipStreamCreate(byref(address)) == 0
        self.ptr, self.before, Stream.current = address.value, Stream.current, self
        return self

    def __exit__(self, *_):
        Stream.current = self.before


cuda = SimpleNamespace(get_current_stream=lambda: Stream.current,
                       runtime=SimpleNamespace(getDevice=lambda: 0))
sys.modules["cupy"] = sys.modules["cupyx.scipy.sparse"] = sys.modules[__name__]
