"""A matrix as a value that never changes, from which every object of the library can be made."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse

from ._formats import Layout, Sparse, csr_class, read
from ._library import Array, Handle, c, call

TYPES: list[np.dtype] = [np.dtype(code) for code in "fdFD"]  # in the order of rsbg_type

_SYMMETRIES = {"general": 0, "symmetric": 2, "hermitian": 4, "skew": 8}
INDEX_64, BORROW = 16, 128


def symmetry_flag(symmetry: str) -> int:
    if symmetry not in _SYMMETRIES:
        raise ValueError(f"symmetry is one of {', '.join(_SYMMETRIES)}, not {symmetry!r}")
    return _SYMMETRIES[symmetry]


def common_type(first: np.dtype, second: np.dtype) -> np.dtype:
    """The type of SciPy's sparse product, which knows no half precision."""
    common: np.dtype = np.promote_types(first, second)
    if common.kind not in "biufc":
        raise TypeError(f"{first} and {second} values cannot be multiplied")
    return TYPES[0] if common == np.float16 else common


def _library_type(dtype: np.dtype) -> np.dtype:
    chosen = TYPES[1] if dtype.kind in "biu" else common_type(dtype, TYPES[0])
    if chosen not in TYPES:
        raise TypeError(f"values must be of single or double precision, not {dtype}")
    return chosen


def _copy_values(values: Array, dtype: np.dtype) -> Array:
    """Refuses to drop an imaginary part."""
    return values.astype(dtype, casting="same_kind")


@dataclass(frozen=True, eq=False)
class Entries:
    """`values` are as they were given, duplicates included, and are of `dtype`."""

    layout: Layout
    values: Array
    dtype: np.dtype
    symmetry: str  # by which these values are mirrored
    declared: str  # by which those of a later SciPy matrix will be
    csr_class: Any

    @staticmethod
    def of(matrix: Sparse, symmetry: str = "general") -> "Entries":
        symmetry_flag(symmetry)
        layout, values = read(matrix)
        dtype = _library_type(values.dtype)
        return Entries(layout.copied(), _copy_values(values, dtype), dtype, symmetry, symmetry,
                       csr_class(matrix))

    def __reduce__(self) -> tuple[Any, ...]:
        """A type that was pickled would equal NumPy's own, but the short cuts ask for that one."""
        return _restored, ({**vars(self), "dtype": TYPES.index(self.dtype)},)

    def updated(self, source: Any) -> "Entries":
        """With the values of other entries, of a SciPy matrix, or of an array."""
        if isinstance(source, Entries):
            return self._moved(source.layout, source.values, source.symmetry)
        if scipy.sparse.issparse(source):
            return self._moved(*read(source), self.declared)
        values = np.asarray(source)
        if values.shape not in (self.values.shape, self.layout.data_shape):
            raise ValueError(f"new values are a sparse matrix, or an array of the shape "
                             f"{self.layout.data_shape}, not {values.shape}")
        return self._with_values(values.ravel()[:self.values.size])

    def _with_values(self, values: Array) -> "Entries":
        return replace(self, values=_copy_values(values, self.dtype))

    def _moved(self, layout: Layout, values: Array, symmetry: str) -> "Entries":
        if symmetry == self.symmetry and layout.matches(self.layout):
            return self._with_values(values)
        moved = replace(self._with_values(values), layout=layout.copied(), symmetry=symmetry)
        if not (layout.shape == self.layout.shape
                and all(map(np.array_equal, moved._pattern(), self._pattern()))):
            raise ValueError("the pattern has changed, so a new plan is needed")
        return moved

    def _pattern(self) -> tuple[Array, Array]:
        """Sorted CSR of both triangles, with no duplicates."""
        matrix = self._import(np.zeros(self.values.size, np.float32))
        starts = np.empty(self.layout.shape[0] + 1, np.int64)
        cols = np.empty(c.rsbg_matrix_entries(matrix), np.int64)
        call("matrix_export", matrix, starts, cols, None, INDEX_64)
        return starts, cols

    def _import(self, values: Array) -> Handle:
        layout = self.layout
        flags = _SYMMETRIES[self.symmetry] | (INDEX_64 if layout.rows.itemsize == 8 else 0)
        matrix = Handle("matrix", "matrix_from_arrays", layout.format, TYPES.index(values.dtype),
                        *layout.shape, values.size, layout.rows, layout.cols, values,
                        flags | BORROW, None)
        matrix.lent = layout.rows, layout.cols, values
        return matrix

    def checked_c_matrix(self, dtype: np.dtype) -> Handle:
        """Refuses values that contradict the symmetry."""
        return self._import(self.values.astype(dtype, copy=False))

    def c_matrix(self, dtype: np.dtype) -> Handle:
        """New values may break the symmetry, which the library allows only after the import."""
        if self.symmetry == "general":
            return self.checked_c_matrix(dtype)
        matrix = self._import(np.zeros(self.values.size, dtype))
        self.fill(matrix, dtype)
        return matrix

    def fill(self, matrix: Handle, dtype: np.dtype) -> None:
        """`matrix` was made from entries with this layout."""
        matrix.lent = *matrix.lent[:2], self.values.astype(dtype, copy=False)
        call("matrix_set_values", matrix, matrix.lent[2])

    def scipy_matrix(self, dtype: np.dtype) -> Sparse:
        """Both triangles, with duplicates summed in `dtype`."""
        entries = self.values.astype(dtype), *self.layout.coordinates()
        if self.symmetry != "general":
            entries = self._mirrored(*entries)
        return self.csr_class((entries[0], entries[1:]), shape=self.layout.shape)

    def _mirrored(self, values: Array, rows: Array, cols: Array) -> tuple[Array, Array, Array]:
        size = self.layout.shape[0]
        lone = ~np.isin(cols.astype(np.int64) * size + rows, rows.astype(np.int64) * size + cols)
        images = -values[lone] if self.symmetry == "skew" else values[lone]
        if self.symmetry == "hermitian" and np.iscomplexobj(images):
            images = images.conj()
        return np.append(values, images), np.append(rows, cols[lone]), np.append(cols, rows[lone])


def _restored(fields: dict[str, Any]) -> Entries:
    return Entries(**{**fields, "dtype": TYPES[fields["dtype"]]})
