# shellcheck shell=bash
# The command that lists, exports and prunes the measurement cache.
. "$srcdir/testsuite/tool/lib.sh"

cp "$srcdir/testsuite/formats/format-1.sqlite" kept
chmod u+w kept

lists_and_exports() {
    "$RSBG" cache --cache kept >text
    contains text 8000000000000001
    contains text "25.0 us"
    "$RSBG" cache export --cache kept >rows.csv
    contains rows.csv "cpu,Test CPU,avx2,fedcba9876543210,2,1,false,8000000000000001,double,plain"
    RSBG_CACHE=kept "$RSBG" cache export --json >rows.json
    json_holds rows.json \
        '[(m["variant"], m["seconds"], m["mflops"], m["uses"]) for m in j["measurements"]] == [("blocks-3x3", 2.5e-5, 8000, 1)]'
}
check "a cache of format 1 is listed and exported" lists_and_exports

follows_tuning() {
    local cache="it's a \"cache\"; --"
    "$RSBG" tune --contention ignore --cache "$cache" "$srcdir/testsuite/inputs/clean.mtx"
    "$RSBG" tune --contention ignore --cache "$cache" "$srcdir/testsuite/inputs/clean.mtx"
    "$RSBG" cache --json --cache "$cache" >used.json
    json_holds used.json 'j["measurements"] and all(m["uses"] == 2 for m in j["measurements"])'
    "$RSBG" cache prune --cache "$cache" >text
    contains text "removed: 0"
    "$RSBG" cache prune --days 0 --cache "$cache"
    "$RSBG" cache --json --cache "$cache" >pruned.json
    json_holds pruned.json 'j["measurements"] == []'
}
check "uses are counted, and pruning goes by age" follows_tuning

# Both processes have one and the same core.
distrusts_a_busy_machine() {
    local pinned=(taskset -c "$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)")
    "${pinned[@]}" timeout 60 bash -c 'while :; do :; done' &
    # shellcheck disable=SC2064 # the process is the one of now
    trap "kill $!" EXIT
    "${pinned[@]}" "$RSBG" tune --keep 2 --cache busy "$srcdir/testsuite/inputs/clean.mtx" 2>stderr
    contains stderr "the machine was busy"
    "$RSBG" cache --json --cache busy >busy.json
    json_holds busy.json 'j["measurements"] == []'
}
check "times taken beside a busy process bring a warning, and are not kept" distrusts_a_busy_machine

refuses() {
    "$RSBG" cache --cache absent >text
    contains text "0 measurements"
    refute test -e absent
    echo notes >notes
    fails_with 1 damaged "$RSBG" cache prune --cache notes
    equal "$(cat notes)" notes
    fails_with 2 "list, export or prune" "$RSBG" cache purge
    fails_with 2 "a number" "$RSBG" cache prune --days soon
    fails_with 2 "0 or more" "$RSBG" cache prune --days -1
}
check "a missing cache is empty, and mistakes are named" refuses

finish
