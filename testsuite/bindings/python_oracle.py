"""Plans and triangles answer as SciPy's own operator does, in whichever release is installed."""

import itertools
import unittest
import warnings

import numpy as np
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.linalg import aslinearoperator, cg

import rsb_gpu
from python_samples import TYPES, grid, integers, rng, solvable, sparse, untidy

INTEGERS = (bool, np.int8, np.uint8, np.int16, np.int32, np.int64, np.uint64)
VECTOR_TYPES = (*TYPES, *INTEGERS, np.float16, np.longdouble, np.clongdouble, ">f4", ">f8", ">c16",
                ">i4")

USES = {
    "matvec": lambda a, x: a.matvec(x),
    "rmatvec": lambda a, x: a.rmatvec(x),
    "matmat": lambda a, x: a.matmat(x),
    "rmatmat": lambda a, x: a.rmatmat(x),
    "dot": lambda a, x: a.dot(x),
    "a @ x": lambda a, x: a @ x,
    "a * x": lambda a, x: a * x,
    "x @ a": lambda a, x: x @ a,
    "a.T @ x": lambda a, x: a.T @ x,
    "a.H @ x": lambda a, x: a.H @ x,
    "a.T.matvec": lambda a, x: a.T.matvec(x),
    "a.T.rmatvec": lambda a, x: a.T.rmatvec(x),
    "(2 a - a) @ x": lambda a, x: (2 * a - a) @ x,
}


def operand_shapes(rows, cols):
    for n in {rows, cols}:
        yield from ((n,), (n, 1), (1, n), (n, n), (n, 3), (3, n), (n, 0), (0, n), (2, n, 3),
                    (2, 3, n), (n, n, n), (0, n, 2), (2, 1, n, 2), (n + 1,), (n + 1, 2))


def unaligned(array):
    moved = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def read_only(array):
    array.flags.writeable = False
    return array


def with_arrays(a, **changes):
    """SciPy's constructors would undo these changes, but its products take them."""
    a = a.copy()
    for name, change in changes.items():
        setattr(a, name, change(getattr(a, name)))
    return a


def inverse_of(triangle):
    return np.linalg.inv(triangle.toarray()).round().astype(triangle.dtype)


class Case(unittest.TestCase):
    def setUp(self):
        for deprecated in (FutureWarning, DeprecationWarning, PendingDeprecationWarning):
            warnings.simplefilter("ignore", deprecated)

    def assert_same(self, ours, theirs):
        self.assertIs(type(ours), type(theirs))
        self.assertEqual((ours.shape, ours.dtype), (theirs.shape, theirs.dtype))
        assert_array_equal(*(y.toarray() if sp.issparse(y) else y for y in (ours, theirs)))

    def assert_alike(self, ours, theirs, operands, uses=USES):
        """Both give the same result, or both refuse. Returns how many results there were."""
        results = 0
        for x, name in itertools.product(operands, uses):
            with self.subTest(name, a=(theirs.shape, theirs.dtype), x=(type(x), np.shape(x))):
                try:
                    expected = USES[name](theirs, x)
                except (ValueError, TypeError):
                    self.assertRaises((ValueError, TypeError), USES[name], ours, x)
                else:
                    self.assert_same(USES[name](ours, x), expected)
                    results += 1
        return results


