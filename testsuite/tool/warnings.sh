# shellcheck shell=bash
# Whatever a run was given and goes on without, it says so, once.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/bindings/examples.sh"

"$RSBG" generate band:rows=60 -o band.mtx
cp "$srcdir/testsuite/formats/format-1.profile" kept
chmod u+w kept
quickly=(--family csr --cache none)

# warns TEXT ARGUMENT...: the tool succeeds, with one warning that has TEXT.
warns() {
    fails_with 0 "$1" "$RSBG" "${@:2}"
    equal "$(grep -F -- "$1" stderr | grep -c "warning: ")" 1
}

# is_quiet ARGUMENT...
is_quiet() {
    "$RSBG" "$@" 2>stderr
    equal "$(cat stderr)" ""
}

# ---- A profile that is not there ----

absent="RSBG_PROFILE names absent, which does not exist"
for use in predict "predict --json" "predict --device auto" "predict --solve lower" multiply \
    {tune,bench,validate,"report -o page"}" ${quickly[*]}"; do
    read -ra words <<<"$use"
    RSBG_PROFILE=absent check "$use names a missing profile" warns "$absent" "${words[@]}" band.mtx
done
RSBG_PROFILE=absent check "so does dump" warns "$absent" dump
RSBG_PROFILE=absent check "and a report of no matrix" warns "$absent" report -o page
RSBG_PROFILE=absent check "and refit, which fails" fails_with 1 "$absent" "$RSBG" refit
RSBG_PROFILE=kept/absent check "a file is no folder" warns "names kept/absent" predict band.mtx

check "the default profile may be missing" is_quiet predict band.mtx
RSBG_PROFILE=kept check "one that is there costs no warning" is_quiet predict band.mtx
RSBG_PROFILE=absent check "nor does one that --profile overrides" \
    is_quiet predict --profile kept band.mtx

trains_a_new_file() {
    RSBG_PROFILE=new "$RSBG" train --quick --time-limit 0.5 --cache none 2>stderr
    refute grep RSBG_PROFILE stderr
    test -s new
}
check_with GSL "training makes the file, without a word" trains_a_new_file

python_warns() {
    RSBG_PROFILE=absent python_in_tree - "$absent" <<'END'
import sys, warnings, scipy.sparse, rsb_gpu
a = scipy.sparse.identity(9, format="csr")
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    rsb_gpu.Plan(a)
assert [w for w in caught if w.category is RuntimeWarning and sys.argv[1] in str(w.message)], caught
END
}
if has_scipy; then
    check "Python gets a RuntimeWarning" python_warns
else
    skip "Python gets a RuntimeWarning" "no Python with SciPy was configured"
fi

# ---- Several types ----

several="only training takes several types; the matrix is"
for use in info predict "predict --solve lower" multiply "validate ${quickly[*]}"; do
    read -ra words <<<"$use"
    check "$use says which of several types it takes" \
        warns "$several double" "${words[@]}" --type float,double band.mtx
done
check "so does generate" warns "$several double-complex" generate --type all band:symmetry=hermitian
check "one type, even named twice, costs no warning" is_quiet predict --type float,float band.mtx

# ---- Flags that have no effect ----

check "a flag that a later one overrides is named" \
    warns "--type=float has no effect" info --type float --type double band.mtx
check "unless they agree" is_quiet info --type float --json --json --type float band.mtx
for flag in --top=3 --variant=csr --calls=5 --repeatable; do
    check "a solve has no use for $flag" \
        warns "${flag%=*} has no effect" predict --solve lower "$flag" band.mtx
done
check "but has for these" is_quiet predict --solve lower --threads 1 --op t --vectors 2 --json \
    --type float --isa portable --device cpu --profile kept band.mtx
check "a report without a matrix plans nothing" \
    warns "--type has no effect" report --type float --profile kept -o page
check "dump takes its argument over --profile" warns "--profile has no effect" dump --profile x kept
check_with GSL "so does refit" warns "--profile has no effect" refit --profile x kept -o refitted
check "and train takes -o" \
    fails_with 1 "--profile has no effect" "$RSBG" train --profile x -o absent/profile

finish
