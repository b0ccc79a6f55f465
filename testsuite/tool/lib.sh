# shellcheck shell=bash
# Sourced first by every shell test:
#
#     . "$srcdir/testsuite/tool/lib.sh"
#
#     reports_its_size() {
#         "$RSBG" info --json "$srcdir/testsuite/inputs/clean.mtx" >info.json
#         json_holds info.json 'j["rows"] == 3'
#     }
#     check "info reports the size" reports_its_size
#     check "a missing file is named" fails_with 1 absent.mtx "$RSBG" info absent.mtx
#     finish
#
# A test starts in an empty folder of its own. It is given $RSBG (the tool), $srcdir and $builddir;
# $RSBG_MATRICES and $RSBG_PUBLIC_INPUTS name folders of other people's matrices, or are empty.

set -u -o pipefail
export RSBG=${RSBG:?} srcdir=${srcdir:?} builddir=${builddir:?}
export RSBG_MATRICES=${RSBG_MATRICES-} RSBG_PUBLIC_INPUTS=${RSBG_PUBLIC_INPUTS-}

scratch=$(mktemp -d) && cd "$scratch" || exit
cases=0

# check DESCRIPTION COMMAND...: one case. COMMAND runs in a subshell that stops at the first
# failure, and its output is shown only then. As ever under `set -e`, a failure after `!` or
# before `&&` does not stop it: use `refute`, and one assertion a line.
check() {
    local description=$1 status
    shift
    (
        set -eE
        trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
        "$@"
    ) >"$scratch/.case" 2>&1 </dev/null
    status=$?
    if ((status == 0)); then
        echo "ok $((++cases)) - $description"
    else
        echo "not ok $((++cases)) - $description"
        awk '{ print "# " $0 }' "$scratch/.case"
    fi
}

# skip DESCRIPTION REASON
skip() {
    echo "ok $((++cases)) - $1 # SKIP $2"
}

# configured PART: whether this build has GSL, HIP, CUDA, FORTRAN, PYTHON, PETSC or LIBRSB.
configured() {
    grep -q "^#define HAVE_$1 1" "$builddir/config.h"
}

# check_with PART DESCRIPTION COMMAND...: a case that is skipped in a build without PART.
check_with() {
    if configured "$1"; then check "${@:2}"; else skip "$2" "configured without $1"; fi
}

# The last line of a test. One that stops before it has failed.
finish() {
    echo "1..$cases"
}

# show FILE: has `make check` print FILE before the counts.
show() {
    awk 'BEGIN { print "#|" } { print "#| " $0 }' "$1"
}

# ---- Assertions ----

# refute COMMAND...
refute() {
    if "$@"; then
        echo "should have failed: $*"
        return 1
    fi
}

# equal ACTUAL EXPECTED
equal() {
    [[ $1 == "$2" ]] && return
    printf 'got:      %s\nexpected: %s\n' "$1" "$2"
    return 1
}

# contains FILE TEXT
contains() {
    grep -qF -- "$2" "$1" && return
    echo "'$2' is not in $1, which starts:"
    head -n 40 "$1"
    return 1
}

# fails_with STATUS TEXT COMMAND...: COMMAND exits with STATUS and has TEXT on standard error.
# Its two outputs stay in the files `stdout` and `stderr`.
fails_with() {
    local expected=$1 text=$2 status=0
    shift 2
    "$@" >stdout 2>stderr || status=$?
    contains stderr "$text" && equal "exit status $status" "exit status $expected"
}

# json_holds FILE EXPRESSION...: FILE is strict JSON, and each Python expression is true of it, `j`.
json_holds() {
    "${PYTHON:-python3}" -c '
import json, math, sys
with open(sys.argv[1], encoding="utf-8") as file:
    j = json.load(file, parse_constant=lambda word: sys.exit(word + " is not JSON"))
for claim in sys.argv[2:]:
    if not eval("(" + claim + ")"):
        sys.exit(f"false of {sys.argv[1]}: {claim}")' "$@"
}
