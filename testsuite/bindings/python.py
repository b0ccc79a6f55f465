import os
import pathlib
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from scipy.sparse.linalg import lsqr

import rsb_gpu
from python_samples import integers, sparse


class Products(unittest.TestCase):
    def test_every_type_and_operation_equals_scipy(self):
        for dtype in (np.float32, np.float64, np.complex64, np.complex128):
            a = sparse(dtype=dtype)
            plan = rsb_gpu.Plan(a)
            for ours, theirs in ((plan, a), (plan.T, a.T), (plan.H, a.conj().T)):
                for shape in ((), (1,), (5,)):
                    x = integers((theirs.shape[1], *shape), dtype)
                    assert_array_equal(ours @ x, theirs @ x)
                    self.assertEqual((ours @ x).dtype, dtype)

    def test_any_format_and_index_width(self):
        a, x = sparse(), integers(50)
        wide = a.copy()
        wide.indices, wide.indptr = a.indices.astype(np.int64), a.indptr.astype(np.int64)
        for form in (a.tocoo(), a.tocsc(), a.tobsr((2, 5)), a.astype(int), wide):
            assert_array_equal(rsb_gpu.Plan(form) @ x, a @ x)

    def test_vectors_of_any_stride_and_type(self):
        a = sparse()
        plan = rsb_gpu.Plan(a)
        for x in (integers(100)[::2], integers((4, 50)).T, integers(50, int),
                  integers(50, complex), list(range(50))):
            assert_array_equal(plan @ x, a @ x)

    def test_symmetry_from_both_triangles_or_one(self):
        b, x = sparse(50, 50, complex), integers(50, complex)
        for symmetry, a in (("symmetric", b + b.T), ("hermitian", b + b.conj().T),
                            ("skew", b - b.T)):
            for given in (a, sp.tril(a)):
                assert_array_equal(rsb_gpu.Plan(rsb_gpu.Matrix(given, symmetry)) @ x, a @ x)

    def test_new_values(self):
        a, x = sparse(), integers(50)
        plan = rsb_gpu.Plan(a, updates=True)
        plan.update(3 * a)
        assert_array_equal(plan @ x, 3 * a @ x)
        self.assertRaisesRegex(ValueError, "pattern", plan.update, sparse())
        self.assertRaises(TypeError, plan.update, 1j * a)

    def test_a_plan_that_starts_as_csr_converts_and_outlives_its_source(self):
        a = sp.diags([1.0, -2.0, 3.0], [-1, 0, 1], shape=(20000, 20000), format="csr")
        x = integers(20000)
        plan, expected = rsb_gpu.Plan(a, calls="auto"), a @ x
        a.data[:] = 0
        self.assertEqual(plan.describe()["variant"], "csr")
        for _ in range(1000):
            assert_array_equal(plan @ x, expected)
        self.assertNotEqual(plan.describe()["variant"], "csr")

    def test_a_solver_that_needs_the_adjoint(self):
        a, x = sparse(), integers(50)
        np.testing.assert_allclose(lsqr(rsb_gpu.Plan(a), a @ x, atol=0, btol=0)[0], x, atol=1e-6)

    def test_threads_may_share_a_plan(self):
        a, xs = sparse(), integers((40, 50))
        with ThreadPoolExecutor(4) as pool:
            assert_array_equal(list(pool.map(rsb_gpu.Plan(a).matvec, xs)), (a @ xs.T).T)


class Solves(unittest.TestCase):
    def test_either_part_in_every_type_and_operation(self):
        for dtype in (np.float32, np.float64, np.complex64, np.complex128):
            b = sparse(50, 50, dtype)
            a = sp.csr_matrix(b - sp.diags(b.diagonal() - 2), dtype=dtype)
            for lower, part in ((True, sp.tril(a)), (False, sp.triu(a))):
                inverse = rsb_gpu.TriangularInverse(a, lower)
                for ours, t in ((inverse, part), (inverse.T, part.T), (inverse.H, part.conj().T)):
                    for x in (integers(50, dtype), integers((50, 9), dtype)):
                        assert_array_equal(ours @ (t @ x), x)

    def test_a_unit_diagonal_and_new_values(self):
        a, x = sp.tril(sparse(50), -1, "csr"), integers(50)
        self.assertRaisesRegex(rsb_gpu.Error, "pivot in row 0", rsb_gpu.TriangularInverse, a)
        plain = rsb_gpu.TriangularInverse(a, unit_diagonal=True, plain_only=True)
        self.assertRaisesRegex(rsb_gpu.Error, "plain solves only", plain.rmatvec,
                               np.ones(a.shape[0]))
        inverse = rsb_gpu.TriangularInverse(a, unit_diagonal=True)
        inverse.update(2 * a)
        assert_array_equal(inverse @ (2 * a @ x + x), x)
        self.assertEqual(inverse.predict()["entries"], a.nnz + 50)


