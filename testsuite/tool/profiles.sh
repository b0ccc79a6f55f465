# shellcheck shell=bash
# dump, diff, merge and refit, on the kept profile of format 1. It holds made-up rates that lie on
# known curves, and a GPU whose names are markup and a formula.
. "$srcdir/testsuite/tool/lib.sh"

cp "$srcdir/testsuite/formats/format-1.profile" kept
chmod u+w kept

dumps_text() {
    "$RSBG" dump kept >text
    contains text "format version 1, revision 1, 5 models"
    contains text "blocks: best 3x3 at 8529 MFLOPS, worst 1x1 at 3812 MFLOPS"
    contains text "fits: 2 full, 1 linear, 0 constant"
    contains text "trained on another machine (Test CPU)"
    contains text "35.0 GB/s"
    "$RSBG" dump --profile kept --summary --width 2 >text
    contains text "best 3x3 at 5000 MFLOPS"
    refute grep -q "gamma  residual" text
    "$RSBG" dump --summary "$srcdir/testsuite/release/1.0.0/hip.profile" >text
    test "$(wc -l <text)" -le 24
}
check "dump names the best and worst unrollings, the fits, and a foreign machine" dumps_text

dumps_json() {
    RSBG_PROFILE=kept "$RSBG" dump --json >all.json
    json_holds all.json 'j["format_version"] == 1 and len(j["models"]) == 5' \
        'all({"device", "type", "op", "r", "c", "alpha", "beta", "gamma"} <= set(m) for m in j["models"])' \
        '[round(m[k]) for m in j["models"] if m["r"] == 3 for k in ("alpha", "beta", "gamma")] == [9000, -16000, 2]' \
        'j["devices"][1]["model"] == "<b>Test \"GPU\"</b>, & co"'
}
check "dump --json holds every model, and names as they are" dumps_json

dumps_csv() {
    "$RSBG" dump --csv kept >models.csv
    equal "$(wc -l <models.csv)" 6
    contains models.csv "device,device_index,type,op,regime,kernel,r,c,alpha,beta,gamma,fit"
    "$RSBG" dump --csv --samples --kernel slices kept >samples.csv
    equal "$(tail -n +2 samples.csv)" "cpu,0,float,transposed,memory,slices,1,1,2.0,5000.0,0.0078125"
}
check "dump --csv has a row for each model, or for each sample" dumps_csv

filters() {
    "$RSBG" dump --json --device gpu kept >gpu.json
    json_holds gpu.json '[d["device"] for d in j["devices"]] == ["hip"]' \
        '[(m["device"], m["device_index"]) for m in j["models"]] == [("hip", 0)]'
    "$RSBG" dump --json --type double --op plain kept >double.json
    json_holds double.json '[m["type"] for m in j["models"]] == 3 * ["double"]'
    "$RSBG" dump --op symmetric kept 2>warning
    contains warning "no such models"
    fails_with 2 "no type 'half'" "$RSBG" dump --type half kept
}
check "dump filters by device, type and operation" filters

without_a_profile() {
    "$RSBG" dump >text
    contains text "built-in model"
    fails_with 1 "no profile to refit" "$RSBG" refit
    fails_with 1 "absent: No such file" "$RSBG" dump absent
    head -c 1000 kept >short
    fails_with 1 "cut short" "$RSBG" dump short
    refute "$RSBG" dump kept >/dev/full
}
check "no profile, a cut one and a full output are all told" without_a_profile

merges() {
    "$RSBG" merge kept kept -o copy --json >merged.json
    json_holds merged.json '(j["devices"], j["models"], j["revision"]) == (2, 5, 1)'
    "$RSBG" diff kept copy >text
    contains text identical
    fails_with 2 "-o FILE" "$RSBG" merge kept copy
    echo notes >notes
    fails_with 1 "not a profile" "$RSBG" merge kept -o notes
    equal "$(cat notes)" notes
}
check "merge joins a profile with itself, and writes over nothing else" merges

limited() {
    ulimit -f 1
    "$@"
}

survives_a_failed_save() {
    cp kept limited
    fails_with 1 "cannot write" limited "$RSBG" merge kept -o limited
    cmp kept limited
}
check "a save that fails exits with 1 and leaves the old profile" survives_a_failed_save

refits() {
    "$RSBG" refit kept -o refitted --json >refit.json
    json_holds refit.json 'j["fits"] == {"full": 2, "linear": 2, "constant": 1}'
    "$RSBG" diff --json kept refitted >diff.json
    json_holds diff.json 'len(j["models"]) == 5' 'all(abs(m["ratio"] - 1) < 1e-6 for m in j["models"])'
    "$RSBG" refit refitted >text
    contains text "revision: 2"
}

compares_machines() {
    "$RSBG" train --quick --time-limit 1 -o here
    "$RSBG" diff --json kept here >diff.json
    json_holds diff.json '[p["second"] is None for p in j["pairs"]] == [False, True]' \
        'all(math.isclose(m["ratio"], m["second"] / m["first"]) for m in j["models"] if m["ratio"])' \
        'any(c["name"] == "memory_bandwidth" and c["first"] == 35e9 for c in j["constants"])' \
        'all(math.isclose(c["ratio"], c["second"] / c["first"]) for c in j["constants"] if c["ratio"])'
    "$RSBG" diff kept here >text
    contains text "1 only in the first"
    head -n 1 text | grep -E '^The (second is .* the first: [0-9.]+ times|profiles have no model)'
    "$RSBG" merge kept here -o both
    "$RSBG" dump --json both >both.json
    json_holds both.json '["mismatch" in d for d in j["devices"]] == [True, False, False]'
}

check_with GSL "refit finds the curves again" refits
check_with GSL "diff and merge set this machine beside another" compares_machines

finish
