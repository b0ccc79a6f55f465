# shellcheck shell=bash
# The Python binding.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/bindings/examples.sh"

benchmark_agrees_with_scipy() {
    python_in_tree "$srcdir/bench/hosts/scipy-solvers" --rows 1500 --iterations 20 --rounds 1 >table
    equal "$(grep -cE '^(poisson|elasticity) .* (cg|gmres|lsqr) ' table)" 6
    contains table "geometric mean"
}

if has_scipy; then
    check "the example poisson" example_works poisson python_in_tree "$srcdir/doc/examples/poisson.py"
    tests=$srcdir/testsuite/bindings/python
    check "Python: the module" python_in_tree "$tests.py"
    check "Python: answers as SciPy's operator" python_in_tree "${tests}_oracle.py"
    check "Python: new values" python_in_tree "${tests}_updates.py"
    check "Python: signals, forks and the exit" \
        python_in_tree "${tests}_process.py" Interrupts Forks Lifetimes
    check "Python: a forked worker after threaded products" \
        python_in_tree "${tests}_process.py" ForksAfterThreads
    check "PETSc's and Harwell-Boeing files" "$PYTHON" -B "${tests}_files.py" Petsc Boeing
    check_with LIBZIP "SciPy's .npz files" "$PYTHON" -B "${tests}_files.py" Npz
    check_with MATIO "MATLAB's files" "$PYTHON" -B "${tests}_files.py" Matlab
    check "the benchmark of SciPy's solvers" benchmark_agrees_with_scipy
else
    skip "Python: the example and the module" "no Python with SciPy was configured"
fi
finish
