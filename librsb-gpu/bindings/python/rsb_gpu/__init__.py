"""librsb-gpu for SciPy: sparse matrix products that say beforehand how fast they will be.

    plan = rsb_gpu.Plan(a, device="auto")       # a scipy.sparse.linalg.LinearOperator
    x, info = scipy.sparse.linalg.cg(plan, b)

Keyword options are those of the C library and the tool, with _ for -.
"""

from typing import Union

from ._formats import Sparse
from ._library import Error, Record, ask, c
from ._matrix import Matrix, snapshot
from ._options import Option, Options, c_options
from ._plan import Plan
from ._profile import Profile, ProfileOrPath, c_profile
from ._triangle import TriangularInverse

__all__ = ["Error", "Matrix", "Plan", "Profile", "TriangularInverse", "devices",
           "measure", "predict"]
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


def devices() -> Record:
    """The CPU and the GPUs, and why a back end is unavailable."""
    return ask("devices_describe")
