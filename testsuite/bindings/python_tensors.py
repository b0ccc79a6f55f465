"""Plans for PyTorch's and CuPy's matrices, on each device that there is: name the classes to run.

StandIn has a model of CuPy over the stand-in GPU. It tests our logic, and not CuPy.
"""

import itertools
import pickle
import unittest
import warnings

import numpy as np
import scipy.sparse as sp
from numpy.testing import assert_array_equal

import rsb_gpu
from python_samples import TYPES, integers, sparse, untidy


class Products:
    """Needs there(array), back(array) and matrix(a)."""

    def test_every_type_view_and_layout(self):
        for dtype in TYPES:
            whole = sparse(dtype=dtype)
            plan = rsb_gpu.Plan(self.matrix(whole))
            for (view, a), vectors, columns in itertools.product(
                    ((plan, whole), (plan.T, whole.T), (plan.H, whole.T.conj()),
                     (plan.H.T, whole.conj())),
                    (whole.real.dtype, np.promote_types(dtype, "F")), ((), (1,), (3,))):
                x = integers((2 * a.shape[1], *columns), vectors)
                for part in slice(a.shape[1], None), slice(None, None, 2):
                    assert_array_equal(self.back(view @ self.there(x)[part]), a @ x[part])

    def test_out_alpha_and_beta(self):
        a = sparse(50)
        plan, x, y = rsb_gpu.Plan(self.matrix(a)), integers(50, complex), integers(100, complex)
        for alpha, part in itertools.product((2, 2j), (slice(50), slice(0, 100, 2))):
            out = self.there(y)[part]
            self.assertIs(plan.matvec(self.there(x), out, alpha, 3), out)
            assert_array_equal(self.back(out), alpha * a @ x + 3 * y[part])
        both = self.there(x)
        assert_array_equal(self.back(plan.rmatvec(both, both, beta=1)), a.T @ x + x)

    def test_it_follows_updates_and_not_its_source(self):
        a, x = sparse(), integers(50)
        source = self.matrix(a)
        plan = rsb_gpu.Plan(source)
        self.values(source)[...] = self.there(3 * a.data)
        for factor, new in (3, source), (5, self.there(5 * a.data)):
            before = self.back(plan.diagonal())
            plan.update(new)
            assert_array_equal(before, (factor - 2) * a.diagonal())
            assert_array_equal(self.back(plan @ self.there(x)), factor * a @ x)
        self.assertRaisesRegex(ValueError, "pattern", plan.update, self.matrix(sparse()))
        self.assertRaises(TypeError, plan.update, self.there(1j * a.data))
        assert_array_equal(self.back(plan @ self.there(x)), 5 * a @ x)

    def test_it_stands_in_and_is_pickled(self):
        lower = sp.tril(sparse(30, 30), format="csr")
        a, x = lower + sp.tril(lower, -1).T.tocsr(), integers(30)
        plan = pickle.loads(pickle.dumps(rsb_gpu.Plan(self.matrix(lower), symmetry="symmetric")))
        assert_array_equal(self.back(plan @ self.there(x)), a @ x)
        assert_array_equal(self.back(self.values(plan.T.tocsr())), a.sorted_indices().data)
        self.assertEqual((plan.nnz, self.back(plan.trace())), (a.nnz, a.diagonal().sum()))
        self.assertRegex(repr(plan), f" on {self.device}")

    def test_so_it_is_when_an_update_has_broken_its_symmetry(self):
        a, x = sparse(30, 30), integers(30)
        a = (abs(a) + abs(a.T)).tocsr()
        plan = rsb_gpu.Plan(self.matrix(a), symmetry="symmetric")
        a.data = np.arange(1.0, a.nnz + 1)
        plan.update(self.there(a.data))
        assert_array_equal(self.back(pickle.loads(pickle.dumps(plan)) @ self.there(x)), a @ x)

    def test_mistakes_are_named(self):
        plan = rsb_gpu.Plan(self.matrix(sparse(dtype="f")))
        self.assertRaisesRegex(TypeError, "round", plan.matvec, self.there(np.ones(50)))
        self.assertRaisesRegex(TypeError, "ndarray", plan.matvec, np.ones(50, "f"))
        self.assertRaisesRegex(ValueError, "50", plan.matvec, self.there(np.ones(70, "f")))
        x = self.there(np.ones(50, "f"))
        self.assertRaisesRegex(ValueError, "out", plan.matvec, x, x)
        self.assertRaisesRegex(ValueError, "device", rsb_gpu.Plan, self.matrix(sparse()),
                               device="cpu")


