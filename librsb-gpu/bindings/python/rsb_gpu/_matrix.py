"""Matrices that are converted once, or that declare a symmetry."""

from typing import Any, Optional, Union

import numpy as np

from ._entries import Entries
from ._formats import Sparse
from ._library import Handle, Record, ask


class Matrix:
    """A copy of a SciPy sparse matrix. Integers and booleans are planned as double.

    With a `symmetry` ("symmetric", "hermitian" or "skew") plans may store one triangle, and the
    matrix may hold one or both.
    """

    def __init__(self, matrix: Sparse, symmetry: str = "general") -> None:
        self._entries = entries = Entries.of(matrix, symmetry)
        self.shape: tuple[int, int] = entries.layout.shape
        self.dtype: np.dtype = entries.dtype
        self._imported: tuple[Optional[Entries], Any] = (
            entries, entries.checked_c_matrix(self.dtype))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_imported": (None, None)}

    def update(self, matrix: Any) -> None:
        """Takes new values, as `Plan.update` does. Plans that were made of it keep theirs."""
        self._entries = updated(self._entries, matrix)

    def describe(self) -> Record:
        return ask("matrix_describe", snapshot(self)[1])


def snapshot(matrix: Union[Matrix, Sparse]) -> tuple[Entries, Handle]:
    """The entries, and the library's matrix of them, which nobody may change."""
    own = matrix if isinstance(matrix, Matrix) else Matrix(matrix)
    entries, imported = own._entries, own._imported
    if imported[0] is not entries:
        own._imported = imported = entries, entries.c_matrix(own.dtype)
    return entries, imported[1]


def updated(entries: Entries, source: Any) -> Entries:
    return entries.updated(source._entries if isinstance(source, Matrix) else source)
