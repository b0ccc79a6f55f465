# shellcheck shell=bash
# The examples, and the tests of the Fortran binding.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/bindings/examples.sh"

examples=$builddir/doc/examples tests=$builddir/testsuite/bindings

for name in first newton walk; do
    check "the example $name" example_works "$name" "$examples/$name"
done
check_with GSL "the example gsl" example_works gsl "$examples/gsl"
check_with EIGEN "the example eigen" example_works eigen "$examples/eigen" 6 1

check_with FORTRAN "the example heat" example_works heat "$examples/heat"
check_with FORTRAN "Fortran: the module's calls, and mistakes in them" "$tests/fortran"
finish
