# shellcheck shell=bash
# The Python binding.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/bindings/examples.sh"

if has_scipy; then
    check "the example poisson" example_works poisson python_in_tree "$srcdir/doc/examples/poisson.py"
    check "Python: the module" python_in_tree "$srcdir/testsuite/bindings/python.py"
else
    skip "Python: the example and the module" "no Python with SciPy was configured"
fi
finish
