"""The C interface through ctypes: loading, statuses, records, options and handles."""

import ctypes
import os
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_uint, c_void_p
from pathlib import Path
from typing import Any, Optional, Union

FilePath = Union[str, "os.PathLike[str]"]
Option = Union[FilePath, bool, int, float]
Record = dict[str, Any]
Progress = Callable[[Record], Optional[bool]]

_ABSENT, _BOOLEAN, _INTEGER, _REAL, _TEXT, _LIST, _MAP = range(7)


class Error(Exception):
    """A call failed. `status` is its rsbg_status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class _ErrorStruct(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 512)]


_P = c_void_p
_PROGRESS = ctypes.CFUNCTYPE(c_int, _P, _P)

# The arguments, before the last, of the functions that return a status.
_CHECKED: dict[str, list[Any]] = {
    "options_create": [_P],
    "options_set": [_P, c_char_p, c_char_p],
    "matrix_from_arrays": [_P, c_int, c_int, c_int64, c_int64, c_int64, _P, _P, _P, c_uint, _P],
    "matrix_describe": [_P, _P],
    "matrix_set_values": [_P, _P],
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
    "spmv": [_P, c_int, _P, _P, _P, _P],
    "spmm": [_P, c_int, c_int, c_int64, _P, _P, c_int64, _P, _P, c_int64],
}

# The result and the arguments of the others.
_PLAIN: dict[str, list[Any]] = {
    "version": [c_char_p],
    "record_kind": [c_int, _P],
    "record_count": [c_int64, _P],
    "record_at": [_P, _P, c_int64],
    "record_key": [c_char_p, _P, c_int64],
    "record_number": [c_double, _P, c_char_p],
    "record_text": [c_char_p, _P, c_char_p],
    "options_set_progress": [None, _P, _PROGRESS, _P],
    **{f"{kind}_free": [None, _P]
       for kind in ("record", "options", "matrix", "profile", "plan", "triangle")},
}


def _load() -> ctypes.CDLL:
    """`make install` leaves a link to the library beside this file."""
    beside = Path(__file__).with_name("librsb-gpu.so.0")
    library = ctypes.CDLL(str(beside.resolve()) if beside.exists() else beside.name)
    checked = {name: [c_int, *types, POINTER(_ErrorStruct)] for name, types in _CHECKED.items()}
    for name, (result, *arguments) in {**checked, **_PLAIN}.items():
        function = getattr(library, f"rsbg_{name}")
        function.restype, function.argtypes = result, arguments
    return library


c = _load()


def call(name: str, *arguments: Any) -> None:
    error = _ErrorStruct()
    if getattr(c, f"rsbg_{name}")(*arguments, byref(error)):
        raise Error(error.status, error.message.decode(errors="replace"))


class Handle:
    """An object that the C function `constructor` makes, and that is freed with this one."""

    def __init__(self, kind: str, constructor: str, *arguments: Any) -> None:
        self._as_parameter_ = c_void_p()
        call(constructor, byref(self._as_parameter_), *arguments)
        weakref.finalize(self, getattr(c, f"rsbg_{kind}_free"), self._as_parameter_)

    def __reduce__(self) -> str:
        raise TypeError("objects of librsb-gpu cannot be copied or pickled")


def _convert(record: Any) -> Any:
    kind = c.rsbg_record_kind(record)
    if kind in (_LIST, _MAP):
        places = range(c.rsbg_record_count(record))
        items = [_convert(c.rsbg_record_at(record, i)) for i in places]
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
    record: Record = _convert(Handle("record", function, *arguments))
    return record


def _text(value: Option) -> bytes:
    if isinstance(value, bool):
        return b"yes" if value else b"no"
    return os.fsencode(value if isinstance(value, os.PathLike) else str(value))


@contextmanager
def c_options(options: Mapping[str, Option],
              progress: Optional[Progress] = None) -> Iterator[Handle]:
    """An exception cannot cross C: one in `progress` cancels the work, and is raised after it."""
    handle = Handle("options", "options_create")
    for key, value in options.items():
        call("options_set", handle, key.replace("_", "-").encode(), _text(value))
    raised: list[BaseException] = []

    def report(record: int, _: int) -> bool:
        try:
            event = _convert(record)
            if "warning" in event:
                warnings.warn(event["warning"], RuntimeWarning)
                return False
            return bool(progress and progress(event))
        except BaseException as exception:
            raised.append(exception)
            return True

    callback = _PROGRESS(report)
    c.rsbg_options_set_progress(handle, callback, None)
    try:
        yield handle
    finally:
        if raised:
            raise raised[0] from None
