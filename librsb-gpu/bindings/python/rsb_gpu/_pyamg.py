"""Plans inside a PyAMG hierarchy."""

from functools import lru_cache, partial
from typing import Any, Optional

import numpy as np
import scipy.sparse

from ._entries import TYPES
from ._formats import Sparse
from ._matrix import Matrix
from ._options import Option
from ._plan import Plan
from ._profile import ProfileOrPath, kept_profile
from ._smoothers import Smoothers

# Below this, a call from Python costs as much as the product.
_LEAST_ENTRIES = 30_000

# The cycles that repay a set-up. A level's matrix is used thrice in each, and a transfer once.
_CYCLES_FOR_LEVEL, _CYCLES_FOR_TRANSFER = 5, 40


class _Planned:
    """A SciPy matrix whose products go by a plan. What is computed from it has none."""

    plan: Optional[Plan] = None

    def __matmul__(self, x: Any) -> Any:
        if self.plan is not None and type(x) is np.ndarray:
            return self.plan @ x
        return super().__matmul__(x)  # type: ignore[misc]

    def __mul__(self, x: Any) -> Any:
        if self.plan is not None and type(x) is np.ndarray and x.ndim and self._stars_multiply():
            return self.plan @ x
        return super().__mul__(x)  # type: ignore[misc]

    def _stars_multiply(self) -> bool:
        return not type(self).__name__.endswith("_array")

    def __reduce__(self) -> tuple[Any, ...]:
        return _with_state, (type(self).__bases__[1], vars(self))


@lru_cache(maxsize=None)
def _planned_class(kind: type) -> type:
    return type(kind.__name__, (_Planned, kind), {})


def _with_state(kind: type, state: dict[str, Any]) -> Sparse:
    """It shares its arrays with the matrix whose state this is."""
    matrix: Any = object.__new__(_planned_class(kind))
    vars(matrix).update(state)
    return matrix


def _is_worth_a_plan(a: Any) -> bool:
    return (scipy.sparse.issparse(a) and not isinstance(a, _Planned) and a.dtype in TYPES
            and a.nnz >= _LEAST_ENTRIES)


def _speed_up_level(level: Any, plan_of: Any) -> list[str]:
    a = level.A
    matrix = Matrix(a.tocsr())
    plan = plan_of(matrix)
    level.A, done = _with_state(type(a), {**vars(a), "plan": plan}), ["A"]
    smoothers = Smoothers(a, matrix, plan)
    for name in ("presmoother", "postsmoother"):
        smoother = smoothers.like(getattr(level, name, None))
        if smoother:
            setattr(level, name, smoother)
            done.append(name)
    return done


def accelerate(hierarchy: Any, cycles: int = 20, profile: ProfileOrPath = None,
               **options: Option) -> list[list[str]]:
    """Puts plans into a PyAMG hierarchy, where they pay within so many cycles of all its solves.

    Returns what was replaced on each level: any of A, P, R, presmoother and postsmoother.
    """
    options.setdefault("calls", 3 * cycles)
    plan_of = partial(Plan, profile=kept_profile(profile), **options)
    replaced: list[list[str]] = [[] for _ in hierarchy.levels]
    for level, done in zip(hierarchy.levels[:-1], replaced):
        if cycles >= _CYCLES_FOR_LEVEL and _is_worth_a_plan(level.A):
            done += _speed_up_level(level, plan_of)
        for name in "PR" if cycles >= _CYCLES_FOR_TRANSFER else "":
            a = getattr(level, name)
            if _is_worth_a_plan(a):
                setattr(level, name, _with_state(type(a), {**vars(a), "plan": plan_of(a.tocsr())}))
                done.append(name)
    return replaced
