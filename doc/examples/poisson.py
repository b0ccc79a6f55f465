"""Poisson's equation on a grid, by SciPy's conjugate gradients with our products.

    python3 poisson.py [DEVICE]
"""

import sys

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import cg

import rsb_gpu


def main(device: str = "cpu") -> None:
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(100, 100))
    a = scipy.sparse.kronsum(line, line, format="csr")
    b = np.ones(a.shape[0])

    matrix = rsb_gpu.Matrix(a, symmetry="symmetric")
    for candidate in rsb_gpu.predict(matrix, device=device)["candidates"][:3]:
        print(f"{candidate['name']:24} {1e6 * candidate['seconds']:6.1f} us predicted")

    plan = rsb_gpu.Plan(matrix, device=device, updates=True)
    for shift in (0.0, 0.5):
        shifted = a + shift * scipy.sparse.identity(a.shape[0])
        plan.update(shifted)
        x, _ = cg(plan, b, atol=0)
        solved = np.linalg.norm(b - shifted @ x) < 2e-5 * np.linalg.norm(b)
        print(f"shift {shift}: {'solved' if solved else 'not solved'}")


if __name__ == "__main__":
    main(*sys.argv[1:])
