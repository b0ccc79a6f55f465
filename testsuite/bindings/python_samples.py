"""Seeded operands for the Python tests."""

import numpy as np
import scipy.sparse as sp

TYPES = (np.float32, np.float64, np.complex64, np.complex128)

rng = np.random.default_rng(1)


def integers(shape, dtype=float):
    """Small whole numbers, so that products are exact."""
    values = rng.integers(-4, 5, shape) + 1j * rng.integers(-4, 5, shape)
    kind = np.dtype(dtype).kind
    return np.asarray(values if kind == "c" else abs(values.real) if kind == "u"
                      else values.real).astype(dtype)


def sparse(rows=70, cols=50, dtype=float):
    return sp.csr_matrix(integers((rows, cols), dtype) * (rng.random((rows, cols)) < 0.2))


def solvable(size=12, dtype=float):
    """With 1 and -1 on the diagonal, both triangles have inverses of whole numbers."""
    dense = np.sign(sparse(size, size).toarray()).astype(dtype)
    if dense.dtype.kind == "c":
        dense += 1j * np.sign(sparse(size, size).toarray())
    np.fill_diagonal(dense, rng.choice([-1, 1], size))
    return sp.csr_matrix(dense)


def untidy(a):
    """The same matrix as CSR with unsorted rows, in which every entry is the sum of two."""
    a = a.tocoo()
    part = integers(a.nnz, a.dtype)
    rows, cols = np.tile(a.row, 2), np.tile(a.col, 2)
    order = np.lexsort((rng.random(rows.size), rows))
    starts = np.searchsorted(rows[order], np.arange(a.shape[0] + 1))
    return sp.csr_matrix((np.append(part, a.data - part)[order], cols[order], starts), a.shape)


def grid(side):
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    return sp.kronsum(line, line, format="csr")
