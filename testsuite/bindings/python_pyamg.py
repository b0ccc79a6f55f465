"""A PyAMG hierarchy with plans takes the steps that it took without."""

import copy
import pickle
import unittest

import numpy as np
import pyamg
from numpy.testing import assert_allclose

import rsb_gpu

SMOOTHERS = ["presmoother", "postsmoother"]


def residuals(hierarchy, **settings):
    a, found = hierarchy.levels[0].A, []
    b = np.random.default_rng(1).random(a.shape[0]).astype(a.dtype)
    hierarchy.solve(b, maxiter=4, tol=1e-30, residuals=found, **settings)
    return found


def elastic(**settings):
    a, motions = pyamg.gallery.linear_elasticity((48, 48))
    return pyamg.smoothed_aggregation_solver(a, motions, **settings)


class Hierarchies(unittest.TestCase):
    def check(self, hierarchy, replaced, cycles=20, tolerance=1e-8):
        ways = {}, {"cycle": "W"}, {"accel": "gmres"}
        before = [residuals(hierarchy, **way) for way in ways]
        done = rsb_gpu.accelerate(hierarchy, cycles)
        self.assertEqual((done[0], done[-1]), (replaced, []))
        for way, expected in zip(ways, before):
            assert_allclose(residuals(hierarchy, **way), expected, tolerance, 1e-12 * expected[0])

    def test_the_defaults(self):
        poisson = pyamg.gallery.poisson((120, 120), format="csr")
        self.check(elastic(), ["A", *SMOOTHERS])
        self.check(pyamg.ruge_stuben_solver(poisson), ["A", *SMOOTHERS, "P", "R"], 100)
        self.check(pyamg.smoothed_aggregation_solver(poisson.astype("f")), ["A", *SMOOTHERS],
                   tolerance=0.05)
        self.check(pyamg.smoothed_aggregation_solver(pyamg.gallery.gauge_laplacian(90, beta=0.1)),
                   ["A", *SMOOTHERS])

    def test_other_smoothers(self):
        for name in "gauss_seidel", "block_gauss_seidel":
            self.check(elastic(presmoother=(name, {"sweep": "forward", "iterations": 2}),
                               postsmoother=(name, {"sweep": "backward"})), ["A", *SMOOTHERS])
        self.check(elastic(presmoother="jacobi", postsmoother="block_jacobi"), ["A", *SMOOTHERS])
        self.check(elastic(presmoother="chebyshev", postsmoother=("sor", {"omega": 0.9})), ["A"])

    def test_a_zero_on_the_diagonal_is_left_to_pyamg(self):
        a = pyamg.gallery.poisson((120, 120), format="csr")
        hierarchy = pyamg.ruge_stuben_solver(a, postsmoother=("jacobi", {"withrho": False}))
        hierarchy.levels[0].A[7, 7] = 0
        self.check(hierarchy, ["A"])

    def test_so_is_an_inexact_inverse(self):
        a = elastic().levels[0].A
        rough = "block_jacobi", {"Dinv": 0.8 * pyamg.util.utils.get_block_diag(a, 2, True)}
        self.check(elastic(presmoother=[rough, "jacobi"]), ["A", "postsmoother"])

    def test_only_where_it_pays(self):
        self.check(elastic(), [], cycles=2)
        self.check(pyamg.ruge_stuben_solver(pyamg.gallery.poisson((20, 20), format="csr")), [])

    def test_the_matrix_is_still_one(self):
        hierarchy = elastic()
        a, x = hierarchy.levels[0].A, np.arange(hierarchy.levels[0].A.shape[0], dtype=float)
        rsb_gpu.accelerate(hierarchy)
        planned = hierarchy.levels[0].A
        self.assertFalse(hasattr(a, "plan"))
        for same in planned, copy.deepcopy(planned), pickle.loads(pickle.dumps(planned)):
            assert_allclose(same @ x, a @ x, atol=1e-4)
        assert_allclose((2 * planned) @ x, 2 * (a @ x))
        planned.plan.update(3 * a)
        assert_allclose(planned @ x, 3 * (a @ x), atol=1e-4)


if __name__ == "__main__":
    unittest.main()
