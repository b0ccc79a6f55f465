# shellcheck shell=bash
# The frame of the tool: exit statuses, formats, help, manual and completion.
. "$srcdir/testsuite/tool/lib.sh"

"$RSBG" generate band:rows=200,block=2 -o small.mtx
commands=$("$RSBG" --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p')

check "no command is wrong usage" fails_with 2 predict "$RSBG"
check "so is an unknown command" fails_with 2 "no command 'predcit'" "$RSBG" predcit
check "and an unknown flag" fails_with 2 --speed "$RSBG" predict --speed small.mtx
check "and a missing argument" fails_with 2 MATRIX "$RSBG" predict
check "and one too many" fails_with 2 "'extra'" "$RSBG" predict small.mtx extra
check "and a bad value" fails_with 2 "threads takes" "$RSBG" predict --threads 1,5 small.mtx
check "and a bad count" fails_with 2 --top "$RSBG" predict --top 0 small.mtx
check "and two formats" fails_with 2 --csv "$RSBG" predict --json --csv small.mtx
check "and an unknown variant" fails_with 2 "'9x9'" "$RSBG" predict --variant 9x9 small.mtx
check "a missing matrix is a failure" fails_with 1 absent.mtx "$RSBG" predict absent.mtx
check "so is a missing profile" fails_with 1 absent "$RSBG" predict --profile absent small.mtx

to_full_disk() {
    "$RSBG" "$@" >/dev/full
}
check "a failed write is a failure" fails_with 1 "standard output" to_full_disk predict small.mtx
check "also for JSON" fails_with 1 "standard output" to_full_disk predict --json small.mtx
check "and for the help" fails_with 1 "standard output" to_full_disk --help

lists_devices() {
    "$RSBG" devices --json >devices.json
    json_holds devices.json 'j["devices"][0]["name"] == "cpu" and j["devices"][0]["threads"] >= 1' \
        'len(j["devices"]) >= 3' 'all(d["available"] or d["reason"] for d in j["devices"])'
    "$RSBG" devices >devices.txt
    contains devices.txt "threads by default"
}
check "devices are listed, or why there are none" lists_devices

keeps_names_as_text() {
    local formula='=1+1,"a".mtx' latin=$'caf\xe9.mtx' validate=("$RSBG" validate --family csr)
    cp small.mtx "$formula"
    cp small.mtx "$latin"
    "${validate[@]}" --csv "$formula" >names.csv
    contains names.csv "\"'=1+1,\"\"a\"\".mtx\","
    "${validate[@]}" --json "$formula" "$latin" >names.json
    json_holds names.json "[m['matrix'] for m in j['matrices']] == ['$formula', 'caf?.mtx']"
}
check "file names stay text in CSV and JSON" keeps_names_as_text

documents_each_command() {
    contains <(echo "$commands") validate
    for command in $commands; do
        "$RSBG" "$command" --help >help.txt
        contains help.txt "rsbg $command"
        contains "$srcdir/doc/tool.md" "\`$command\`"
        contains "$srcdir/doc/rsbg.1" "\\fB$command\\fR"
    done
}
check "each command has help, and is in the manual" documents_each_command

holds_the_options() {
    contains "$srcdir/doc/$1" "Products expected"
    "$srcdir/doc/copy-options" "$RSBG" "$srcdir/doc/$1" | diff "$srcdir/doc/$1" -
}
check "tool.md has the table of options (else: make update-options)" holds_the_options tool.md
check "and so has the manual page" holds_the_options rsbg.1

# completes EXPECTED WORD...
completes() {
    . "$srcdir/doc/completion/rsbg"
    COMP_WORDS=("$RSBG" "${@:2}") COMP_CWORD=$(($# - 1))
    _rsbg "$RSBG" || true
    equal "${COMPREPLY[*]}" "$1"
}
check "bash completes commands" completes "train tune" t
check "and flags" completes "--time-limit" tune --ti
check "and values" completes "avx2 avx512 auto" predict --isa a
check "also after an equals sign" completes "search" tune --effort = s
check "and leaves files to itself" completes "" tune --fresh ""

finish
