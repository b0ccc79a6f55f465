"""The tool reads what SciPy writes, and refuses what has been damaged since."""

import gzip
import io
import os
import struct
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sp


def sample(dtype="d", shape=(6, 8), seed=0):
    rng = np.random.default_rng(seed)
    dense = rng.integers(1, 100, shape) * (rng.random(shape) < 0.4)
    dense = dense * (1 + 2j if np.dtype(dtype).kind == "c" else 1)
    return sp.csr_matrix((dense / 7 if np.dtype(dtype).kind in "fc" else dense).astype(dtype))


def written(write, *arguments, **keywords):
    file = io.BytesIO()
    write(file, *arguments, **keywords)
    return file.getvalue()


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def multiply(self, content, *flags, piped=False):
        (self.folder / "file").write_bytes(content)
        return subprocess.run(
            [os.environ["RSBG"], "multiply", *flags, "-" if piped else self.folder / "file"],
            input=content * piped, capture_output=True)

    def assert_product(self, result, matrix):
        self.assertEqual(result.returncode, 0, result.stderr)
        expected = matrix.astype("D") @ np.arange(1, matrix.shape[1] + 1)
        np.testing.assert_allclose(scipy.io.mmread(io.BytesIO(result.stdout)).ravel(), expected,
                                   rtol=1e-5 if matrix.dtype.char in "fF" else 1e-13)

    def assert_reads(self, content, matrix, warning=""):
        result = self.multiply(content)
        self.assert_product(result, matrix)
        self.assertIn(warning, result.stderr.decode())
        self.assertEqual(bool(warning), bool(result.stderr), result.stderr)

    def assert_refused(self, content, words, *flags):
        result = self.multiply(content, *flags)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn(words, result.stderr.decode())

    def assert_travels(self, content, matrix):
        self.assert_product(self.multiply(content, piped=True), matrix)
        self.assert_reads(gzip.compress(content), matrix)

    def assert_damage_is_noticed(self, content, matrix, flips):
        """A file with a checksum gives the right product or an error, and never another."""
        rng = np.random.default_rng(1)
        damaged = [content[:length] for length in rng.integers(len(content) // 3, len(content), 6)]
        for place in rng.integers(128, len(content), flips):
            damaged.append(content[:place] + bytes([content[place] ^ 4]) + content[place + 1:])
        results = [self.multiply(each) for each in damaged]
        self.assertGreater(sum(result.returncode == 1 for result in results), len(results) / 3)
        for result in results:
            if result.returncode != 1:
                self.assert_product(result, matrix)


class Npz(Files):
    def test_every_format(self):
        a = sample()
        repeated = sp.coo_matrix(([1.0, 2, 4], ([1, 0, 1], [2, 0, 2])), (2, 3))
        by_columns = a.tobsr((3, 2)).sorted_indices()
        by_columns.data = np.asfortranarray(by_columns.data)
        diagonals = sp.dia_matrix((np.arange(1., 28).reshape(9, 3).T, [-2, 0, 3]), (6, 8))
        for matrix in (a, a.tocsc(), a.tocoo(), a.tobsr((2, 4)), by_columns, diagonals, repeated,
                       sp.csr_matrix((3, 2))):
            for compressed in (True, False):
                self.assert_reads(written(sp.save_npz, matrix, compressed), matrix)

    def test_every_type(self):
        for dtype in "? b B h i q Q f d F D".split():
            self.assert_reads(written(sp.save_npz, sample(dtype)), sample(dtype))
        self.assert_reads(written(sp.save_npz, -sample("b")), -sample("b"))
        self.assert_refused(written(sp.save_npz, sample("g")), "double precision")
        self.assert_refused(written(sp.save_npz, sample("D")), "imaginary", "--type=double")
        self.assert_refused(written(sp.save_npz, 1e300 * sample()), "single", "--type=float")

    def arrays(self, **changes):
        a = sample()
        return written(np.savez, **{"format": "csr", "shape": a.shape, "data": a.data,
                                    "indices": a.indices, "indptr": a.indptr, **changes})

    def test_other_writers(self):
        a, coo = sample(), sample().tocoo()
        self.assert_reads(self.arrays(data=a.data.astype(">d"), indices=a.indices.astype(">q")), a)
        self.assert_reads(self.arrays(format="coo", coords=[coo.row, coo.col]), a)
        column = sp.csr_matrix([[0], [5], [0]])
        self.assert_reads(self.arrays(format="coo", shape=[3], coords=[[1]], data=[5]), column)
        self.assert_reads(self.arrays(shape=[3], indptr=[0, 1], indices=[1], data=[5]), column)

    def test_a_large_one_travels(self):
        a = sp.diags([np.arange(200000.), np.ones(199999)], [0, 1], format="csr")
        self.assert_travels(written(sp.save_npz, a, False), a)

    def test_faults_are_named(self):
        a = sample()
        self.assert_refused(self.arrays(indices=a.indices + 8), "outside the 6 by 8")
        self.assert_refused(self.arrays(indices=a.indices[:-1]), "after the last entry")
        self.assert_refused(self.arrays(indptr=a.indptr[:-1]), "row starts")
        self.assert_refused(self.arrays(shape=(2 * 10**9, 8)), "limit")
        self.assert_refused(self.arrays(shape=(2, 2, 2)), "3 axes")
        self.assert_refused(self.arrays(format="lil"), "none of")
        self.assert_refused(written(np.savez, x=[1]), "save_npz")
        self.assert_refused(written(np.save, [1]), "savetxt")

    def test_an_array_that_declares_billions(self):
        file = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(self.arrays())) as old, zipfile.ZipFile(file, "w") as new:
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b"(7,), }" + b" " * 10,
                                                          b"(70000000000,), }"))
        self.assert_refused(file.getvalue(), "less than its header declares")

    def test_damage(self):
        a = sample(shape=(40, 40))
        self.assert_damage_is_noticed(written(sp.save_npz, a), a, 30)


