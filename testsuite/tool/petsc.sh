# shellcheck shell=bash
# The PETSc binding.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/bindings/examples.sh"

examples=$builddir/doc/examples tests=$builddir/testsuite/bindings

check_with PETSC "the example petsc" example_works petsc on_ranks 2 "$examples/petsc"
check_with PETSC "PETSc: its own products and iteration counts, on two ranks" on_ranks 2 "$tests/petsc"
check_with PETSC "PETSc: and on one" on_ranks 1 "$tests/petsc"
finish
