"""PyAMG's solve phase on 3-D elasticity, as it is and with plans, their set-up counted.

    python3 multigrid.py [SIDE [ROUNDS]]
"""

import copy
import sys
from typing import Any

import numpy as np
import pyamg

import rsb_gpu
from models import elasticity, race, rigid_motions


def main(side: int = 32, rounds: int = 3) -> None:
    a = elasticity(side).tobsr((3, 3))
    hierarchy = pyamg.smoothed_aggregation_solver(a, rigid_motions(side))
    b, cycles = np.ones(a.shape[0]), set()

    def solve(solver: Any) -> Any:
        residuals: list[float] = []
        x = solver.solve(b, tol=1e-8, accel="cg", residuals=residuals)
        cycles.add(len(residuals) - 1)
        return x

    def with_plans() -> Any:
        solver = copy.copy(hierarchy)  # only so that the other stays as it is
        solver.levels = [copy.copy(level) for level in hierarchy.levels]
        rsb_gpu.accelerate(solver)
        return solve(solver)

    race(f"{a.shape[0]} rows, {a.nnz} entries",
         {"PyAMG": lambda: solve(hierarchy), "plans": with_plans}, rounds)
    print("  cycles:", *cycles)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
