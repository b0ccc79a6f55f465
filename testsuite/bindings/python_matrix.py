"""A plan in its matrix's place: transposes, what it can tell, out=, and copies."""

import copy
import itertools
import multiprocessing
import operator
import os
import pickle
import tempfile
import unittest

import numpy as np
import scipy.sparse as sp
from numpy.testing import assert_array_equal

import rsb_gpu
from python_samples import TYPES, integers, solvable, sparse, untidy


def views(plan, a):
    return [(plan, a), (plan.T, a.T), (plan.H, a.T.conj()), (plan.T.H, a.conj()), (plan.H.H, a)]


class StandsIn(unittest.TestCase):
    def test_every_view_answers_as_its_matrix(self):
        for dtype in TYPES:
            whole = sparse(dtype=dtype) + sp.eye(70, 50, dtype=dtype) * integers((), dtype)
            for plan, a in views(rsb_gpu.Plan(untidy(whole)), whole):
                x, u = integers(a.shape[1], complex), integers((a.shape[0], 3), dtype)
                self.assertEqual((plan.shape, plan.nnz), (a.shape, a.nnz))
                assert_array_equal(plan @ x, a @ x)
                assert_array_equal(plan.rmatmat(u), a.T.conj() @ u)
                assert_array_equal(plan.diagonal(), a.diagonal())
                self.assertEqual(plan.trace(), a.diagonal().sum())
                self.assertEqual(plan.tocsr().format, "csr")
                assert_array_equal(plan.tocsr().toarray(), a.toarray())

    def test_a_declared_triangle_counts_twice(self):
        a = sparse(30, 30)
        plan = rsb_gpu.Plan(sp.tril(a), symmetry="symmetric")
        whole = sp.tril(a) + sp.tril(a, -1).T
        self.assertEqual(plan.nnz, whole.nnz)
        assert_array_equal(plan.tocsr().toarray(), whole.toarray())

    def test_views_follow_updates(self):
        a = sparse()
        plan = rsb_gpu.Plan(a)
        transpose = plan.T
        plan.update(2 * a)
        assert_array_equal(transpose @ np.ones(70), 2 * a.T @ np.ones(70))
        assert_array_equal(transpose.diagonal(), 2 * a.diagonal())
        self.assertRaisesRegex(ValueError, "follows", transpose.update, a.T)

    def test_it_describes_itself(self):
        plan = rsb_gpu.Plan(sparse(), variant="csr")
        self.assertRegex(repr(plan.T), rf"^<70x50 Plan.T of {plan.nnz} double entries: csr on cpu, "
                         r"[\d.]+ us a product by the built-in model>$")


class Out(unittest.TestCase):
    def test_every_layout_and_type(self):
        for dtype, vectors, columns, step in itertools.product(TYPES, TYPES, ((), (3,)), (1, 2)):
            whole = sparse(dtype=dtype)
            for plan, a in views(rsb_gpu.Plan(whole), whole)[:4]:
                x = integers((a.shape[1], *columns), vectors)
                expected = a @ x
                out = integers((step * len(expected), *columns), expected.dtype)[::step]
                expected = 2 * expected - 3 * out
                self.assertIs((plan.matmat if columns else plan.matvec)(x, out, 2, -3), out)
                assert_array_equal(out, expected)

    def test_without_beta_out_is_not_read(self):
        a, x = sparse(), integers(70)
        for out in np.full(50, np.nan), np.full(50, np.nan, complex):
            assert_array_equal(rsb_gpu.Plan(a).rmatvec(x, out=out), a.T @ x)

    def test_out_may_be_x(self):
        a, x = sparse(50), integers(50)
        expected = a @ x + x
        assert_array_equal(rsb_gpu.Plan(a).dot(x, out=x, beta=1), expected)

    def test_mistakes(self):
        plan, x, frozen = rsb_gpu.Plan(sparse()), np.ones(50), np.ones(70)
        frozen.flags.writeable = False
        assert_array_equal(plan.matvec(x, alpha=2j), 2j * (plan @ x))
        self.assertRaises(TypeError, plan.matvec, x, np.ones(70), 2j)
        self.assertRaisesRegex(ValueError, "beta", plan.matvec, x, beta=1)
        for out in np.ones(69), np.ones((70, 2)), frozen, [0] * 70:
            self.assertRaises(ValueError, plan.matvec, x, out)


class Copies(unittest.TestCase):
    def test_they_are_equal_and_apart(self):
        a, x = solvable(dtype=complex), integers(12)
        for make, duplicate in itertools.product(
                (rsb_gpu.Plan, rsb_gpu.TriangularInverse),
                (copy.copy, copy.deepcopy, lambda old: pickle.loads(pickle.dumps(old)))):
            first = make(duplicate(rsb_gpu.Matrix(-a)))
            first.update(a)
            first.note = "kept"
            second, adjoint = duplicate(first), duplicate(first.H)
            first.update(-a)
            assert_array_equal(second @ x, make(a) @ x)
            self.assertEqual(second.note, "kept")
            self.assertIs(second.dtype, a.dtype)
            assert_array_equal(adjoint @ x, make(a).H @ x)

    def test_options_and_the_profile_go_along(self):
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "profile")
            profile = rsb_gpu.Profile(
                os.path.join(os.environ["srcdir"], "testsuite/formats/format-1.profile"))
            profile.save(path)
            pickled = pickle.dumps(rsb_gpu.Plan(sparse(), path, variant="2x3"))
        self.assertEqual(pickle.loads(pickled).describe()["name"], "2x3")
        self.assertEqual(pickle.loads(pickle.dumps(profile)).describe()["models"],
                         profile.describe()["models"])

    def test_workers_that_share_no_memory(self):
        a, x = sparse(), integers(50)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            assert_array_equal(pool.apply(operator.matmul, (rsb_gpu.Plan(a), x)), a @ x)


if __name__ == "__main__":
    unittest.main()
