# shellcheck shell=bash
# `make installcheck`: the installed tool and library, used as a new user would.
# It is given the folders of the installation: $bindir, $libdir, $datadir and $examplesdir.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/bindings/examples.sh"

: "${bindir:?}" "${libdir:?}" "${datadir:?}" "${examplesdir:?}"
export PKG_CONFIG_PATH=$libdir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
rsbg=$bindir/rsbg

does_the_main_job() {
    "$rsbg" generate mesh:rows=3000,block=3 -o mesh.mtx
    "$rsbg" train --quick --time-limit 3
    "$rsbg" tune --json mesh.mtx >tuned.json
    json_holds tuned.json 'j["model"]["source"] == "profile"' 'j["candidates"][0]["seconds"] > 0'
}
if configured GSL; then
    check "the tool trains, predicts and measures" does_the_main_job
else
    check "without GSL the tool says why it cannot train" fails_with 1 without-gsl "$rsbg" train --quick
fi

opens_module() {
    LD_DEBUG=files "$rsbg" devices 2>loader.log
    contains loader.log "calling init: $1"
}
for module in "$libdir"/*rsb-gpu*/*-{hip,cuda}.so; do
    [[ ! -f $module ]] || check "the tool finds ${module##*/}" opens_module "$module"
done

printf 'PK\3\4' >cut.npz
printf 'MATLAB 5.0' >cut.mat
check_with LIBZIP "the tool finds the module for .npz" fails_with 1 truncated "$rsbg" info cut.npz
check_with MATIO "and that for .mat" fails_with 1 truncated "$rsbg" info cut.mat

check "there is a manual page" contains "$datadir/man/man1/rsbg.1" predict
check "and bash completion" bash -c ". '$datadir/bash-completion/completions/rsbg' && complete -p rsbg"

# by_pkg_config COMPILER SOURCE PACKAGES [LAUNCHER...]
by_pkg_config() {
    local name=${2%.*}
    # shellcheck disable=SC2046,SC2086 # flags, and compilers, are several words
    $1 -o "$name" "$examplesdir/$2" $(pkg-config --cflags --libs $3) -lm
    example_works "$name" "${@:4}" "./$name"
}

example() {
    # shellcheck disable=SC2086
    if pkg-config --exists $3; then
        check "$2 builds by pkg-config, and runs" by_pkg_config "$@"
    else
        skip "$2 builds by pkg-config, and runs" "it needs $3"
    fi
}
check "pkg-config knows rsb-gpu" pkg-config --exists rsb-gpu
example "$CC" first.c rsb-gpu
example "$CC" newton.c rsb-gpu
example "$CC" gsl.c "rsb-gpu gsl"
example "$CXX" walk.cpp rsb-gpu
example "$FC" heat.f90 rsb-gpu-fortran
example "$CC" petsc.c rsb-gpu-petsc on_ranks 2

by_cmake() {
    cmake -S "$examplesdir" -B cmake -Drsb-gpu_DIR="$libdir/cmake/rsb-gpu"
    cmake --build cmake
    example_works newton cmake/newton
    example_works walk cmake/walk
    ! pkg-config --exists rsb-gpu-fortran || example_works heat cmake/heat
}
if command -v cmake >/dev/null; then
    check "the examples build by CMake, and run" by_cmake
else
    skip "the examples build by CMake, and run" "there is no cmake"
fi

if has_scipy; then
    PYTHONPATH=$(pkg-config --variable=pythondir rsb-gpu) \
        check "poisson.py finds the module and the library" \
        example_works poisson host_python "$examplesdir/poisson.py"
else
    skip "poisson.py finds the module and the library" "no Python with SciPy was configured"
fi
finish
