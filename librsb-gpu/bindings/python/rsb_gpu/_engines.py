"""The library's plans and triangles, kept in step with the entries that they stand for."""

import os
import threading
import weakref
from collections.abc import Callable
from ctypes import byref, c_char, c_void_p
from typing import Any, Optional

import numpy as np

from ._entries import Entries
from ._formats import Layout
from ._library import Array, ErrorStruct, Handle, call, unchecked
from ._options import Options, c_options

ROW_MAJOR = 1

# Fewer vectors would leave most of a register idle in that pass.
FEWEST_IN_ONE_PASS = 3

# The quickest way to the address of a writable array.
_address: Callable[[Any], Any] = (c_char * 0).from_buffer
_spmv, _spsv = unchecked("spmv"), unchecked("spsv")


def create_plan(matrix: Handle, profile: Handle, options: Options) -> Handle:
    with c_options(options) as handle:
        plan = Handle("plan", "plan_create", matrix, profile, handle)
    plan.lent = matrix.lent
    return plan


class Scalars:
    """Room for alpha and beta."""

    def __init__(self, dtype: np.dtype) -> None:
        self._room = room = np.empty(2, dtype)
        self._addresses = byref(_address(room[:1])), byref(_address(room[1:]))

    def holding(self, alpha: Any, beta: Any) -> tuple[Any, Any]:
        self._room[0], self._room[1] = alpha, beta
        return self._addresses


class Engine:
    """One plan or triangle of the library, in one type. It serves one call at a time."""

    kind: str

    def __init__(self, handle: Handle, entries: Entries, dtype: np.dtype) -> None:
        self.handle, self.dtype = handle, dtype
        self.entries: Optional[Entries] = entries  # None while it is not known what C holds
        self._matrix: Optional[tuple[Layout, Handle]] = None  # carries new values
        self._error = ErrorStruct()
        # These are in the form that ctypes would otherwise convert them to, on every call.
        self._pointer = c_void_p.from_param(handle._as_parameter_.value)
        self._error_pointer = byref(self._error)
        self._one, self._zero = (byref(_address(np.full(1, value, dtype))) for value in (1, 0))
        self._scalars = Scalars(dtype)

    def take(self, entries: Entries) -> None:
        if self._matrix and self._matrix[0] is entries.layout:
            entries.fill(self._matrix[1], self.dtype)
        else:
            self._matrix = entries.layout, entries.c_matrix(self.dtype)
        self.entries = None
        self.handle.lent += self._matrix[1].lent
        call(f"{self.kind}_update", self.handle, self._matrix[1])
        self.handle.lent = self._matrix[1].lent
        self.entries = entries

    def one_vector(self, op: int, x: Array, y: Array) -> None:
        """Both are contiguous, aligned and writable, of the engine's type and the right length."""
        raise NotImplementedError

    def many_vectors(self, op: int, x: Array, y: Array) -> None:
        """The same for the columns of two row-major arrays."""
        raise NotImplementedError

    def accumulate(self, op: int, alpha: Any, x: Array, beta: Any, y: Array) -> None:
        """y = alpha op(A) x + beta y, for one vector or many."""
        raise NotImplementedError


class PlanEngine(Engine):
    kind = "plan"

    def one_vector(self, op: int, x: Array, y: Array) -> None:
        if _spmv(self._pointer, op, self._one, _address(x), self._zero, _address(y),
                 self._error_pointer):
            raise self._error.exception()

    def many_vectors(self, op: int, x: Array, y: Array) -> None:
        count = x.shape[1]
        if count >= FEWEST_IN_ONE_PASS:
            self.accumulate(op, 1, x, 0, y)
            return
        column = np.empty(len(y), y.dtype)
        for n in range(count):
            self.one_vector(op, x[:, n].copy(), column)
            y[:, n] = column

    def accumulate(self, op: int, alpha: Any, x: Array, beta: Any, y: Array) -> None:
        alpha, beta = self._scalars.holding(alpha, beta)
        if x.ndim == 2:
            count = x.shape[1]
            call("spmm", self.handle, op, ROW_MAJOR, count, alpha, x, count, beta, y, count)
        elif _spmv(self._pointer, op, alpha, _address(x), beta, _address(y), self._error_pointer):
            raise self._error.exception()


class TriangleEngine(Engine):
    kind = "triangle"

    def one_vector(self, op: int, x: Array, y: Array) -> None:
        if _spsv(self._pointer, op, _address(x), _address(y), self._error_pointer):
            raise self._error.exception()

    def many_vectors(self, op: int, x: Array, y: Array) -> None:
        count = x.shape[1]
        call("spsm", self.handle, op, ROW_MAJOR, count, x, count, y, count)


class Engines:
    """The engines of one operator, one for each type that it has computed in.

    `entries` alone says what the operator is. An engine that is missing or holds other values is
    built or brought up to date before it is used, so no failure can leave half a change.
    """

    def __init__(self, entries: Entries, first: Engine,
                 build: Callable[[Entries, np.dtype], Engine]) -> None:
        self.entries = entries
        self.lock = threading.RLock()
        self._by_type = {first.dtype: first}
        self._build = build
        _all_engines.add(self)

    def current(self, dtype: np.dtype) -> Engine:
        """The caller holds the lock for as long as it uses the engine."""
        engine = self._by_type.get(dtype)
        if engine is None:
            engine = self._by_type[dtype] = self._build(self.entries, dtype)
        if engine.entries is not self.entries:
            engine.take(self.entries)
        return engine

    def update(self, change: Callable[[Entries], Entries]) -> None:
        with self.lock:
            entries = change(self.entries)
            engine = self._by_type.get(entries.dtype) or self.current(entries.dtype)
            engine.take(entries)
            self.entries = entries

    def recover_from_fork(self) -> None:
        """A thread that held the lock is gone, and has left its engine in the midst of a call."""
        if self.lock.acquire(blocking=False):
            self.lock.release()
        else:
            self.lock, self._by_type = threading.RLock(), {}


_all_engines: "weakref.WeakSet[Engines]" = weakref.WeakSet()


def _recover_all_from_fork() -> None:
    for engines in _all_engines:
        engines.recover_from_fork()


os.register_at_fork(after_in_child=_recover_all_from_fork)
