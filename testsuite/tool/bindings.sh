# shellcheck shell=bash
# The examples, and the tests of the Fortran, Python and PETSc bindings.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/bindings/examples.sh"

examples=$builddir/doc/examples tests=$builddir/testsuite/bindings

# check_if_built PROGRAM DESCRIPTION COMMAND...
check_if_built() {
    if [[ -x $1 ]]; then check "${@:2}"; else skip "$2" "configured without it"; fi
}

for name in first newton walk gsl heat; do
    check_if_built "$examples/$name" "the example $name" example_works "$name" "$examples/$name"
done
check_if_built "$tests/fortran" "Fortran: every call, and a wrong type" "$tests/fortran"

check_if_built "$examples/petsc" "the example petsc" example_works petsc on_ranks 2 "$examples/petsc"
check_if_built "$tests/petsc" "PETSc: its products and iterations, on two ranks" on_ranks 2 "$tests/petsc"
check_if_built "$tests/petsc" "PETSc: and on one" on_ranks 1 "$tests/petsc"

export PYTHONPATH=$srcdir/librsb-gpu/bindings/python PYTHONDONTWRITEBYTECODE=1
export LD_LIBRARY_PATH=$builddir/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
HAVE_GSL=$(grep "define HAVE_GSL" "$builddir/config.h")
export HAVE_GSL
if has_scipy; then
    check "the example poisson" example_works poisson "$PYTHON" "$srcdir/doc/examples/poisson.py"
    check "Python: the module" "$PYTHON" "$srcdir/testsuite/bindings/python.py"
else
    skip "Python: the example and the module" "no Python with SciPy was configured"
fi
finish
