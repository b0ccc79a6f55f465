"""What lets an operator stand in for its matrix: transposes, the diagonal, and a description."""

from typing import Any, TypeVar

import numpy as np

from ._library import Array, Handle, Record, c, call

# The library's operations, and one that it lacks.
NO_TRANS, TRANS, CONJ_TRANS, CONJ = range(4)
TRANSPOSING, CONJUGATING = (TRANS, CONJ_TRANS), (CONJ_TRANS, CONJ)

_TRANSPOSE = {NO_TRANS: TRANS, TRANS: NO_TRANS, CONJ_TRANS: CONJ, CONJ: CONJ_TRANS}
_ADJOINT = {NO_TRANS: CONJ_TRANS, CONJ_TRANS: NO_TRANS, TRANS: CONJ, CONJ: TRANS}
_SUFFIXES = {NO_TRANS: "", TRANS: ".T", CONJ_TRANS: ".H", CONJ: ".T.H"}

Self = TypeVar("Self", bound="View")


def applied(op: int, a: Any) -> Any:
    """To one of SciPy's matrices."""
    a = a.T if op in TRANSPOSING else a
    return a.conj(copy=False) if op in CONJUGATING else a


class View:
    """One operation on a matrix. Its transposes share all else with it, new values included."""

    shape: tuple[int, int]
    _op = NO_TRANS
    _is_complex: bool

    def _turn_to(self, op: int) -> None:
        if (op in TRANSPOSING) != (self._op in TRANSPOSING):
            self.shape = self.shape[1], self.shape[0]
        self._op = op
        self._adjoint_op = (_ADJOINT if self._is_complex else _TRANSPOSE)[op]

    def _as(self: Self, op: int) -> Self:
        view = object.__new__(type(self))
        vars(view).update(vars(self))
        view._turn_to(op)
        return view

    def _transpose(self: Self) -> Self:
        return self._as(_TRANSPOSE[self._op])

    def _adjoint(self: Self) -> Self:
        return self._as(self._adjoint_op)

    def _refuse_update_of_view(self) -> None:
        if self._op != NO_TRANS:
            raise ValueError("a transpose follows its plan, so update that")


class MatrixView(View):
    """What a plan can tell of its matrix. Results are of the matrix's own package."""

    dtype: Any

    def describe(self) -> Record:
        raise NotImplementedError

    def _c_matrix(self) -> tuple[Handle, np.dtype]:
        raise NotImplementedError

    def _native(self, array: Array) -> Any:
        return array

    @property
    def nnz(self) -> int:
        """The distinct entries, of both triangles."""
        return int(c.rsbg_matrix_entries(self._c_matrix()[0]))

    def diagonal(self) -> Any:
        matrix, dtype = self._c_matrix()
        diagonal = np.empty(min(self.shape), dtype)
        call("matrix_diagonal", matrix, diagonal)
        return self._native(diagonal.conj() if self._op in CONJUGATING else diagonal)

    def trace(self) -> Any:
        return self.diagonal().sum()

    def __repr__(self) -> str:
        facts = self.describe()
        return (f"<{facts['rows']}x{facts['cols']} Plan{_SUFFIXES[self._op]} of {facts['entries']} "
                f"{facts['type']} entries: {facts['name']} on {facts['device']}, "
                f"{1e6 * facts['predicted_seconds']:.3g} us a product by the "
                f"{facts['model']['source']} model>")
