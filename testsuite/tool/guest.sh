# shellcheck shell=bash
# What the library takes from its host, and what it shows to it.
. "$srcdir/testsuite/tool/lib.sh"

"$RSBG" generate mesh:rows=30000,block=3 -o mesh.mtx

# takes_threads N COMMAND...
takes_threads() {
    "${@:2}" "$RSBG" predict --json mesh.mtx >ranking.json
    json_holds ranking.json "j['threads'] == $1" "max(c['threads'] for c in j['candidates']) <= $1"
}
first_cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
check "the default thread count follows OMP_NUM_THREADS" takes_threads 1 env OMP_NUM_THREADS=1
check "and the affinity mask" takes_threads 1 env -u OMP_NUM_THREADS taskset -c "$first_cpu"

library=$builddir/.libs/librsb-gpu.so

check "the library may be closed while its threads live" "$builddir/testsuite/tool/loader" "$library"
if [[ -z ${QEMU_LD_PREFIX-} ]]; then
    check "and be opened in the child of an OpenMP program" "$builddir/testsuite/tool/loader" "$library" fork
else
    skip "and be opened in the child of an OpenMP program" "qemu's /proc does not tell of a fork"
fi

exports_the_header() {
    nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' | sed 's/@@RSBG_1\.[0-9]*$/@@/' |
        sort >exported
    tr -d '\n' <"$srcdir/include/rsb-gpu.h" | grep -oE 'RSBG_API [a-z0-9_ *]+\(' |
        sed -n 's/.*\(rsbg_[a-z0-9_]*\)($/\1@@/p' | sort >declared
    contains declared rsbg_spmv@@
    diff declared exported
}
check "exactly the header's functions are exported, with a version" exports_the_header

needs_no_peer_or_vendor() {
    readelf -d "$library" | grep NEEDED >needed
    refute grep -E 'librsb\.|mkl|hip|rocsparse|cuda|cusparse|stdc\+\+|petsc' needed
}
check "the library needs no peer, GPU vendor or C++ runtime" needs_no_peer_or_vendor

header_stands_alone() {
    # shellcheck disable=SC2086 # a compiler may be several words
    $1 -x "$2" -std="$3" -Wall -Wextra -pedantic-errors -Werror -fsyntax-only "$srcdir/include/rsb-gpu.h"
}
check "the header is valid C11" header_stands_alone "$CC" c c11
check "and C++11" header_stands_alone "$CXX" c++ c++11
finish
