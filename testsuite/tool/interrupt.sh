# shellcheck shell=bash
# Ctrl-C and kill -9 in the middle of long work, and the run that follows.
. "$srcdir/testsuite/tool/lib.sh"

"$RSBG" generate mesh:rows=3000,block=3 -o mesh.mtx

rows_in() {
    "$RSBG" cache export --cache "$1" --json | grep -c '"trials"' || true
}

# stop SIGNAL CACHE COMMAND...: signals COMMAND once it has measured something; sets `status`.
stop() {
    "$RSBG" "${@:3}" --cache "$2" --contention ignore >stdout 2>stderr &
    local process=$!
    while kill -0 "$process" && (($(rows_in "$2") < 6)); do
        sleep 0.02
    done
    kill -"$1" "$process"
    status=0
    wait "$process" || status=$?
}

bench_resumes() {
    stop "$1" "$1.cache" bench --family blocks mesh.mtx
    equal "$status" "$2"
    "$RSBG" bench --json --contention ignore --cache "$1.cache" --family blocks mesh.mtx >resumed.json
    json_holds resumed.json 'sum(c["cached"] for c in j["candidates"]) >= 3' 'j["timed"] > 0' \
        "[s['cause'] for s in j['skipped']] in $3"
    "$RSBG" bench --json --contention ignore --cache "$1.cache" --r 3 mesh.mtx >again.json
    json_holds again.json 'not any(c["cached"] for c in j["candidates"])'
}
check "bench resumes after Ctrl-C, and the next run starts afresh" bench_resumes INT 1 "[[]]"
check "and after kill -9" bench_resumes KILL 137 "[[], ['crashed']]"

samples_in() {
    "$RSBG" dump --samples --csv "$1" | tail -n +2 | wc -l
}

training_keeps_its_samples() {
    stop INT train.cache train --quick -o kept.profile
    equal "$status" 1
    contains stderr cancelled
    (($(samples_in kept.profile) >= 6))
    "$RSBG" predict --json --profile kept.profile mesh.mtx >predicted.json
    json_holds predicted.json 'j["model"]["source"] == "profile"'
}

# Rates have 15 digits, so one that comes again was not measured again.
training_resumes() {
    stop KILL killed.cache train --time-limit 4 --quick -o killed.profile
    refute test -e killed.profile
    "$RSBG" cache export --cache killed.cache --json >journal.json
    "$RSBG" train --time-limit 4 --quick --cache killed.cache -o killed.profile
    "$RSBG" dump --json killed.profile >profile.json
    json_holds profile.json '{s["mflops"] for m in j["models"] for s in m["samples"]} &
        {m["mflops"] for m in json.load(open("journal.json"))["measurements"]}'
    equal "$(rows_in killed.cache)" 0
}

if configured GSL; then
    check "Ctrl-C leaves a usable profile of what was measured" training_keeps_its_samples
    check "a killed training resumes from its journal" training_resumes
    check "a profile that cannot be saved is refused before the training" \
        fails_with 1 "cannot write" "$RSBG" train -o absent/folder.profile
    check "in the default folder too" \
        fails_with 1 "cannot write the profile in" env XDG_CACHE_HOME=mesh.mtx "$RSBG" train
    check "and so is a file that is no profile" fails_with 1 mesh.mtx "$RSBG" train -o mesh.mtx
else
    check "without GSL, training says so" fails_with 1 without-gsl "$RSBG" train --quick -o none.profile
fi

finish
