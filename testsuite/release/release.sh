# shellcheck shell=bash
# All that each release offered still works. More may be offered.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/release/offers.sh"

# check_if NEED DESCRIPTION COMMAND...
check_if() {
    if can "$1"; then check "$version: $2" "${@:3}"; else skip "$version: $2" "it needs $1"; fi
}

# Lines that name a binding count in a build that has it.
pinned() {
    local absent=()
    configured FORTRAN || absent+=(-e /fortran/d)
    configured PETSC || absent+=(-e /petsc/d)
    sed -e "" "${absent[@]}" "$release/$1.txt"
}

still_offers() {
    pinned "$1" >before
    test -s before
    offered "$1" >now
    comm -23 before now | sed 's/^/no longer so: /' >lost
    head -n 40 lost
    test ! -s lost
}

# The library has no debug information, so abidiff is given a variable of each function's type.
# The library is compiled against the same header, which ties those types to its symbols.
build_types() {
    sed -n 's/^\(rsbg_[a-z0-9_]*\)@.*/__typeof__(\1) *type_of_\1;/p' "$release/symbols.txt" |
        compile -g -fno-sanitize=all -shared -fPIC -nostdlib -o "$1"
}

keeps_types() {
    headers=$release build_types then.so
    build_types now.so
    abidiff --no-default-suppression --fail-no-debug-info then.so now.so
}

# abidiff takes a lost const or a renamed type for harmless. A user's compiler does not.
agrees_with_declarations() {
    contains "$release/declarations.txt" rsbg_spmv
    compile -fsyntax-only <"$release/declarations.txt"
}

# The flags before --help are parsed. One that took --help for its value would print no usage.
takes_flags() {
    local command flag
    test -s "$release/flags.txt"
    while read -r command flag; do
        "$RSBG" "$command" "$flag" --help >help
        contains help "Usage: rsbg $command"
    done <"$release/flags.txt"
}

fortran_compiles() {
    local scalar style
    for scalar in real\(c_{float,double}\) complex\(c_{float,double}_complex\); do
        for style in BY_PLACE BY_NAME; do
            # shellcheck disable=SC2086 # a compiler may be several words
            $FC -I"$builddir" -fsyntax-only -ffree-line-length-none -D"SCALAR=$scalar" -D$style \
                "$release/uses.F90"
        done
    done
}

# holds_all_of FILE COPY
holds_all_of() {
    zcat "$1.json.gz" >then.json
    content_of "$2" >now.json
    run_python whole.py then.json now.json
}

opens_profile() {
    holds_all_of "$1" "$1"
    rm -f saved.profile
    "$RSBG" merge "$1" -o saved.profile
    holds_all_of "$1" saved.profile
}

# Each type that a device has models of must count as trained.
predicts_from_profile() {
    local device type
    "$RSBG" dump --csv "$1" | cut -d, -f1,3 | sed 1d | sort -u >trained
    test -s trained
    while IFS=, read -r device type; do
        STANDIN_DEVICES=0 "$RSBG" predict --json --profile "$1" --device "$device" --type "$type" \
            "$srcdir/testsuite/inputs/clean.mtx" >ranking.json
        json_holds ranking.json "j['device'].startswith('$device')" \
            'j["model"]["source"] == "profile" and "untrained_type" not in j["model"]' \
            'all(0 < c["seconds_low"] <= c["seconds"] <= c["seconds_high"] for c in j["candidates"])'
    done <trained
}

# The cache was filled from clean.mtx, so a pattern's hash is the same if no new one turns up.
opens_cache() {
    install -m 644 "$1" copy.sqlite
    holds_all_of "$1" copy.sqlite
    "$RSBG" tune --cache copy.sqlite --contention ignore --type float-complex --variant csr \
        "$srcdir/testsuite/inputs/clean.mtx"
    content_of copy.sqlite >now.json
    json_holds now.json \
        'len(j["measurements"]) > len(json.load(open("then.json"))["measurements"])' \
        'len({m["pattern"] for m in j["measurements"] if not m["training"]}) == 1'
}

for release in "$scripts"/[0-9]*; do
    version=${release##*/}
    # shellcheck source=testsuite/release/1.0.0/uses.sh
    . "$release/uses.sh"
    for topic in "${topics[@]}"; do
        check_if "${topic#*:}" "every line of ${topic%:*}.txt holds" still_offers "${topic%:*}"
    done
    check_if abidiff "the functions keep their types" keeps_types
    check_if "" "and their declarations" agrees_with_declarations
    check_if "" "the commands take their flags" takes_flags
    check_if FORTRAN "Fortran's calls compile, by place and by name" fortran_compiles
    for file in "$release"/*.profile; do
        check_if "" "${file##*/} is read and saved whole" opens_profile "$file"
        check_if "" "${file##*/} serves predictions" predicts_from_profile "$file"
    done
    for file in "$release"/*.sqlite; do
        check_if "" "${file##*/} is read whole, and added to" opens_cache "$file"
    done
done
finish
