# shellcheck shell=bash
# The benchmarks, which check every contender's result themselves.
. "$srcdir/testsuite/tool/lib.sh"

bench() {
    "$builddir/bench/cpu-bench" --seconds 0 --details "$@" >table 2>notices
}

runs_every_case() {
    bench --peers none --update --also isa=portable --case double --case float,transposed \
        --case complex,conjugate --case 8 --case 3,column \
        mesh:rows=900,block=3,symmetry=symmetric random:rows=700,cols=500
    equal "$(cat notices)" ""
    equal "$(grep -c '^geometric mean .* of 2 matrices' table)" 5
    equal "$(grep -cE '^    (plan|isa=portable|update|CSR|stream) ' table)" 50
}
check "every case runs, and every contender is right" runs_every_case

leaves_matrices_out() {
    mkdir set
    "$RSBG" generate band:rows=50 -o set/small.mtx
    "$RSBG" generate band:rows=500 -o set/wanted.mtx
    "$RSBG" generate band:rows=500 --type double-complex -o set/complex.mtx
    bench --peers none --min-entries 1000 --real-only set
    contains table wanted
    contains table "of 1 matrices"
}
check "a folder is filtered by size and type" leaves_matrices_out

links_beside_librsb() {
    bench --peers librsb mesh:rows=900,symmetry=symmetric
    contains table "    librsb tuned "
}
check_with LIBRSB "one program multiplies with this library and with librsb" links_beside_librsb

judges_each_model() {
    "$builddir/bench/model-bench" --details mesh:rows=900,block=3 random:rows=700 >table
    equal "$(grep -c 'timed; shares [01]\.[0-9]*$' table)" 2
    equal "$(grep -cE '^(none|always CSR) +[01]\.[0-9]{3} ' table)" 2
    fails_with 1 missing.profile "$builddir/bench/model-bench" -p missing.profile band:
}
check "the benchmark of predictions gives shares for each matrix and model" judges_each_model

check "an unknown case is wrong usage" fails_with 2 sideways "$builddir/bench/cpu-bench" -c sideways band:
finish
