# shellcheck shell=bash
# The commands info, generate, multiply and order; solves; limits on files; a host program's locale.
. "$srcdir/testsuite/tool/lib.sh"

inputs=$srcdir/testsuite/inputs

# market FILE 'FORMAT FIELD SYMMETRY' LINE...
market() {
    printf '%s\n' "%%MatrixMarket matrix $2" "${@:3}" >"$1"
}

market a.mtx 'coordinate real general' '2 3 4' '1 1 1' '1 3 -2' '2 3 1.5' '2 3 2.5'
market z.mtx 'coordinate complex general' '1 2 2' '1 1 1 2' '1 2 3 -1'

# ---- info ----

describes() {
    "$RSBG" info --json a.mtx >facts.json
    json_holds facts.json '(j["rows"], j["cols"], j["entries"], j["duplicates"]) == (2, 3, 3, 1)' \
        'j["upper_bandwidth"] == 2 and j["row_length"]["most"] == 2 and j["csr_bytes"] == 48'
    "$RSBG" info a.mtx >facts.txt
    contains facts.txt duplicates
}
check "info counts entries and duplicates" describes

finds_symmetry() {
    market s.mtx 'coordinate real general' '2 2 2' '1 2 5' '2 1 -5'
    "$RSBG" info --json s.mtx >facts.json
    json_holds facts.json 'j["symmetry"] == "general"' 'j["symmetry_of_values"] == "skew-symmetric"'
    "$RSBG" info --json "$inputs/skew.mtx" >facts.json
    json_holds facts.json 'j["entries"] == 2'
}
check "and both triangles, and finds an undeclared symmetry" finds_symmetry
check "a complex file is not made real" fails_with 1 imaginary "$RSBG" info --type double z.mtx
check "a folder is no matrix" fails_with 1 "directory" "$RSBG" info .

# The doubtful entry is in a later block than the first, after blank lines and comments.
names_a_partial_mirror() {
    {
        printf '%s\n' '%%MatrixMarket matrix coordinate real symmetric' '200000 200000 200003' ''
        seq 2 200000 | sed 's/$/ 1 5/; 1000s/^/% note\n\n/'
        printf '%s\n' '3 3 1' '  ' '1 7 5' '1 2 5' '7 1 0'
    } | "$RSBG" info --json --threads 2 - >facts.json 2>stderr
    contains stderr "line 200007: entry (1, 7) mirrors an earlier one"
    json_holds facts.json 'j["entries"] == 2 * 199999 + 1'
    for name in symmetric-both-triangles symmetric-upper pattern-mixed-triangles; do
        "$RSBG" info "$inputs/$name.mtx" 2>stderr
        equal "$(cat stderr)" ""
    done
}
check "a symmetric file that mirrors some entries gets a warning, with the line" names_a_partial_mirror

# ---- generate ----

is_seeded() {
    "$RSBG" generate mesh:rows=9000,block=3,seed=7 --threads 1 >one.mtx
    "$RSBG" generate mesh:rows=9000,block=3,seed=7 --threads 3 -o three.mtx.gz
    gunzip <three.mtx.gz | cmp - one.mtx
    "$RSBG" generate mesh:rows=9000,block=3,seed=8 -o other.mtx
    refute cmp -s one.mtx other.mtx
}
check "generate depends on the seed alone, and compresses" is_seeded

makes_every_kind() {
    for kind in band dense stencil mesh random power-law circuit; do
        "$RSBG" generate "$kind:rows=64,symmetry=hermitian" | "$RSBG" info --json - >facts.json
        json_holds facts.json '(j["rows"], j["symmetry"]) == (64, "hermitian")' 'j["entries"] > 64'
    done
}
check "every kind goes through a pipe" makes_every_kind
check "a wrong recipe is wrong usage" fails_with 2 "no key 'size'" "$RSBG" generate band:size=3
check "a huge one is refused" fails_with 1 limit "$RSBG" generate dense:rows=2000000000
check "a full disk is a failure" fails_with 1 "No space" "$RSBG" generate band -o /dev/full

keeps_the_old_file() {
    mkdir folder
    cp a.mtx folder
    (ulimit -f 8 && fails_with 1 a.mtx "$RSBG" generate band -o folder/a.mtx)
    cmp a.mtx folder/a.mtx
    equal "$(ls -A folder)" a.mtx
}
check "and a failed write keeps the old file" keeps_the_old_file

# ---- multiply ----

