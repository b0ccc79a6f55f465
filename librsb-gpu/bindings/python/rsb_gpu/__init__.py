"""Sparse products for SciPy, CuPy and PyTorch that say beforehand how fast they will be.

    plan = rsb_gpu.Plan(a, device="auto")       # a scipy.sparse.linalg.LinearOperator
    x, info = scipy.sparse.linalg.cg(plan, b)

Keyword options are those of the C library and the tool, with _ for -.
"""

from typing import Union

import numpy as np

from ._formats import Sparse
from ._library import Array, Error, Record, ask, c, call
from ._matrix import Matrix, snapshot
from ._options import Option, Options, c_options
from ._plan import Plan
from ._profile import Profile, ProfileOrPath, c_profile
from ._pyamg import accelerate
from ._tensor_plan import TensorPlan
from ._triangle import TriangularInverse

__all__ = ["Error", "Matrix", "Plan", "Profile", "TensorPlan", "TriangularInverse",
           "accelerate", "devices", "measure", "ordering", "predict"]
__version__: str = c.rsbg_version().decode()


def _rank(function: str, matrix: Union[Matrix, Sparse], profile: ProfileOrPath,
          options: Options) -> Record:
    with c_options(options) as handle:
        return ask(function, snapshot(matrix)[1], c_profile(profile), handle)


def predict(matrix: Union[Matrix, Sparse], profile: ProfileOrPath = None,
            **options: Option) -> Record:
    """The variants, best first, under "candidates", from the model alone."""
    return _rank("predict", matrix, profile, options)


def measure(matrix: Union[Matrix, Sparse], profile: ProfileOrPath = None,
            **options: Option) -> Record:
    """The same, built and timed, as many of them as the option `effort` asks for."""
    return _rank("measure", matrix, profile, options)


def ordering(matrix: Union[Matrix, Sparse]) -> Array:
    """A permutation p of a square matrix, such that a[p][:, p] keeps neighbours together."""
    entries, handle = snapshot(matrix)
    order = np.empty(entries.layout.shape[0], np.int32)
    call("matrix_ordering", handle, order, 0)
    return order


def devices() -> Record:
    """The CPU and the GPUs, and why a back end is unavailable."""
    return ask("devices_describe")