class Choices(unittest.TestCase):
    def test_the_plan_is_the_predicted_or_the_pinned_variant(self):
        a = sparse()
        candidates = rsb_gpu.predict(a, device="cpu")["candidates"]
        self.assertEqual(rsb_gpu.Plan(a).describe()["name"], candidates[0]["name"])
        last = candidates[-1]["name"]
        self.assertEqual(rsb_gpu.Plan(a, variant=last).describe()["name"], last)
        self.assertGreater(rsb_gpu.measure(a, variant=last)["candidates"][0]["seconds"], 0)

    def test_an_ordering_makes_a_shuffled_chain_a_band(self):
        order = np.random.default_rng(1).permutation(50)
        chain = sp.diags([1.0, 2.0, 1.0], [-1, 0, 1], (50, 50)).tocsr()[order][:, order]
        found = rsb_gpu.ordering(chain)
        band = chain[found][:, found].tocoo()
        self.assertEqual(abs(band.row - band.col).max(), 1)
        self.assertRaisesRegex(rsb_gpu.Error, "square", rsb_gpu.ordering, chain[:7])

    def test_devices(self):
        self.assertIs(rsb_gpu.devices()["devices"][0]["available"], True)
        self.assertRaises(rsb_gpu.Error, rsb_gpu.Plan, sparse(), device="hip:999")

    @unittest.skipUnless(os.environ["CAN_TRAIN"] == "yes", "built without GSL")
    def test_progress_cancels_training_and_passes_exceptions_on(self):
        profile = rsb_gpu.Profile()
        self.assertRaisesRegex(rsb_gpu.Error, "cancel", profile.train, lambda event: True)
        self.assertRaises(KeyError, profile.train, lambda event: event["absent"])

    def test_a_profile_comes_back(self):
        rsb_gpu.Profile().save("empty.profile")
        self.assertEqual(rsb_gpu.Profile("empty.profile").describe()["models"], [])

    def test_a_path_stands_for_a_profile(self):
        a = sparse(50) + 9 * sp.identity(50)
        rsb_gpu.Profile().save("saved.profile")
        inverse = rsb_gpu.TriangularInverse(a)
        for use in (lambda path: rsb_gpu.Plan(a, profile=path).describe(),
                    lambda path: rsb_gpu.predict(a, path), inverse.predict,
                    lambda path: rsb_gpu.measure(a, path, variant="csr", threads=1)):
            for kind in (str, pathlib.Path, rsb_gpu.Profile):
                self.assertIsInstance(use(kind("saved.profile")), dict)
            self.assertRaisesRegex(rsb_gpu.Error, "absent.profile", use, "absent.profile")

    def test_a_warning_of_the_library_is_one_of_python(self):
        with self.assertWarnsRegex(RuntimeWarning, "without the cache"):
            rsb_gpu.measure(sparse(), variant="csr", threads=1, cache=os.devnull + "/cache")

    def test_mistakes_are_named(self):
        self.assertRaisesRegex(rsb_gpu.Error, "colour", rsb_gpu.Plan, sparse(), colour="red")
        self.assertRaisesRegex(rsb_gpu.Error, "absent", rsb_gpu.Profile, "absent")
        self.assertRaisesRegex(rsb_gpu.Error, "contradict", rsb_gpu.Matrix, sparse(50), "symmetric")
        self.assertRaisesRegex(TypeError, "ndarray", rsb_gpu.Plan, np.eye(3))
        self.assertRaises(ValueError, rsb_gpu.Plan(sparse()).matvec, np.ones(49))


unittest.main()
