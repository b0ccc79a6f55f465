# shellcheck shell=bash
# The Python binding.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/bindings/examples.sh"

benchmark_agrees_with_scipy() {
    python_in_tree "$srcdir/bench/hosts/scipy-solvers" --rows 1500 --iterations 20 --rounds 1 >table
    equal "$(grep -cE '^(poisson|elasticity) .* (cg|gmres|lsqr) ' table)" 6
    contains table "geometric mean"
}

# check_if CONDITION REASON DESCRIPTION ARGUMENT...: runs Python, if that statement does not fail.
check_if() {
    if "$PYTHON" -c "$1" 2>/dev/null; then check "$3" python_in_tree "${@:4}"; else skip "$3" "needs $2"; fi
}

if has_scipy; then
    check "the example poisson" example_works poisson python_in_tree "$srcdir/doc/examples/poisson.py"
    tests=$srcdir/testsuite/bindings/python examples=$srcdir/doc/examples
    check "Python: the module" python_in_tree "$tests.py"
    check "Python: answers as SciPy's operator" python_in_tree "${tests}_oracle.py"
    check "Python: new values" python_in_tree "${tests}_updates.py"
    check "Python: in a matrix's place" python_in_tree "${tests}_matrix.py"
    check "the example solvers" example_works solvers python_in_tree "$examples/solvers.py" 6 9 1
    check_if "import pyamg" PyAMG "Python: in PyAMG" "${tests}_pyamg.py"
    check_if "import pyamg" PyAMG "the example multigrid" "$examples/multigrid.py" 10 1
    check_if "import torch" PyTorch "Python: PyTorch's tensors" "${tests}_tensors.py" Torch
    check_if "import torch; assert torch.cuda.is_available()" "a GPU" \
        "Python: PyTorch's on a GPU" "${tests}_tensors.py" TorchOnGpu
    check_if "import cupy; cupy.ones(1)" "a GPU" "Python: CuPy's" "${tests}_tensors.py" CuPy
    RSBG_MODULE_PATH=$builddir/testsuite/standin/.libs check_with HIP \
        "Python: a model of CuPy's, on the stand-in" python_in_tree "${tests}_tensors.py" StandIn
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
