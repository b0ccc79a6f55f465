"""The C interface through ctypes: loading, statuses, handles and records."""

import ctypes
import os
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_uint, c_void_p
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, Union

import numpy as np

Array = np.ndarray
FilePath = Union[str, "os.PathLike[str]"]
Record = dict[str, Any]

_ABSENT, _BOOLEAN, _INTEGER, _REAL, _TEXT, _LIST, _MAP = range(7)


class Error(Exception):
    """A call failed. `status` is its rsbg_status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.status, str(self)), vars(self)


class ErrorStruct(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 512)]

    def exception(self) -> Error:
        return Error(self.status, self.message.decode(errors="replace"))


_P = c_void_p

# The arguments, before the last, of the functions that return a status.
_CHECKED: dict[str, list[Any]] = {
    "options_create": [_P],
    "options_set": [_P, c_char_p, c_char_p],
    "matrix_from_arrays": [_P, c_int, c_int, c_int64, c_int64, c_int64, _P, _P, _P, c_uint, _P],
    "matrix_describe": [_P, _P],
    "matrix_from_device_csr": [_P, c_int, c_int64, c_int64, c_int64, _P, _P, _P, c_uint, _P, _P],
    "matrix_set_device_values": [_P, _P, _P],
    "matrix_diagonal": [_P, _P],
    "matrix_set_values": [_P, _P],
    "matrix_export": [_P, _P, _P, _P, c_uint],
    "matrix_ordering": [_P, _P, c_uint],
    "profile_load": [_P, c_char_p],
    "profile_save": [_P, c_char_p],
    "profile_train": [_P, _P],
    "profile_describe": [_P, _P],
    "predict": [_P, _P, _P, _P],
    "measure": [_P, _P, _P, _P],
    "devices_describe": [_P],
    "plan_create": [_P, _P, _P, _P],
    "plan_update": [_P, _P],
    "plan_describe": [_P, _P],
    "triangle_create": [_P, _P, c_uint, _P],
    "triangle_update": [_P, _P],
    "triangle_predict": [_P, _P, c_uint, _P, _P],
    "spsm": [_P, c_int, c_int, c_int64, _P, c_int64, _P, c_int64],
    "spmm": [_P, c_int, c_int, c_int64, _P, _P, c_int64, _P, _P, c_int64],
    "spmm_device": [_P, c_int, c_int, c_int64, _P, _P, c_int64, _P, _P, c_int64, _P],
}

# The result and the arguments of the others.
_PLAIN: dict[str, list[Any]] = {
    "version": [c_char_p],
    "matrix_entries": [c_int64, _P],
    "record_kind": [c_int, _P],
    "record_count": [c_int64, _P],
    "record_at": [_P, _P, c_int64],
    "record_key": [c_char_p, _P, c_int64],
    "record_number": [c_double, _P, c_char_p],
    "record_text": [c_char_p, _P, c_char_p],
    "options_set_progress": [None, _P, _P, _P],
    **{f"{kind}_free": [None, _P]
       for kind in ("record", "options", "matrix", "profile", "plan", "triangle")},
}


def _load() -> ctypes.CDLL:
    """A wheel has the library beside this file, and `make install` leaves a link to it there."""
    beside = Path(__file__).with_name("librsb-gpu.so.0")
    library = ctypes.CDLL(str(beside.resolve()) if beside.exists() else beside.name)
    checked = {name: [c_int, *types, POINTER(ErrorStruct)] for name, types in _CHECKED.items()}
    for name, (result, *arguments) in {**checked, **_PLAIN}.items():
        function = getattr(library, f"rsbg_{name}")
        function.restype, function.argtypes = result, arguments
    return library


c = _load()


def call(name: str, *arguments: Any) -> None:
    """Arrays become addresses here: ctypes would turn a KeyboardInterrupt into its own error."""
    plain = [value.ctypes.data if isinstance(value, np.ndarray) else value for value in arguments]
    error = ErrorStruct()
    if getattr(c, f"rsbg_{name}")(*plain, byref(error)):
        raise error.exception()


def unchecked(name: str) -> Callable[..., int]:
    """The function with no conversion of arguments, which must be ctypes objects or C ints."""
    return c[f"rsbg_{name}"]


class _Owner:
    """Calls `free` as it dies, with no Python frame in which a KeyboardInterrupt would be lost."""

    __del__ = property(attrgetter("free"))

    def __init__(self, free: Callable[[], None]) -> None:
        self.free = free


class Handle:
    """An object that the C function `constructor` makes, and that is freed with this one.

    The cycle collector does not look into arrays. An owner in one therefore outlives all that can
    still reach the handle: exit handlers, daemon threads, and other objects' `__del__`.
    """

    lent: tuple[Array, ...] = ()  # arrays that the object may read, and that never change

    def __init__(self, kind: str, constructor: str, *arguments: Any) -> None:
        self._as_parameter_ = pointer = c_void_p()
        self._owner = np.array(_Owner(partial(getattr(c, f"rsbg_{kind}_free"), pointer)))
        call(constructor, byref(pointer), *arguments)

    def __reduce__(self) -> str:
        raise TypeError("a handle of the C library cannot be copied or pickled")


def from_record(record: Any) -> Any:
    kind = c.rsbg_record_kind(record)
    if kind in (_LIST, _MAP):
        places = range(c.rsbg_record_count(record))
        items = [from_record(c.rsbg_record_at(record, i)) for i in places]
        if kind == _LIST:
            return items
        return {c.rsbg_record_key(record, i).decode(): items[i] for i in places}
    if kind == _TEXT:
        return os.fsdecode(c.rsbg_record_text(record, None))
    if kind == _ABSENT:
        return None
    return {_BOOLEAN: bool, _INTEGER: int, _REAL: float}[kind](c.rsbg_record_number(record, None))


def ask(function: str, *arguments: Any) -> Record:
    """The record that a C function gives, as a dictionary."""
    record: Record = from_record(Handle("record", function, *arguments))
    return record