class Shapes(Case):
    def test_plans_with_vectors_columns_and_batches(self):
        shapes = ((7, 5), (5, 5), (1, 4), (4, 1), (1, 1), (0, 3), (3, 0), (0, 0))
        for shape, (dtype, x_type) in zip(shapes * 3, itertools.cycle(("dd", "DD", "fD"))):
            dense = integers(shape, dtype)
            operands = [integers(x, x_type) for x in operand_shapes(*shape)]
            plan = rsb_gpu.Plan(sp.csr_matrix(dense))
            self.assertGreater(self.assert_alike(plan, aslinearoperator(dense), operands), 20)

    def test_triangles_with_the_same(self):
        for dtype, x_type in ("dd", "DD", "fD"):
            a = solvable(7, dtype)
            operands = [integers(x, x_type) for x in operand_shapes(*a.shape)]
            ours, oracle = rsb_gpu.TriangularInverse(a), aslinearoperator(inverse_of(sp.tril(a)))
            self.assertGreater(self.assert_alike(ours, oracle, operands), 20)

    def test_lists_and_np_matrix(self):
        a = sparse(7, 5)
        plan, oracle = rsb_gpu.Plan(a), aslinearoperator(a.toarray())
        lists = [integers(shape).tolist() for shape in (5, 7, (5, 2))]
        self.assertGreater(self.assert_alike(plan, oracle, lists), 10)
        matrices = [np.asmatrix(integers(shape)) for shape in ((5, 3), (7, 3), (3, 7))]
        uses = ("matmat", "rmatmat", "a @ x", "x @ a", "a.H @ x")
        self.assertGreater(self.assert_alike(plan, oracle, matrices, uses), 3)
        column = np.asmatrix(integers((5, 1)))
        self.assert_same(plan.matvec(column), a @ column)
        self.assertRaises(ValueError, plan.matvec, np.asmatrix(integers((4, 1))))

    def test_any_place_in_memory(self):
        for dtype in TYPES:
            a = sparse(9, 6, dtype)
            plan = rsb_gpu.Plan(a)
            for x in (integers(12, dtype)[::2], integers(6, dtype)[::-1], integers((3, 6), dtype).T,
                      integers((6, 8), dtype)[:, ::3], integers((6, 8), complex)[:, 2:3],
                      unaligned(integers(6, dtype)), unaligned(integers((6, 2), dtype)),
                      read_only(integers(6, dtype)), read_only(integers((6, 2), dtype)),
                      np.broadcast_to(dtype(2), (6,))):
                self.assert_same(plan @ x, a @ x)

    def test_sparse_operands(self):
        a, t = sparse(7, 5), solvable(5)
        if self.refuses_sparse_operands():
            return self.assertRaises((ValueError, TypeError), rsb_gpu.Plan(a).dot, sparse(5, 3))
        for kind in (sp.csr_matrix, sp.csr_array):
            operands = [kind(sparse(5, 3)), kind(sparse(7, 2, complex)), sp.coo_array(sparse(5, 4)),
                        sp.coo_array(integers(5))]
            uses = ("matvec", "matmat", "a @ x", "a.H @ x", "a.T @ x")
            oracle = aslinearoperator(kind(a))
            self.assertGreater(self.assert_alike(rsb_gpu.Plan(kind(a)), oracle, operands, uses), 5)
        b = sparse(5, 3)
        self.assert_same(rsb_gpu.TriangularInverse(t) @ b, inverse_of(sp.tril(t)) @ b.toarray())

    @staticmethod
    def refuses_sparse_operands():
        try:
            aslinearoperator(sp.identity(2)).dot(sp.identity(2))
        except ValueError:
            return True
        return False


