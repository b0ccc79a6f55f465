"""The life of a process: signals, forks and the exit."""

import ctypes
import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import unittest
import warnings
from functools import partial
from unittest import mock

import numpy as np
from numpy.testing import assert_array_equal

import rsb_gpu
from python_samples import grid, integers, solvable

PATIENCE = 30  # seconds, after which a process is taken to hang
CANCELLED = 9


def in_a_forked_worker(work):
    """The worker inherits `work`, with all that it refers to."""
    global inherited
    inherited = work
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of a fork beside threads
        with multiprocessing.get_context("fork").Pool(1) as pool:
            return pool.apply_async(run_inherited).get(PATIENCE)


def run_inherited():
    return inherited()


class Interrupts(unittest.TestCase):
    def interrupted(self, work, handler=signal.default_int_handler, exception=KeyboardInterrupt):
        """Sends a signal from C, just before the long call: it is then pending, as one that comes
        during the work would be, when the callback is entered."""
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, handler))
        library = rsb_gpu._library.c
        names = ("rsbg_plan_create", "rsbg_measure", "rsbg_profile_train")
        signalling = {name: after_a_signal(getattr(library, name)) for name in names}
        with mock.patch.multiple(library, **signalling), \
                mock.patch("sys.unraisablehook") as lost, self.assertRaises(exception) as caught:
            work()
        lost.assert_not_called()
        self.assertEqual(caught.exception.__context__.status, CANCELLED)

    def test_tuning(self):
        self.interrupted(lambda: rsb_gpu.Plan(grid(20), effort="exhaustive"))

    def test_measuring(self):
        self.interrupted(lambda: rsb_gpu.measure(grid(20), effort="exhaustive"))

    @unittest.skipUnless(os.environ["CAN_TRAIN"] == "yes", "built without GSL")
    def test_training(self):
        self.interrupted(lambda: rsb_gpu.Profile().train(quick=True, threads=1))

    def test_a_handler_of_the_user(self):
        self.interrupted(lambda: rsb_gpu.measure(grid(20), effort="exhaustive"),
                         lambda *_: sys.exit(), SystemExit)


def after_a_signal(function):
    """`map` makes both calls with no instruction of Python between them."""
    def signal_and_call(*arguments):
        calls = [partial(ctypes.CDLL(None)["raise"], int(signal.SIGINT)),
                 partial(function, *arguments)]
        return list(map(partial.__call__, calls))[1]
    return signal_and_call


class Forks(unittest.TestCase):
    """The matrices are too small for the library's threads."""

    def test_an_error_comes_back_from_a_worker(self):
        with self.assertRaisesRegex(rsb_gpu.Error, "^[^(]*colour") as caught:
            in_a_forked_worker(lambda: rsb_gpu.Plan(grid(3), colour="red"))
        self.assertEqual(caught.exception.status, 1)
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).args, caught.exception.args)

    def test_a_child_does_not_wait_for_a_thread_that_it_lacks(self):
        a, x = solvable(), integers(12)
        for ours in (rsb_gpu.Plan(a, threads=1), rsb_gpu.TriangularInverse(a, threads=1)):
            ours.update(2 * a)
            expected, values = ours @ x, SlowValues(a.data)
            thread = threading.Thread(target=ours.update, args=(values,))
            thread.start()
            try:
                self.assertTrue(values.asked.wait(PATIENCE))
                before, after = in_a_forked_worker(lambda: (ours @ x, ours.update(a) or ours @ x))
            finally:
                values.allowed.set()
                thread.join()
            assert_array_equal(before, expected)
            assert_array_equal(after, ours @ x)


class SlowValues:
    """Holds up an update, which has the plan's lock by then."""

    def __init__(self, values):
        self.values, self.asked, self.allowed = values, threading.Event(), threading.Event()

    def __array__(self, dtype=None, copy=None):
        self.asked.set()
        self.allowed.wait()
        return self.values


class ForksAfterThreads(unittest.TestCase):
    def test_a_worker_multiplies_and_solves(self):
        a, x = grid(300), integers(90000)
        plan, inverse = rsb_gpu.Plan(a, threads=2), rsb_gpu.TriangularInverse(a, threads=2)
        self.assertEqual(plan.describe()["threads"], 2)
        assert_array_equal(plan @ x, a @ x)
        solution = inverse @ x
        *products, solved = in_a_forked_worker(lambda: (
            plan @ x, rsb_gpu.Plan(a, threads=2) @ x, rsb_gpu.Plan(a, threads=1) @ x, inverse @ x))
        assert_array_equal(products, [a @ x] * 3)
        assert_array_equal(solved, solution)


class Lifetimes(unittest.TestCase):
    def test_a_plan_is_freed_with_its_last_user_and_not_before(self):
        a, products = grid(3), []

        class User:
            def __del__(self):
                products.append((self.plan @ np.ones(9), free.call_count))

        library = rsb_gpu._library.c
        with mock.patch.object(library, "rsbg_plan_free", wraps=library.rsbg_plan_free) as free:
            plan, user = rsb_gpu.Plan(a), User()
            user.plan, user.cycle = plan, user
            del plan, user
            gc.collect()
        assert_array_equal(products[0][0], a @ np.ones(9))
        self.assertEqual((products[0][1], free.call_count), (0, 1))

    def test_use_while_python_exits(self):
        script = os.path.join(os.path.dirname(__file__), "python_exit.py")
        ended = subprocess.run([sys.executable, "-B", script], capture_output=True, text=True,
                               timeout=PATIENCE, env={**os.environ, "MALLOC_PERTURB_": "165"})
        self.assertEqual((ended.returncode, ended.stdout), (0, "atexit\n"), ended.stderr)
        self.assertNotIn("Traceback", ended.stderr)


unittest.main()
