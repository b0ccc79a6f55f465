# shellcheck shell=bash
# What the examples must print, whether built in the tree or against the installed library.
# Sourced after lib.sh.
: "${srcdir:?}" "${builddir:?}"

# on_ranks N COMMAND...: Open MPI is kept to this machine, and allowed root and crowded cores.
# It leaks, so in a sanitized build leaks are not looked for.
on_ranks() {
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
        OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_plm=isolated \
        OMPI_MCA_oob_tcp_if_include=lo ASAN_OPTIONS=detect_leaks=0 mpirun -n "$@"
}

has_scipy() {
    configured PYTHON && "$PYTHON" -c 'import scipy' 2>/dev/null
}

# In a sanitized build the sanitizer has to come before Python, which leaks.
host_python() {
    LD_PRELOAD=$(ldd "$builddir/.libs/librsb-gpu.so" | awk '/libasan/ { print $3 }') \
        ASAN_OPTIONS=detect_leaks=0 "$PYTHON" -B "$@"
}

python_in_tree() {
    LD_LIBRARY_PATH=$builddir/.libs PYTHONPATH=$srcdir/librsb-gpu/bindings/python \
        CAN_TRAIN=$(configured GSL && echo yes || echo no) host_python "$@"
}

# example_works NAME COMMAND...
example_works() {
    "${@:2}" >output
    case $1 in
    first) equal "$(cat output)" "y = 7 6 17" ;;
    newton) contains output "after 5 steps, u = 0.797 in the centre" ;; # the known solution
    walk) contains output "walked away and back" ;;
    gsl) equal "$(grep -c "the same product" output)" 3 ;;
    heat) contains output "cooled to 0.781336, and should to 0.781336" ;;
    eigen | solvers | multigrid) contains output "the same solution" ;;
    poisson) equal "$(grep -c ': solved' output)" 2 ;;
    petsc)
        contains output wrapped
        equal "$(awk '$1 == "wrapped" { print $2 }' output)" "$(awk '$1 == "AIJ" { print $2 }' output)"
        ;;
    *) false ;;
    esac
}