class Types(Case):
    def test_every_matrix_with_every_vector(self):
        for dtype in (*TYPES, *INTEGERS):
            a = sparse(9, 6, dtype)
            plan = rsb_gpu.Plan(a)
            a = a.astype(float) if dtype in INTEGERS else a
            for x_type, shape in itertools.product(VECTOR_TYPES, ((), (3,))):
                with self.subTest(a=dtype, x=x_type, shape=shape):
                    x, z = integers((6, *shape), x_type), integers((9, *shape), x_type)
                    self.assert_same(plan @ x, a @ x)
                    self.assert_same(plan.H @ z, a.conj().T @ z)

    def test_every_triangle_with_every_vector(self):
        for dtype in (*TYPES, np.int8):
            a = solvable(8, dtype)
            ours = rsb_gpu.TriangularInverse(a, lower=False)
            dense = inverse_of(sp.triu(a)).astype(ours.dtype)
            for x_type, shape in itertools.product(VECTOR_TYPES, (8, (8, 3))):
                with self.subTest(a=dtype, x=x_type, shape=shape):
                    x = integers(shape, x_type)
                    self.assert_same(ours @ x, dense @ x)
                    self.assert_same(ours.H @ x, dense.conj().T @ x)

    def test_products_are_computed_in_the_wider_type(self):
        for dtype, wide in ("fd", "fD", "Fd", "FD", "fg", "dg", "dG", "DG"):
            a = untidy(sparse(30, 30, dtype)) / np.float32(7)
            x = integers(30, wide) / 7
            plan, tolerance = rsb_gpu.Plan(a), 200 * np.finfo(wide).eps
            self.assertLess(abs(plan @ x - a @ x).max(), tolerance)
            self.assertLess(abs(plan.T @ x[:, None] - a.T @ x[:, None]).max(), tolerance)

    def test_solves_are_too(self):
        for (dtype, wide), unit in itertools.product(("fd", "Fd", "fg", "dG", "DG"), (False, True)):
            a = sp.csr_matrix(sparse(30, 30, dtype) / 37 + 3 * sp.identity(30), dtype=dtype)
            t = sp.tril(a, -1) + sp.identity(30, dtype) if unit else sp.tril(a)
            inverse, b = rsb_gpu.TriangularInverse(a, unit_diagonal=unit), integers(30, wide) / 7
            self.assertLess(abs(t @ (inverse @ b) - b).max(), 20 * np.finfo(wide).eps)
            self.assertLess(abs(t.T @ (inverse.T @ b) - b).max(), 20 * np.finfo(wide).eps)

    def test_cg_reaches_the_residual_that_it_reports(self):
        a, b = grid(20).astype(np.float32), 1 + rng.random(400)
        relative = "rtol" if "rtol" in cg.__doc__ else "tol"
        x, info = cg(rsb_gpu.Plan(a), b, atol=0, **{relative: 1e-11})
        self.assertEqual(info, 0)
        self.assertLess(np.linalg.norm(a @ x - b), 2e-11 * np.linalg.norm(b))

    def test_a_pin_that_fails_in_double_is_dropped_there(self):
        """The duplicates make this matrix symmetric in single precision only."""
        a = sp.coo_matrix((np.float32([1, 2**-30, 1]), ([0, 0, 1], [1, 1, 0])))
        plan = rsb_gpu.Plan(rsb_gpu.Matrix(a, "symmetric"), triangle=True)
        self.assert_same(plan @ np.ones(2), np.array([1 + 2**-30, 1]))

    def test_integers_do_not_wrap_around(self):
        a, x = sp.csr_matrix(np.int8([[100, 100]])), np.int8([1, 2])
        self.assert_same(rsb_gpu.Plan(a) @ x, np.array([300.0]))

    def test_duplicates_of_integers_are_summed_as_doubles(self):
        for values, total in ((np.int8([100, 100]), 200), (np.array([True, True]), 2)):
            twice = sp.csr_matrix((values, [0, 0], [0, 2]), (1, 1))
            for a in (twice, twice.T, sp.coo_matrix((values, ([0, 0], [0, 0])))):
                for x in (np.ones(1), np.ones(1, int)):
                    self.assert_same(rsb_gpu.Plan(a) @ x, np.array([total], float))
                assert_allclose(rsb_gpu.TriangularInverse(a) @ [total], [1])

    def test_a_symmetry_holds_in_every_type(self):
        for dtype, x_type in ("ff", "fd", "dl", "Dg", "FD"):
            b, x = sparse(9, 9, dtype), integers(9, x_type)
            for symmetry, a in (("symmetric", b + b.T), ("hermitian", b + b.conj().T),
                                ("skew", b - b.T)):
                for given in (a, sp.tril(a), untidy(sp.triu(a))):
                    self.assert_same(rsb_gpu.Plan(rsb_gpu.Matrix(given, symmetry)) @ x, a @ x)

    def test_an_infinite_part_spares_the_other(self):
        y = rsb_gpu.Plan(sp.identity(1)) @ np.array([complex(1, np.inf)])
        self.assertEqual((y[0].real, y[0].imag), (1, np.inf))

    def test_what_has_no_product_is_refused(self):
        a = solvable(2)
        for ours, x in itertools.product((rsb_gpu.Plan(a), rsb_gpu.TriangularInverse(a)),
                                         (np.array(["1", "2"]), np.array([1, None]))):
            self.assertRaises(TypeError, ours.matvec, x)
        if np.finfo(np.longdouble).eps < np.finfo(float).eps:
            self.assertRaisesRegex(TypeError, "precision", rsb_gpu.Plan, a.astype(np.longdouble))


