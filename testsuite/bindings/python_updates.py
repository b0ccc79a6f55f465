"""New values, for plans, triangles and matrices."""

import itertools
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import scipy.sparse as sp
from numpy.testing import assert_array_equal

import rsb_gpu
from python_samples import grid, integers, solvable, sparse, untidy


class Holders(unittest.TestCase):
    """What holds for all three kinds."""

    KINDS = (rsb_gpu.Plan, rsb_gpu.TriangularInverse, rsb_gpu.Matrix)

    def assert_holds(self, ours, a):
        """In each type, since each has its own copy of the values."""
        if isinstance(ours, rsb_gpu.Matrix):
            ours = rsb_gpu.Plan(ours)
        dense = a.toarray()
        for dtype in (np.float32, np.float64, np.longdouble):
            x = integers(a.shape[1], dtype)
            if isinstance(ours, rsb_gpu.Plan):
                assert_array_equal(ours @ x, dense @ x)
            else:
                assert_array_equal(ours @ (np.tril(dense) @ x), x)

    def test_after_scipy_has_tidied_the_matrix_in_place(self):
        for kind in self.KINDS:
            a = untidy(solvable(dtype=np.float32))
            ours = kind(a)
            for tidy in (a.sort_indices, a.sum_duplicates):
                self.assert_holds(ours, a)
                tidy()
                a.data *= 2
                ours.update(a)
            self.assert_holds(ours, a)

    def test_from_a_matrix_object(self):
        for kind in self.KINDS:
            a = solvable()
            ours = kind(a)
            for given, b in ((2 * a, 2 * a), (untidy(4 * a), 4 * a), (a.astype(int).tocsc(), a)):
                ours.update(rsb_gpu.Matrix(given))
                self.assert_holds(ours, b)

    def test_from_an_array_in_the_order_of_the_last_matrix(self):
        a = solvable()
        roomy = a.copy()
        roomy.data = np.append(a.data, 9)
        for kind in self.KINDS:
            for form in (untidy(a), a.tocsc(), untidy(a).tocoo(), a.tobsr((2, 3)), roomy):
                ours = kind(form)
                for factor, change in ((2, np.asarray), (4, np.ndarray.tolist),
                                       (8, lambda values: values.astype(">f4"))):
                    ours.update(change(factor * form.data))
                    self.assert_holds(ours, factor * a)
            ours = kind(untidy(a))
            ours.update(a.tocsc())
            ours.update(2 * a.tocsc().data)
            self.assert_holds(ours, 2 * a)

    def test_what_is_made_of_one_matrix_is_independent(self):
        a = solvable(dtype=np.float32)
        for changed in range(4):
            matrix = rsb_gpu.Matrix(a)
            family = [rsb_gpu.Plan(matrix), rsb_gpu.Plan(matrix), rsb_gpu.TriangularInverse(matrix),
                      matrix]
            family[changed].update(2 * a)
            for place, member in enumerate(family):
                self.assert_holds(member, 2 * a if place == changed else a)

    def test_a_matrix_describes_its_new_values(self):
        matrix = rsb_gpu.Matrix(sp.identity(3))
        matrix.update([1, 0, 0])
        self.assertEqual(matrix.describe()["explicit_zeros"], 2)

    def test_a_refusal_changes_nothing(self):
        a = solvable(dtype=np.float32)
        wrong = ((ValueError, solvable()), (ValueError, sp.tril(a)), (ValueError, sparse(12, 13)),
                 (ValueError, rsb_gpu.Matrix(solvable())), (ValueError, a.data[1:]),
                 (ValueError, a.toarray()), (ValueError, None), (TypeError, 1j * a),
                 (TypeError, 1j * a.data), (TypeError, a.data.astype(str)))
        for kind, (refusal, source) in itertools.product(self.KINDS, wrong):
            ours = kind(a)
            self.assertRaises(refusal, ours.update, source)
            self.assert_holds(ours, a)

    def test_nor_does_a_refusal_by_the_library(self):
        a = solvable(dtype=np.float32)
        inverse = rsb_gpu.TriangularInverse(a)
        self.assertRaisesRegex(rsb_gpu.Error, "pivot", inverse.update, 0 * a.data)
        self.assert_holds(inverse, a)
        a = grid(4).astype(np.float32)
        plan = rsb_gpu.Plan(rsb_gpu.Matrix(a, "symmetric"), triangle=True)
        self.assertRaisesRegex(rsb_gpu.Error, "pinned", plan.update, np.arange(a.nnz))
        self.assert_holds(plan, a)

    def test_an_interrupt_at_any_line_leaves_the_old_values_or_the_new(self):
        a = solvable(dtype=np.float32)
        new, outcomes = untidy(2 * a), set()
        for lines in itertools.count():
            plan = rsb_gpu.Plan(a)
            self.assert_holds(plan, a)
            finished = interrupt_after(lines, lambda: plan.update(new))
            factor = (plan @ np.eye(12, dtype=np.float32))[0, 0] / a[0, 0]
            self.assert_holds(plan, factor * a)
            outcomes.add((factor, finished))
            if finished:
                break
        self.assertLessEqual({(1, False), (2, True)}, outcomes)

    def test_a_symmetry_takes_either_triangle_or_both_and_may_be_lost(self):
        a = grid(4).astype(np.float32)
        lopsided = sp.csr_matrix(a + sp.tril(a, -1))
        for kind in self.KINDS[:2]:
            ours = kind(rsb_gpu.Matrix(sp.tril(a), "symmetric"))
            for given, b in ((2 * a, 2 * a), (sp.triu(4 * a), 4 * a), (lopsided, lopsided),
                             (rsb_gpu.Matrix(a), a), (sp.tril(2 * a), 2 * a)):
                ours.update(given)
                self.assert_holds(ours, b)
        matrix = rsb_gpu.Matrix(a, "symmetric")
        matrix.update(lopsided)
        self.assert_holds(matrix, lopsided)

    def test_a_symmetry_is_not_inherited_from_an_update(self):
        a = grid(4)
        plan = rsb_gpu.Plan(a)
        plan.update(rsb_gpu.Matrix(sp.tril(2 * a), "symmetric"))
        self.assertRaisesRegex(ValueError, "pattern", plan.update, sp.tril(a))
        self.assert_holds(plan, 2 * a)

    def test_a_plan_of_integers_takes_fractions(self):
        a = sparse(dtype=int)
        plan = rsb_gpu.Plan(a)
        self.assertEqual(plan.dtype, float)
        plan.update(a / 4)
        self.assert_holds(plan, a / 4)

    def test_products_beside_updates_see_whole_matrices(self):
        a, x = grid(30).astype(np.float32), integers(900)
        plan, y = rsb_gpu.Plan(a), a @ x
        with ThreadPoolExecutor(1) as pool:
            updates = [pool.submit(plan.update, sign * a) for sign in (1, -1) * 30]
            products = [plan @ x for _ in range(200)]
        self.assertEqual([update.exception() for update in updates], [None] * 60)
        self.assertTrue(all((z == y).all() or (z == -y).all() for z in products))


def interrupt_after(lines, work):
    """Whether `work` finished within so many lines of the module and of NumPy's `.ctypes`.

    Each line counts once, since tracing meets a `with` again just before its lock is released,
    where no signal is handled.
    """
    left, seen = lines, set()

    def trace(frame, event, _):
        nonlocal left
        place = frame.f_code, frame.f_lineno
        module = frame.f_globals["__name__"]
        if not (module.startswith("rsb_gpu") or module.endswith("core._internal")):
            return None
        if event == "line" and place not in seen:
            seen.add(place)
            left -= 1
            if left < 0:
                raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        work()
    except KeyboardInterrupt:
        return False
    finally:
        sys.settrace(None)
    return True


unittest.main()
