"""Prints what the Python module offers, in lines that stay true when something is added."""

import inspect

import scipy.sparse

import rsb_gpu
from shapes import shapes


def is_ours(thing):
    return thing.__module__.partition(".")[0] == "rsb_gpu"


def ways_to_call(name, function):
    parameters = inspect.signature(function).parameters.values()
    required = sum(p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
                   for p in parameters)
    for count in range(required, len(parameters) + 1):
        yield f"{name} needs no more arguments than {count}"
    for place, parameter in enumerate(parameters):
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{name} takes {parameter.name} by name, or in place {place}"
        if parameter.kind is parameter.VAR_KEYWORD:
            yield f"{name} takes any keyword"
        if parameter.default is not parameter.empty:
            yield f"{name} has the default {parameter.name}={parameter.default!r}"


def class_offers(name, cls):
    """Of a base class from elsewhere only the name counts: its members vary with its version."""
    ours = [base for base in cls.__mro__ if is_ours(base)]
    for base in cls.__mro__:
        if base not in ours and base.__name__ not in ("object", "Generic"):
            yield f"{name} is a {base.__name__}"
    for member in {member for base in ours for member in vars(base) if member[0] != "_"}:
        if inspect.isfunction(getattr(cls, member)):
            yield from ways_to_call(f"{name}.{member}", getattr(cls, member))


def module_offers():
    yield f"__version__ is a {type(rsb_gpu.__version__).__name__}"
    for name in rsb_gpu.__all__:
        thing = getattr(rsb_gpu, name)
        if callable(thing):
            yield from ways_to_call(name, thing)
        if inspect.isclass(thing):
            yield from class_offers(name, thing)


def failure():
    try:
        rsb_gpu.Profile("absent.profile")
    except rsb_gpu.Error as error:
        return error


def object_offers():
    a = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(9, 9), format="csr")
    matrix, plan = rsb_gpu.Matrix(a), rsb_gpu.Plan(a, variant="csr")
    yield f"Matrix.shape is {matrix.shape}"
    yield f"Matrix.dtype is {matrix.dtype}"
    yield f"Error.status of a missing file is {failure().status}"
    for symmetry in ("general", "symmetric", "hermitian", "skew"):
        below = rsb_gpu.Matrix(scipy.sparse.tril(a, -1) * 1j, symmetry=symmetry)
        yield f"Matrix with symmetry={symmetry} is {below.describe()['symmetry']}"
    for shape in shapes(plan.describe()):
        yield f"Plan.describe() {shape}"


print(*module_offers(), *object_offers(), sep="\n")
