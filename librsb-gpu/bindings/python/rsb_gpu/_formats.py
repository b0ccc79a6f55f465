"""SciPy's sparse formats as arrays that the library reads. No entry is summed or moved."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from ._library import Array

Sparse = Any  # SciPy has no types of its own

COO, CSR, CSC = range(3)


class Layout(NamedTuple):
    """Where each stored value belongs. In CSR `rows` holds the starts, and in CSC `cols`."""

    format: int
    shape: tuple[int, int]
    rows: Array
    cols: Array
    data_shape: tuple[int, ...]  # of the array that held the values, spare room included

    def matches(self, other: "Layout") -> bool:
        return ((self.format, self.shape, self.data_shape)
                == (other.format, other.shape, other.data_shape)
                and np.array_equal(self.rows, other.rows) and np.array_equal(self.cols, other.cols))

    def copied(self) -> "Layout":
        """With indices of its own, both of 32 or both of 64 bits."""
        narrow = all(np.can_cast(indices.dtype, np.int32) for indices in (self.rows, self.cols))
        rows, cols = (indices.astype(np.int32 if narrow else np.int64, casting="same_kind")
                      for indices in (self.rows, self.cols))
        return self._replace(rows=rows, cols=cols)

    def coordinates(self) -> tuple[Array, Array]:
        return (_lines(self.rows) if self.format == CSR else self.rows,
                _lines(self.cols) if self.format == CSC else self.cols)


def _lines(starts: Array) -> Array:
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts.astype(np.int64)))


def _count(matrix: Sparse, lines: int) -> int:
    """The entries of a compressed matrix, whose arrays may have room for more."""
    if matrix.indptr.shape != (lines + 1,):
        raise ValueError(f"indptr must hold {lines + 1} starts, not {matrix.indptr.size}")
    count = int(matrix.indptr[-1])
    if not 0 <= count <= min(len(matrix.indices), len(matrix.data)):
        raise ValueError(f"indptr ends at {count}, which is outside indices or data")
    return count


def _read_csr(a: Sparse) -> tuple[Layout, Array]:
    count = _count(a, a.shape[0])
    return Layout(CSR, a.shape, a.indptr, a.indices[:count], a.data.shape), a.data[:count]


def _read_csc(a: Sparse) -> tuple[Layout, Array]:
    count = _count(a, a.shape[1])
    return Layout(CSC, a.shape, a.indices[:count], a.indptr, a.data.shape), a.data[:count]


def _read_bsr(a: Sparse) -> tuple[Layout, Array]:
    height, width = a.blocksize
    blocks = a.data[:_count(a, a.shape[0] // height)]
    index = np.int32 if max(a.shape) < 2**31 else np.int64
    rows, cols = np.empty(blocks.shape, index), np.empty(blocks.shape, index)
    rows[...] = height * _lines(a.indptr)[:, None, None] + np.arange(height)[:, None]
    cols[...] = width * a.indices[:len(blocks), None, None].astype(np.int64) + np.arange(width)
    return Layout(COO, a.shape, rows.ravel(), cols.ravel(), a.data.shape), blocks.ravel()


def _read_coordinates(matrix: Sparse) -> tuple[Layout, Array]:
    a = matrix.tocoo(copy=False)
    if not a.row.shape == a.col.shape == a.data.shape:
        raise ValueError("row, col and data must be of one length")
    return Layout(COO, a.shape, a.row, a.col, a.data.shape), a.data


def _read_dia(a: Sparse) -> tuple[Layout, Array]:
    """Zeros are taken for padding, as in SciPy's own conversions."""
    diagonals, cols = np.nonzero(a.data[:, :a.shape[1]])
    rows = cols - a.offsets[diagonals]
    inside = (rows >= 0) & (rows < a.shape[0])
    values = a.data[diagonals[inside], cols[inside]]
    return Layout(COO, a.shape, rows[inside], cols[inside], values.shape), values


_READERS = {"csr": _read_csr, "csc": _read_csc, "bsr": _read_bsr, "dia": _read_dia}


def read(matrix: Sparse) -> tuple[Layout, Array]:
    """The layout and the values, which may be views of the matrix's own arrays."""
    if not scipy.sparse.issparse(matrix):
        raise TypeError(f"a SciPy sparse matrix is needed, not {type(matrix).__name__}")
    if len(matrix.shape) != 2:
        raise ValueError(f"a matrix has two dimensions, not the shape {matrix.shape}")
    return _READERS.get(matrix.format, _read_coordinates)(matrix)


def csr_class(matrix: Sparse) -> Any:
    """csr_array for a sparse array, and csr_matrix for a sparse matrix."""
    is_array = any(kind.__name__.endswith("_array") for kind in type(matrix).__mro__)
    return scipy.sparse.csr_array if is_array else scipy.sparse.csr_matrix
