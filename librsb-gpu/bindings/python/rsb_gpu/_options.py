"""Options, and what comes back through them: progress, warnings and the chance to cancel."""

import atexit
import ctypes
import os
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import Optional, Union

import numpy as np

from ._library import FilePath, Handle, Record, c, call, from_record

Option = Union[FilePath, bool, int, float]
Options = Mapping[str, Option]
Progress = Callable[[Record], Optional[bool]]

# rsbg_progress_function without its last argument, since a generator is sent one value.
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)

# A call that is not back by then is stuck in its caller's progress function, and so is harmless.
_EXIT_WAIT_SECONDS = 10

_calls_that_call_back: set[threading.Event] = set()  # each is set when its call returns
_exiting_thread: Optional[int] = None


def _outlives_python() -> bool:
    return _exiting_thread not in (None, threading.get_ident())


@atexit.register
def _end_callbacks() -> None:
    """A daemon thread would crash if it called back into an interpreter that is gone."""
    global _exiting_thread
    _exiting_thread = threading.get_ident()
    for returned in _calls_that_call_back.copy():
        returned.wait(_EXIT_WAIT_SECONDS)


os.register_at_fork(after_in_child=_calls_that_call_back.clear)


def _wants_to_cancel(event: Record, progress: Optional[Progress]) -> bool:
    if _outlives_python():
        raise SystemExit
    if "warning" in event:
        warnings.warn(event["warning"], RuntimeWarning)
        return False
    return bool(progress and progress(event))


def _listen(progress: Optional[Progress],
            raised: list[BaseException]) -> Generator[bool, int, None]:
    """Is sent each event, and yields whether to cancel.

    A signal that came during C's work raises its exception at the first instruction of Python. In
    a function no `try` has begun by then, but a generator resumes inside one.
    """
    cancel = False
    while True:
        try:
            while True:
                record = yield cancel
                cancel = bool(raised) or _wants_to_cancel(from_record(record), progress)
        except GeneratorExit:
            return
        except BaseException as exception:
            cancel = True
            raised.append(exception)


def _text(value: Option) -> bytes:
    if isinstance(value, (bool, np.bool_)):
        return b"yes" if value else b"no"
    return os.fsencode(value if isinstance(value, os.PathLike) else str(value))


@contextmanager
def c_options(options: Options, progress: Optional[Progress] = None) -> Iterator[Handle]:
    """An exception cannot cross C: one in a callback cancels the work, and is raised after it."""
    handle = Handle("options", "options_create")
    for key, value in options.items():
        call("options_set", handle, key.replace("_", "-").encode(), _text(value))
    raised: list[BaseException] = []
    listener = _listen(progress, raised)
    next(listener)
    callback, returned = _CALLBACK(listener.send), threading.Event()
    try:
        _calls_that_call_back.add(returned)
        if not _outlives_python():
            c.rsbg_options_set_progress(handle, callback, None)
        yield handle
    finally:
        _calls_that_call_back.discard(returned)
        returned.set()
        listener.close()
        if raised:
            raise raised[0] from None
