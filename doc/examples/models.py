"""The matrices of the other examples, and a fair way to time solvers."""

import itertools
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
import scipy.sparse as sp

Sparse = Any


def elasticity(side: int) -> Sparse:
    """Springs of random strength along the edges of a clamped cube of tetrahedra."""
    rng, a = np.random.default_rng(1), 0
    for edge in list(itertools.product((0, 1), repeat=3))[1:]:
        ahead = reduce(partial(sp.kron, format="csr"), (sp.eye(side, k=k) for k in edge))
        springs = sp.diags(rng.uniform(1, 2, side**3))
        coupling = springs @ ahead
        held = np.where(ahead.sum(0), coupling.sum(0), 1).ravel()
        along = np.array(edge) / np.linalg.norm(edge) + 0.05
        laplacian = springs + sp.diags(held) - coupling - coupling.T
        a = a + sp.kron(laplacian, np.outer(along, along), format="bsr")
    return sp.csr_matrix(a)


def rigid_motions(side: int) -> np.ndarray:
    """Of that cube: three shifts and three turns."""
    places = np.indices((side,) * 3).reshape(3, -1).T - side / 2
    return np.column_stack([np.tile(axis, side**3) for axis in np.identity(3)]
                           + [np.cross(axis, places).ravel() for axis in np.identity(3)])


def stencil(side: int) -> Sparse:
    """Seven points, with a random reaction term."""
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    return (reduce(sp.kronsum, [line] * 3)
            + sp.diags(1e-3 * np.random.default_rng(1).random(side**3))).tocsr()


def spin_ring(sites: int) -> Sparse:
    """The Heisenberg Hamiltonian of spins 1/2 on a ring."""
    states = np.arange(2**sites)
    h = sp.csr_matrix((states.size, states.size))
    for site in range(sites):
        pair = 1 << site | 1 << (site + 1) % sites
        apart = (states & pair != 0) & (states & pair != pair)
        flips = np.full(apart.sum(), 0.5), (states[apart], states[apart] ^ pair)
        h += sp.diags(0.25 - 0.5 * apart) + sp.csr_matrix(flips, h.shape)
    return h


def race(title: str, solvers: dict[str, Callable[[], Any]], rounds: int) -> None:
    """In turns. Prints each one's median time, and its speed over the first's."""
    seconds: dict[str, list[float]] = {name: [] for name in solvers}
    results = {}
    for _, (name, solve) in itertools.product(range(rounds), solvers.items()):
        start = time.perf_counter()
        results[name] = solve()
        seconds[name].append(time.perf_counter() - start)
    first = next(iter(solvers))
    print(title)
    for name, times in seconds.items():
        if not abs(results[name] - results[first]).max() <= 1e-6 * abs(results[first]).max():
            sys.exit(f"{name} has another solution")
        taken = statistics.median(times)
        print(f"  {name:8} {taken:8.3f} s {statistics.median(seconds[first]) / taken:6.2f}")
    print("  the same solution")
