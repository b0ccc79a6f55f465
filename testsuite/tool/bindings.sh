# shellcheck shell=bash
# The examples, and the tests of the Fortran, Python and PETSc bindings.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/bindings/examples.sh"

examples=$builddir/doc/examples tests=$builddir/testsuite/bindings

for name in first newton walk; do
    check "the example $name" example_works "$name" "$examples/$name"
done
check_with GSL "the example gsl" example_works gsl "$examples/gsl"

check_with FORTRAN "the example heat" example_works heat "$examples/heat"
check_with FORTRAN "Fortran: the module's calls, and mistakes in them" "$tests/fortran"

check_with PETSC "the example petsc" example_works petsc on_ranks 2 "$examples/petsc"
check_with PETSC "PETSc: its own products and iteration counts, on two ranks" on_ranks 2 "$tests/petsc"
check_with PETSC "PETSc: and on one" on_ranks 1 "$tests/petsc"

# In a sanitized build the sanitizer has to come before Python, which leaks.
python_in_tree() {
    local library=$builddir/.libs/librsb-gpu.so
    LD_PRELOAD=$(ldd "$library" | awk '/libasan/ { print $3 }') ASAN_OPTIONS=detect_leaks=0 \
        LD_LIBRARY_PATH=${library%/*} PYTHONPATH=$srcdir/librsb-gpu/bindings/python \
        CAN_TRAIN=$(configured GSL && echo yes || echo no) "$PYTHON" -B "$@"
}
if has_scipy; then
    check "the example poisson" example_works poisson python_in_tree "$srcdir/doc/examples/poisson.py"
    check "Python: the module" python_in_tree "$srcdir/testsuite/bindings/python.py"
else
    skip "Python: the example and the module" "no Python with SciPy was configured"
fi
finish
