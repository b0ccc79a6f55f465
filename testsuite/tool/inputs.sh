# shellcheck shell=bash
# Every row of inputs/EXPECTED.tsv, from its file and through a pipe. For `ok` the row has the
# product with x = (1, 2, 3, ...), and for `error` words of the message.
. "$srcdir/testsuite/tool/lib.sh"

# holds_numbers FILE NUMBERS: the array in FILE has those numbers, to eleven digits.
holds_numbers() {
    awk -v numbers="$2" '
        BEGIN { count = split(numbers, expected) }
        NR > 2 {
            for (i = 1; i <= NF; i++) {
                wanted = expected[++seen]
                wrong += $i ~ /nan|inf/ || ($i - wanted) ^ 2 > 1e-22 * wanted ^ 2
            }
        }
        END { exit wrong || seen != count || NR < 2 }' "$1" || equal "$(tail -n +3 "$1" | xargs)" "$2"
}

through_a_pipe() {
    "$RSBG" multiply - < <(cat "$1")
}

gives_ok() {
    "$RSBG" multiply "$1" >product
    holds_numbers product "$2"
    through_a_pipe "$1" | cmp - product
}

# The pipe has no name that could hold the words.
gives_error() {
    fails_with 1 "$1" "$RSBG" multiply "$1"
    fails_with 1 "$2" through_a_pipe "$1"
    equal "$(cat stdout)" ""
}

# check_file FILE DESCRIPTION FUNCTION ARGUMENT
check_file() {
    if [[ $1 != public/* ]]; then
        check "$1 $2" "$3" "$srcdir/testsuite/inputs/$1" "$4"
    elif [[ -d $RSBG_PUBLIC_INPUTS ]]; then
        check "$1 $2" "$3" "$RSBG_PUBLIC_INPUTS/${1#public/}" "$4"
    else
        skip "$1 $2" "RSBG_PUBLIC_INPUTS names no folder"
    fi
}

while IFS=$'\t' read -r file outcome expected; do
    check_file "$file" "gives $outcome" "gives_$outcome" "$expected"
done < <(tail -n +2 "$srcdir/testsuite/inputs/EXPECTED.tsv")

is_described() {
    "$RSBG" info --json "$1" >facts.json
    json_holds facts.json "$2"
}
check_file public/cha.mtx "is not Hermitian" is_described 'j["symmetry"] == "general"'
check_file public/matrix_fp64.mtx "keeps its infinities" is_described 'j["not_finite"] == 2'
check_file public/skew_fp64.mtx "mirrors its infinity" is_described 'j["not_finite"] == 2'
check_file public/vector_coordinate.mtx "is a column" gives_ok "101 202 0 404"

every_file_has_a_row() {
    cut -f 1 "$srcdir/testsuite/inputs/EXPECTED.tsv" >names
    for path in "$srcdir"/testsuite/inputs/*.*; do
        [[ $path == *.tsv ]] || contains names "${path##*/}"
    done
}
check "every file has a row" every_file_has_a_row
finish