class Matlab(Files):
    def saved(self, compressed=True, **variables):
        return written(scipy.io.savemat, variables, do_compression=compressed)

    def test_as_the_collection_ships_it(self):
        for dtype in "dD?":
            a = sample(dtype)
            problem = {"title": "a", "b": np.ones(6), "A": a, "aux": {"other": sample(seed=1)}}
            for compressed in (True, False):
                self.assert_reads(self.saved(compressed, Problem=problem), a)
        self.assert_travels(self.saved(Problem=problem), a)

    def test_which_variable(self):
        a, other = sample(), sample(seed=1)
        self.assert_reads(self.saved(b=np.ones(6), K=a, note="text"), a)
        self.assert_reads(self.saved(M=other, A=a, N=other), a)
        self.assert_reads(self.saved(A=a.toarray(), b=other[:, 0]), a)
        self.assert_reads(self.saved(x=a.toarray()), a)
        self.assert_reads(self.saved(x=sample("h").toarray()), sample("h"))
        self.assert_reads(self.saved(A=sp.csc_matrix((3, 2))), sp.csc_matrix((3, 2)))
        self.assert_refused(self.saved(K=a, M=other), "K and M")
        self.assert_refused(self.saved(note="text"), "no matrix")
        self.assert_refused(self.saved(Problem={"b": 1}), "no matrix")
        self.assert_refused(self.saved(x=np.ones((2, 2, 2))), "two dimensions")
        self.assert_refused(self.saved(A=sp.csc_matrix((2 * 10**9, 1))), "limit")

    def test_damage(self):
        a = sample(shape=(40, 40))
        self.assert_damage_is_noticed(self.saved(A=a), a, 20)
        self.assert_damage_is_noticed(self.saved(False, A=a), a, 0)


def petsc(a, index=">i4", scalar=">f8"):
    integers = np.concatenate([[1211216, *a.shape, a.nnz], np.diff(a.indptr), a.indices])
    return integers.astype(index).tobytes() + a.data.astype(scalar).tobytes()


class Petsc(Files):
    def test_every_build(self):
        vector = np.array([1211214, 0])
        for index in (">i4", ">i8"):
            for scalar in (">f4", ">f8", ">c16"):
                a = sample(np.dtype(scalar).char)
                self.assert_reads(petsc(a, index, scalar), a)
                self.assert_reads(petsc(a, index, scalar) + vector.astype(index).tobytes(), a)
        self.assertIn(b"single-precision", self.multiply(petsc(sample("F"), scalar=">c8")).stderr)

    def test_vectors_and_dense_matrices(self):
        self.assert_reads(struct.pack(">2i3d", 1211214, 3, 1, 0, 2), sp.csr_matrix([[1], [0], [2]]))
        self.assert_reads(struct.pack(">4i6d", 1211216, 2, 3, -1, *range(6)),
                          sp.csr_matrix(np.arange(6).reshape(2, 3)))

    def test_several(self):
        self.assert_reads(petsc(sample()) + petsc(2 * sample()), sample(), "the first is read")

    def test_a_large_one_travels(self):
        a = sp.diags([np.arange(400000.), np.ones(399999)], [0, 1], format="csr")
        self.assert_travels(petsc(a), a)

    def test_faults(self):
        a = sample(shape=(40, 40))
        self.assert_damage_is_noticed(petsc(a), a, 0)
        self.assert_refused(struct.pack(">4i", 1211216, 2 * 10**9, 9, 2 * 10**9), "truncated")
        self.assert_refused(struct.pack(">5i", 1211216, 1, 2 * 10**9, 0, 0), "limit")
        self.assert_refused(struct.pack(">4i", 1211218, 1, 1, 1), "neither")


class Boeing(Files):
    def test_as_scipy_writes_it(self):
        for a in (sample(shape=(600, 600)), -sample("q", (8, 8))):
            scipy.io.hb_write(str(self.folder / "written"), a.tocsc())
            self.assert_travels((self.folder / "written").read_bytes(), a)


if __name__ == "__main__":
    unittest.main()
