"""PyAMG's Jacobi and Gauss-Seidel smoothers, by points and by blocks, as products and solves.

With A = L + D + U, a sweep is x += M (b - A x), where M is
    omega D^-1                      for Jacobi,
    (D + L)^-1 or (D + U)^-1        for Gauss-Seidel, forward or backward,
    (D + U)^-1 D (D + L)^-1         for one after the other.
Where D has blocks, the triangles are those of D^-1 A, whose diagonal is the identity.
"""

import inspect
from functools import partial
from typing import Any, Optional

import numpy as np
import scipy.sparse

from ._formats import Sparse
from ._library import Array, Error
from ._matrix import Matrix
from ._plan import Plan
from ._triangle import TriangularInverse

_NAMES = ("gauss_seidel", "block_gauss_seidel", "jacobi", "block_jacobi")
_SETTINGS = {"iterations", "sweep", "omega", "Dinv", "blocksize"}


class Smoother:
    """The factors of M come in the order of their use. A vector stands for a diagonal."""

    def __init__(self, original: Any, a: Sparse, plan: Plan, factors: list[Any],
                 iterations: int) -> None:
        self.__name__ = original.__name__
        self._original, self._values = original, a.data
        self._plan, self._factors, self._iterations = plan, factors, iterations

    def __call__(self, a: Sparse, x: Array, b: Array) -> None:
        if a.data is not self._values or not x.dtype == b.dtype == a.dtype or x.ndim != 1:
            self._original(a, x, b)
            return
        for _ in range(self._iterations):
            step = b.ravel() - self._plan @ x if x.any() else b.ravel()
            for factor in self._factors:
                step = factor * step if isinstance(factor, np.ndarray) else factor @ step
            x += step


def _settings(smoother: Any) -> tuple[str, dict[str, Any]]:
    """PyAMG 5 makes its smoothers as partial functions, and earlier ones as closures."""
    if isinstance(smoother, partial):
        return smoother.func.__name__, smoother.keywords
    if not inspect.isfunction(smoother):
        return "", {}
    names = [name for name in smoother.__code__.co_names if name in _NAMES]
    return "".join(names), dict(inspect.getclosurevars(smoother).nonlocals)


def _block_diagonal(blocks: Array) -> Plan:
    places = np.arange(len(blocks) + 1)
    return Plan(scipy.sparse.bsr_matrix((blocks, places[:-1], places)).tocsr(), calls=1)


def _scaled(a: Sparse, inverses: Array) -> Matrix:
    """D^-1 (L + U)"""
    a = a.tobsr(inverses.shape[1:])
    rows = np.repeat(np.arange(len(inverses)), np.diff(a.indptr))
    blocks = inverses[rows] @ a.data
    blocks[rows == a.indices] = 0
    return Matrix(scipy.sparse.bsr_matrix((blocks, a.indices, a.indptr), a.shape).tocsr())


class Smoothers:
    """Of one level. Those with the same settings share their factors."""

    def __init__(self, a: Sparse, matrix: Matrix, plan: Plan) -> None:
        self._a, self._matrix, self._plan = a, matrix, plan
        self._made: list[tuple[str, dict[str, Any], Optional[Smoother]]] = []

    def like(self, original: Any) -> Optional[Smoother]:
        """One that does the same, or None."""
        name, settings = _settings(original)
        if name not in _NAMES or not settings.keys() <= _SETTINGS:
            return None
        for known, others, smoother in self._made:
            if known == name and others.keys() == settings.keys() and all(
                    np.array_equal(others[key], settings[key]) for key in settings):
                return smoother
        smoother = self._checked(original, name, settings)
        self._made.append((name, settings, smoother))
        return smoother

    def _factors(self, name: str, settings: dict[str, Any]) -> list[Any]:
        inverses: Any = settings.get("Dinv")
        by_blocks, sweep = inverses is not None, settings.get("sweep", "forward")
        if "jacobi" in name:
            inverses = inverses if by_blocks else 1 / self._plan.diagonal()
            scaled = (settings.get("omega", 1) * inverses).astype(self._a.dtype)
            return [_block_diagonal(scaled) if by_blocks else scaled]
        matrix = _scaled(self._a, inverses) if by_blocks else self._matrix
        factors: list[Any] = [_block_diagonal(inverses)] if by_blocks else []
        if sweep != "backward":
            factors.append(TriangularInverse(matrix, True, by_blocks, plain_only=True))
        if sweep == "symmetric" and not by_blocks:
            factors.append(self._plan.diagonal())
        if sweep != "forward":
            factors.append(TriangularInverse(matrix, False, by_blocks, plain_only=True))
        return factors

    def _checked(self, original: Any, name: str, settings: dict[str, Any]) -> Optional[Smoother]:
        """A trial shows what the formulas miss, such as a singular or an inexact D^-1.

        It starts from an x that is zero only in empty rows, as a coarse level's is.
        """
        a = self._a
        b, theirs = np.random.default_rng(0).standard_normal((2, a.shape[0])).astype(a.dtype)
        b = self._plan @ b
        theirs *= b != 0
        ours = theirs.copy()
        original(a, theirs, b)
        with np.errstate(all="ignore"):
            try:
                smoother = Smoother(original, a, self._plan, self._factors(name, settings),
                                    settings.get("iterations", 1))
            except Error:
                return None
            smoother(a, ours, b)
            error = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
        return smoother if error <= 1000 * np.finfo(a.dtype).eps else None
