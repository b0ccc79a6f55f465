"""CuPy's cg, with CuPy's matrix and with a plan, its set-up counted.

    python3 solvers_cupy.py [ROUNDS]
"""

import inspect
import sys
from typing import Any

import cupy
from cupyx.scipy.sparse import csr_matrix
from cupyx.scipy.sparse.linalg import cg

import rsb_gpu
from models import elasticity, race, stencil

NEVER_CONVERGE = {"rtol" if "rtol" in inspect.signature(cg).parameters else "tol": 0}


def solve(a: Any) -> Any:
    x, _ = cg(a, cupy.ones(a.shape[0]), maxiter=500, atol=0, **NEVER_CONVERGE)
    cupy.cuda.get_current_stream().synchronize()
    return x


def main(rounds: int = 7) -> None:
    for model, side in (stencil, 142), (elasticity, 54):
        a = csr_matrix(model(side))
        race(f"cg on {model.__name__}: {a.shape[0]} rows, {a.nnz} entries",
             {"CuPy": lambda: solve(a), "plan": lambda: solve(rsb_gpu.Plan(a))}, rounds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