def every_form(a):
    """The matrix in each way that SciPy can hold it."""
    def with_room(array):
        return np.concatenate([array, array[:3] + 1])

    def swapped(array):
        return array.astype(array.dtype.newbyteorder())

    for form in ("csr", "csc", "coo", "bsr", "dia", "lil", "dok"):
        yield form, a.asformat(form)
        if hasattr(sp, "csr_array"):
            yield f"{form} array", sp.csr_array(a).asformat(form)
    yield "untidy coo", untidy(a).tocoo()
    yield "explicit zeros", a.tobsr((3, 2)).tocsr()
    yield "wide dia", with_arrays(a.todia(), data=lambda data: np.hstack([data, data + 1]))
    yield "big-endian dia", with_arrays(a.todia(), data=swapped)
    yield "big-endian coo", with_arrays(a.tocoo(), data=swapped)
    for b in (untidy(a), untidy(a.T).T, a.tobsr((2, 3))):
        yield f"plain {b.format}", b
        for change in (swapped, unaligned, lambda array: np.repeat(array, 2, 0)[::2]):
            yield f"{change.__name__} {b.format}", with_arrays(b, data=change, indices=change,
                                                               indptr=change)
        yield f"roomy {b.format}", with_arrays(b, data=with_room, indices=with_room)
        for starts, index in ("hh", "Bb", "HH", "II", "iq", "qi", "QQ"):
            yield f"{starts}{index} {b.format}", with_arrays(
                b, indptr=lambda array: array.astype(starts),
                indices=lambda array: array.astype(index))


class Formats(Case):
    def test_plans_and_triangles_of_every_form(self):
        for dtype in (np.float32, np.complex128, np.int16):
            a, x = solvable(12, dtype), integers(12)
            solution = inverse_of(sp.tril(a)) @ x
            for name, form in every_form(a):
                with self.subTest(name, dtype=dtype):
                    plan = rsb_gpu.Plan(form)
                    self.assert_same(plan @ x, a @ x)
                    assert_array_equal(plan @ x.astype(int), a @ x)
                    assert_array_equal(rsb_gpu.TriangularInverse(form) @ x, solution)

    def test_updates_and_rankings_of_every_form(self):
        a, x = sparse(12, 18), integers(18)
        for name, form in every_form(3 * a):
            with self.subTest(name):
                padded = "bsr" in name or name == "explicit zeros"
                plan = rsb_gpu.Plan(form if padded else a)
                plan.update(form)
                self.assert_same(plan @ x, 3 * a @ x)
                entries = rsb_gpu.predict(form)["entries"]
                self.assertEqual(entries, form.nnz if padded else a.nnz)

    def test_half_precision_is_planned_as_single(self):
        a, x = sparse(dtype=np.float32), integers(50, np.float16)
        half = with_arrays(a, data=lambda data: data.astype(np.float16))
        self.assert_same(rsb_gpu.Plan(half) @ x, a @ x)

    def test_the_matrix_is_copied_and_left_alone(self):
        a, x = untidy(sparse()), integers(50)
        before = a.copy()
        plan = rsb_gpu.Plan(a)
        for name in ("data", "indices", "indptr"):
            assert_array_equal(getattr(a, name), getattr(before, name))
            getattr(a, name)[:] = 0
        for vector in (x, x.astype(np.longdouble)):
            self.assert_same(plan @ vector, before @ vector)

    def test_broken_arrays_are_refused(self):
        a = sparse(12, 12)
        for b, name in itertools.product((a, a.tocsc(), a.tobsr((2, 2))),
                                         ("data", "indices", "indptr")):
            short = with_arrays(b, **{name: lambda array: array[:-1]})
            self.assertRaisesRegex(ValueError, "indptr", rsb_gpu.Plan, short)
        self.assertRaises(ValueError, rsb_gpu.Plan, with_arrays(a.tocoo(), col=lambda c: c[:-1]))
        self.assertRaises(TypeError, rsb_gpu.Plan, with_arrays(a, indices=lambda c: c + 0.5))
        far = with_arrays(a, indices=lambda cols: cols + np.int64([2**32]))
        self.assertRaisesRegex(rsb_gpu.Error, "column index", rsb_gpu.Plan, far)

    def test_one_dimension_is_no_matrix(self):
        if not hasattr(sp, "coo_array") or sp.coo_array(np.ones(3)).ndim != 1:
            self.skipTest("this SciPy has no 1-D sparse arrays")
        vector = sp.coo_array(np.ones(3))
        for use in (rsb_gpu.Plan, rsb_gpu.Matrix, rsb_gpu.predict, rsb_gpu.Plan(sp.eye(3)).update):
            self.assertRaisesRegex(ValueError, "two dimensions", use, vector)


unittest.main()
