"""Exits with plans in use: by an early exit handler, and by daemon threads."""

import atexit
import ctypes
import os
import threading


@atexit.register
def handler_that_runs_last():
    if (plan @ x == y).all() and (rsb_gpu.Plan(matrix) @ x == y).all() and (inverse @ x == z).all():
        print("atexit", flush=True)


import numpy as np  # noqa: E402
import rsb_gpu  # noqa: E402
from python_samples import grid  # noqa: E402


def repeat_in_a_daemon(work):
    """`work` is given a function with which to say that it is under way."""
    def repeat():
        while True:
            work(started.set)

    started = threading.Event()
    threading.Thread(target=repeat, daemon=True).start()
    started.wait()


a, x = grid(100), np.ones(10000)
matrix = rsb_gpu.Matrix(a)
plan, inverse = rsb_gpu.Plan(matrix), rsb_gpu.TriangularInverse(matrix)
y, z = a @ x, inverse @ x

repeat_in_a_daemon(lambda started: (plan @ x, started()))
repeat_in_a_daemon(lambda started: (inverse @ x, started()))
repeat_in_a_daemon(lambda started: (rsb_gpu.Plan(matrix), started()))
if os.environ["CAN_TRAIN"] == "yes":
    repeat_in_a_daemon(lambda started: rsb_gpu.Profile().train(lambda _: started(), threads=1))

# The process lingers after Python has gone, as it does where other libraries have work at exit.
libc = ctypes.CDLL(None)
libc["__cxa_atexit"](libc.usleep, ctypes.c_void_p(500000), None)
