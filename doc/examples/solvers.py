"""SciPy's cg, eigsh and expm_multiply, with SciPy's matrix and with a plan, its set-up counted.

    python3 solvers.py [SIDE [SITES [ROUNDS]]]
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg, eigsh, expm_multiply

import rsb_gpu
from models import Sparse, elasticity, race, spin_ring

Solver = Callable[[Any], Any]


def by_cg(a: Any) -> Any:
    return cg(a, np.ones(a.shape[0]), maxiter=200, atol=0)[0]


def lowest_energy(h: Any) -> Any:
    start = np.random.default_rng(1).standard_normal(h.shape[0])
    return eigsh(h, 1, which="SA", v0=start, tol=1e-10, return_eigenvectors=False)


def evolved(h: Any) -> Any:
    state = np.exp(1j * np.arange(h.shape[0]))
    return expm_multiply(-5j * h, state, traceA=-5j * h.trace())


def share_of_products(a: Any, solve: Solver) -> str:
    seconds = []

    def timed(x: np.ndarray) -> Any:
        start = time.perf_counter()
        y = a @ x
        seconds.append(time.perf_counter() - start)
        return y

    start = time.perf_counter()
    solve(LinearOperator(a.shape, timed, dtype=a.dtype))
    return f"{len(seconds)} products take {sum(seconds) / (time.perf_counter() - start):.0%}"


def compare(name: str, a: Sparse, solve: Solver, rounds: int,
            others: dict[str, Callable[[Sparse], Any]]) -> None:
    def by(operator: Callable[[Sparse], Any]) -> Callable[[], Any]:
        return lambda: solve(operator(a))

    operators: dict[str, Any] = {"SciPy": lambda a: a, **others, "plan": rsb_gpu.Plan}
    race(f"{name}: {a.shape[0]} rows, {a.nnz} entries",
         {label: by(operator) for label, operator in operators.items()}, rounds)
    if solve is not evolved:
        print(f"  SciPy: {share_of_products(a, solve)}; "
              f"plan: {share_of_products(rsb_gpu.Plan(a), solve)}")


def main(side: int = 40, sites: int = 19, rounds: int = 3, **others: Any) -> None:
    compare("cg on elasticity", elasticity(side), by_cg, rounds, others)
    compare("eigsh on a spin ring", spin_ring(sites), lowest_energy, rounds, others)
    if hasattr(spin_ring(2), "trace"):
        compare("expm_multiply on a spin ring", spin_ring(sites - 3), evolved, rounds, {})


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