class Torch(Products, unittest.TestCase):
    device = place = "cpu"

    @classmethod
    def setUpClass(cls):
        import torch
        cls.torch = torch

    def setUp(self):
        warnings.filterwarnings("ignore", "Sparse (CSR|invariant)")

    def there(self, array):
        return self.torch.tensor(array, device=self.place)

    def back(self, x):
        return x.detach().resolve_conj().cpu().numpy()

    def matrix(self, a):
        indices = (self.there(each.astype(np.int64)) for each in (a.indptr, a.indices))
        return self.torch.sparse_csr_tensor(*indices, self.there(a.data), a.shape)

    def values(self, matrix):
        return matrix.values()

    def test_gradients(self):
        for dtype, vectors, columns in itertools.product("dD", "dD", ((), (2,))):
            plan = rsb_gpu.Plan(self.matrix(sparse(7, 5, dtype)))
            x = self.there(integers((5, *columns), vectors)).requires_grad_()
            self.assertTrue(self.torch.autograd.gradcheck(lambda x: plan.dot(x, alpha=2), x,
                                                          check_forward_ad=True))
            self.assertTrue(self.torch.autograd.gradgradcheck(lambda x: (plan @ x) ** 2, x))

    def test_no_gradient_is_silently_wrong(self):
        a = sparse()
        plan, x = rsb_gpu.Plan(self.matrix(a)), self.there(np.ones(50)).requires_grad_()
        y = plan @ x
        plan.update(self.there(2 * a.data))
        self.assertRaisesRegex(RuntimeError, "updated", y.sum().backward)
        saved = self.there(np.ones(50))
        loss = (saved * x).sum()
        plan.rmatvec(self.there(np.ones(70)), out=saved)
        self.assertRaisesRegex(RuntimeError, "inplace", loss.backward)
        self.assertRaisesRegex(ValueError, "gradient", plan.matvec, x, self.there(np.ones(70)))
        self.assertRaisesRegex(ValueError, "detach", rsb_gpu.Plan, self.matrix(a).requires_grad_())

    def test_other_ways_of_recording(self):
        a, torch = sparse(), self.torch
        plan, x = rsb_gpu.Plan(self.matrix(a)), self.there(np.ones(50))
        alpha = self.there(1.0).requires_grad_()
        plan.matvec(x, alpha=alpha).sum().backward()
        self.assertEqual(self.back(alpha.grad), a.sum())
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            traced = torch.jit.trace(lambda x: plan @ x, (x,), check_trace=False)
        assert_array_equal(self.back(traced(5 * x)), 5 * a @ np.ones(50))
        self.assertFalse(torch.autograd.grad((plan @ x.requires_grad_()).sgn().sum(), x)[0].any())
        self.assertRaisesRegex(ValueError, "detach", plan.update,
                               self.there(a.data).requires_grad_())

    def test_sending_it_moves_nothing_that_it_reads(self):
        plan = rsb_gpu.Plan(self.matrix(sparse()), calls=1)
        address = plan._engine.values.data_ptr()
        for tensor in plan.__reduce__()[1][0]:
            tensor.share_memory_()
        self.assertEqual(plan._engine.values.data_ptr(), address)

    def test_lazy_conjugates_and_the_other_side(self):
        a, x = sparse(dtype=complex), integers((3, 70), complex)
        plan = rsb_gpu.Plan(self.matrix(a))
        assert_array_equal(self.back(self.there(x).conj() @ plan), x.conj() @ a)


class TorchOnGpu(Torch):
    device, place = "(cuda|hip):0", "cuda"

    def test_the_current_stream(self):
        a, stream = sparse(), self.torch.cuda.Stream()
        plan, x = rsb_gpu.Plan(self.matrix(a)), self.there(np.zeros(50))
        self.torch.cuda.synchronize()
        with self.torch.cuda.stream(stream):
            self.torch.cuda._sleep(10**8)
            assert_array_equal(self.back(plan @ x.add_(1)), a @ np.ones(50))
        self.assertRaisesRegex(ValueError, "cpu", plan.matvec, x.cpu())


class CuPy(Products, unittest.TestCase):
    device = "(cuda|hip):0"

    @classmethod
    def setUpClass(cls):
        import cupy
        import cupyx.scipy.sparse
        cls.cupy, cls.sparse = cupy, cupyx.scipy.sparse

    def there(self, array):
        return self.cupy.asarray(array)

    def back(self, x):
        return x.get()

    def matrix(self, a):
        return self.sparse.csr_matrix(tuple(map(self.there, (a.data, a.indices, a.indptr))),
                                      shape=a.shape)

    def values(self, matrix):
        return matrix.data

    def test_unsorted_rows_and_duplicates(self):
        a, x = sparse(), integers(50)
        assert_array_equal(self.back(rsb_gpu.Plan(self.matrix(untidy(a))) @ self.there(x)), a @ x)

    def test_its_solvers(self):
        from cupyx.scipy.sparse.linalg import cg, eigsh, gmres
        a = sparse(90, 90)
        a, b = self.matrix((a @ a.T + 50 * sp.identity(90)).tocsr()), self.there(integers(90))
        for solve in (lambda a: cg(a, b)[0], lambda a: gmres(a, b)[0], lambda a: eigsh(a, 2)[0]):
            np.testing.assert_allclose(solve(rsb_gpu.Plan(a)).get(), solve(a).get(), 1e-4, 1e-8)


class StandIn(CuPy):
    test_its_solvers = None

    @classmethod
    def setUpClass(cls):
        import python_standin
        cls.cupy = cls.sparse = python_standin

    def test_products_keep_to_the_current_stream_and_do_not_wait(self):
        a, ledger = sparse(), self.cupy.ledger
        plan = rsb_gpu.Plan(self.matrix(a), updates=True)
        x, values = self.there(np.ones(50)), self.there(2 * a.data)
        with self.cupy.Stream() as stream:
            waits, changes = ledger.waits, ledger.stream_changes
            plan.update(values)
            assert_array_equal(self.back(plan @ x), 2 * a @ np.ones(50))
            self.assertEqual((ledger.waits, ledger.stream_changes, ledger.last_stream),
                             (waits, changes + 1, stream.ptr))


if __name__ == "__main__":
    unittest.main()
