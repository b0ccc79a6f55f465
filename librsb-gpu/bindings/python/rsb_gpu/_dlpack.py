"""Where another package's array lies, read from its DLPack capsule."""

import ctypes
from ctypes import c_char_p, c_int32, c_uint64, c_void_p, py_object
from typing import Any, NamedTuple, Optional

_HOST_KINDS = (1, 3, 11)  # plain, and pinned by CUDA or ROCm
_GPU_KINDS = (2, 10, 13)  # CUDA, ROCm, and CUDA's managed memory

_contents = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi))


class Tensor(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("device_kind", c_int32), ("device", c_int32),
                ("axes", c_int32), ("type", c_int32), ("shape", c_void_p), ("strides", c_void_p),
                ("offset", c_uint64)]


class Place(NamedTuple):
    address: int
    gpu: Optional[int]


def tensor_in(capsule: Any) -> Tensor:
    """It lasts as long as the capsule, which is not consumed."""
    return Tensor.from_address(_contents(capsule, b"dltensor"))


def place_of(capsule: Any) -> Place:
    tensor = tensor_in(capsule)
    if tensor.device_kind not in _HOST_KINDS + _GPU_KINDS:
        raise ValueError("arrays must be on the host, or on a GPU of CUDA or ROCm")
    return Place((tensor.data or 0) + tensor.offset,
                 tensor.device if tensor.device_kind in _GPU_KINDS else None)
