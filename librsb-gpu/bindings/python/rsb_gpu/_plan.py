"""Plans: products with a matrix."""

from functools import partial
from typing import Any, Optional, Union

import numpy as np

from ._engines import NO_TRANS, Engine, Engines, PlanEngine
from ._entries import TYPES, Entries, common_type
from ._formats import Sparse
from ._library import Array, Error, Handle, Record, ask
from ._matrix import Matrix, snapshot
from ._operator import Operator
from ._options import Option, Options, c_options
from ._profile import ProfileOrPath, c_profile

_PINNING_OPTIONS = ("variant", "family", "r", "c", "triangle")
_ERROR_ARGUMENT = 1


def _create(matrix: Handle, profile: Handle, options: Options) -> Handle:
    with c_options(options) as handle:
        plan = Handle("plan", "plan_create", matrix, profile, handle)
    plan.lent = matrix.lent
    return plan


def _plan_again(profile: Handle, options: Options, entries: Entries, dtype: np.dtype) -> Engine:
    """The options were good once, but a variant that they pin may not exist in another type."""
    matrix = entries.c_matrix(dtype)
    try:
        handle = _create(matrix, profile, options)
    except Error as error:
        if error.status != _ERROR_ARGUMENT:
            raise
        unpinned = {key: value for key, value in options.items() if key not in _PINNING_OPTIONS}
        handle = _create(matrix, profile, unpinned)
    return PlanEngine(handle, entries, dtype)


class Plan(Operator):
    """The best variant of a matrix, built. Products have the type that SciPy's would have."""

    def __init__(self, matrix: Union[Matrix, Sparse], profile: ProfileOrPath = None,
                 **options: Option) -> None:
        entries, imported = snapshot(matrix)
        models = c_profile(profile)
        first = PlanEngine(_create(imported, models, options), entries, entries.dtype)
        super().__init__(Engines(entries, first, partial(_plan_again, models, options)))
        self._scipy_copy: Optional[tuple[Entries, Sparse]] = None

    def describe(self) -> Record:
        with self._engines.lock:
            return ask("plan_describe", self._engines.current(self.dtype).handle)

    def _on_columns(self, op: int, x: Array) -> Array:
        dtype = common_type(self.dtype, x.dtype)
        if dtype not in TYPES:
            product: Array = self._in_scipy(op, x)
            return product
        return self._in_library(op, x, dtype)

    def _in_scipy(self, op: int, x: Any) -> Any:
        """For the results that the library cannot give: long double and sparse ones."""
        entries, kept = self._engines.entries, self._scipy_copy
        dtype = common_type(self.dtype, x.dtype)
        if not (kept and kept[0] is entries and kept[1].dtype == dtype):
            self._scipy_copy = kept = entries, entries.scipy_matrix(dtype)
        matrix = kept[1] if op == NO_TRANS else kept[1].T.conj(copy=False)
        return matrix @ x.astype(dtype, copy=False)

    _on_sparse = _in_scipy