# prints 'FIELD ROWS COLUMNS NUMBER...' ARGUMENT...
prints() {
    "$RSBG" multiply "${@:2}" >y.mtx
    equal "$(sed '1s/%%MatrixMarket matrix array \(.*\) general/\1/' y.mtx | xargs)" "$1"
}
market x.mtx 'array real general' '3 2' 1 0 1 0 5 0.25
market row.mtx 'coordinate real general' '1 3 1' '1 3 2'
market i.mtx 'array complex general' '3 1' '0 1' '0 0' '1 0'
market tenth.mtx 'array real general' '1 1' 0.1
check "multiply takes x = (1, 2, 3)" prints "real 2 1 -5 12" a.mtx
check "or columns from a file" prints "real 2 2 -1 4 -0.5 1" a.mtx x.mtx
check "or one sparse row" prints "real 2 1 -4 8" a.mtx row.mtx
check "or complex ones" prints "complex 2 1 -2 1 4 0" a.mtx i.mtx
check "it transposes" prints "real 3 1 1 0 6" --op transposed a.mtx
check "and conjugates" prints "complex 2 1 1 -2 3 1" --op conjugate z.mtx
check "it prints 17 digits" prints "real 1 1 0.10000000000000001" tenth.mtx
check "in any type" prints "real 1 1 0.10000000149011612" --type float tenth.mtx
printf '%s\n' inf 0 1 >bare.txt
check "or a bare column" prints "real 2 1 inf 4" --variant csr a.mtx bare.txt
check "a wrong length is named" fails_with 1 "needs 2 rows" "$RSBG" multiply z.mtx x.mtx

# ---- Solves ----

predicts_a_solve() {
    market t.mtx 'coordinate real general' '3 3 3' '2 1 1' '3 1 1' '1 2 1'
    "$RSBG" predict --solve lower --json t.mtx >lower.json
    json_holds lower.json 'j["entries"] == 5 and j["threads"] == 1 and j["seconds"] > 0'
    "$RSBG" predict --solve upper --op transposed --json t.mtx >upper.json
    json_holds upper.json 'j["entries"] == 4 and j["op"] == "transposed"'
}
check "predict takes a triangle" predicts_a_solve
check "of a square matrix" fails_with 2 square "$RSBG" predict --solve lower a.mtx

races_solves() {
    for case in transposed 8-columns; do
        "$builddir/bench/solve-bench" $case stencil:rows=4000 >table 2>notices
        equal "$(cat notices)" ""
        contains table "stencil "
    done
}
check "in the benchmark of solves, every contender is right" races_solves

# ---- Limits ----

market rows.mtx 'coordinate real general' '2000000000 2000000000 1' '1 1 1'
market entries.mtx 'coordinate real symmetric' '9 9 2000000000' '1 1 1'
market values.mtx 'array real general' '2000000000 2000000000' 1
market columns.mtx 'array real general' '0 2000000000'

# The cap would turn an allocation on the header's word into another message. AddressSanitizer
# cannot start under it.
refuse_billions() {
    [[ $(ldd "$builddir/.libs/librsb-gpu.so") == *libasan* ]] || ulimit -v 1000000
    export OMP_NUM_THREADS=2
    for file in rows entries values columns; do
        for command in info multiply predict bench tune validate "report -o page.html" "multiply a.mtx"; do
            # shellcheck disable=SC2086 # a command may be several words
            fails_with 1 000000000 "$RSBG" $command $file.mtx
        done
    done
}
check "every command refuses a tiny file that declares billions" refuse_billions

# ---- order ----

orders_a_chain() {
    market chain.mtx 'coordinate pattern symmetric' '4 4 7' '1 1' '2 2' '3 3' '4 4' '4 1' '4 2' '3 2'
    equal "$("$RSBG" order chain.mtx | tail -n +2 | xargs)" "4 1 1 4 2 3"
}
check "order follows a chain" orders_a_chain
check "and needs a square matrix" fails_with 2 "2 by 3" "$RSBG" order a.mtx

# ---- A host program in another locale ----

# keeps_the_point LOCALE
keeps_the_point() {
    localedef -i "$1" -f UTF-8 "$PWD/$1.UTF-8"
    market upper.mtx 'COORDINATE REAL SKEW-SYMMETRIC' '2 2 1' '2 1 2.5'
    LOCPATH=$PWD LC_ALL=$1.UTF-8 "$builddir/testsuite/tool/host" upper.mtx >copy
    equal "$(tail -n 2 copy)" $'2 1 2.5\nnorm 2,5'
}
for locale in de_DE tr_TR; do
    if [[ -e /usr/share/i18n/locales/$locale ]]; then
        check "files read and write the same under $locale" keeps_the_point $locale
    else
        skip "files read and write the same under $locale" "the package locales is not installed"
    fi
done
finish
