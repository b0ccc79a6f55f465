# shellcheck shell=bash
# predict, bench, tune and validate, on the real CPU. Nothing here asserts a time.
. "$srcdir/testsuite/tool/lib.sh"

"$RSBG" generate mesh:rows=900,block=3,symmetry=symmetric -o mesh.mtx
"$RSBG" generate random:rows=700,cols=400 -o oblong.mtx

in_order='[c["seconds"] for c in j["candidates"]] == sorted(c["seconds"] for c in j["candidates"])'
all_shapes='len({(c["r"], c["c"]) for c in j["candidates"] if c["family"] == "blocks"}) == 64'
exact_blocks='[round(c["fill"], 6) for c in j["candidates"] if c["name"] == "3x3"] == [1]'
bytes_in_order='all(c["least_bytes"] <= c["expected_bytes"] <= c["most_bytes"] for c in j["candidates"])'

# Only the first benchmark waits for calm, which beside other tests is most of its time.
hastily=--contention=ignore

predicts() {
    "$RSBG" predict --json - <mesh.mtx >predicted.json
    json_holds predicted.json "$in_order" "$all_shapes" "$exact_blocks" "$bytes_in_order" \
        'j["model"]["source"] == "built-in"' 'j["advice"]["variant"] == j["candidates"][0]["name"]' \
        'all(0 < c["seconds_low"] <= c["seconds"] <= c["seconds_high"] for c in j["candidates"])'
    "$RSBG" predict mesh.mtx >text
    contains text built-in
    contains text Advice
    "$RSBG" predict --csv mesh.mtx >table.csv 2>notes
    contains notes built-in
    json_holds predicted.json "len(j['candidates']) + 1 == $(wc -l <table.csv)"
}
check "predict ranks all shapes, and names its model" predicts

flags_a_foreign_profile() {
    local predict=("$RSBG" predict --profile "$srcdir/testsuite/formats/format-1.profile" mesh.mtx)
    "${predict[@]}" --json >foreign.json
    json_holds foreign.json '"another machine" in j["model"]["mismatch"]' '"untrained_type" not in j["model"]'
    "${predict[@]}" --type float-complex >text
    contains text "a what-if"
    contains text "rsbg train --device cpu --type float-complex"
}
check "another machine's profile is flagged, and so is a type that it lacks" flags_a_foreign_profile

keeps_csr() {
    "$RSBG" predict --calls 1 mesh.mtx >text
    contains text "keep CSR"
    equal "$(grep -F '*' text | cut -d' ' -f1,2)" "* csr"
}
check "one product does not pay for a conversion" keeps_csr

one_answer() {
    "$RSBG" predict --family blocks --triangle yes mesh.mtx >text
    local name
    name=$(sed -n 's/^Advice  use \([^,]*\),.*/\1/p' text)
    equal "${name#?x?}" -sym
    equal "$(grep -cF '*' text)" 2
    contains text "* $name "
    contains text "in one triangle"
    equal "$(awk -v r="${name:0:1}" -v c="${name:2:1}" '$1 == r && $(c + 1) ~ /^\*/' text | wc -l)" 1
}
check "the grid, the list and the advice star one and the same variant" one_answer

explains() {
    local predict=("$RSBG" predict --explain --profile "$srcdir/testsuite/formats/format-1.profile")
    "${predict[@]}" --json mesh.mtx >explained.json
    json_holds explained.json \
        'all(math.isclose(sum(t["seconds"] for t in c["calculation"]["terms"]), c["seconds"]) for c in j["candidates"])' \
        '[math.isclose(k["alpha"] + k["beta"] / (k["width"] + k["gamma"]), k["mflops"])
          for c in j["candidates"] if c["name"] == "3x3" for k in c["calculation"]["curves"][:1]] == [True]'
    "${predict[@]}" --variant 3x3 mesh.mtx >text
    grep -E '^  in cache +blocks 3x3, plain: [0-9]+ - [0-9]+ / \([0-9.]+ \+ [0-9.]+\) = [0-9]+ MFLOPS' text
    contains text "3x3: fill 1.00"
    "$RSBG" predict --explain mesh.mtx >text
    contains text "no curve is trained"
    contains text "The runner-up"
    fails_with 2 "no table" "$RSBG" predict --explain --csv mesh.mtx
}
check "an explanation shows the curve, and terms that add up" explains

# advises_blocks RECIPE CLAIM WORDS
advises_blocks() {
    "$RSBG" generate "$1" -o blocked.mtx
    "$RSBG" predict --json blocked.mtx >advised.json
    json_holds advised.json "(lambda b: $2)(j['advice']['bsr'])"
    "$RSBG" predict blocked.mtx >text
    contains text "$3"
    contains text "knows no AMD GPU"
}
check "a solver is told not to block a scalar mesh" advises_blocks mesh:rows=9000 \
    '(b["block"], b["r"], b["speedup"]) == (False, 1, 1)' "do not block"
check "and to block one of seven unknowns a node" advises_blocks mesh:rows=7000,block=7 \
    '(b["block"], b["r"], b["divides"]) == (True, 7, True) and b["speedup"] > 1.1' "times the speed of its CSR"

asks_the_launcher() {
    OMPI_COMM_WORLD_LOCAL_SIZE=6 "$RSBG" predict --json --threads 1 mesh.mtx >ranks.json
    json_holds ranks.json 'j["ranks"] == 6'
    OMPI_COMM_WORLD_LOCAL_SIZE=6 "$RSBG" predict --json --ranks 1 mesh.mtx >ranks.json
    json_holds ranks.json '"ranks" not in j'
}
check "the ranks on a machine are the launcher's, unless they are given" asks_the_launcher

benches() {
    "$RSBG" bench --json mesh.mtx >measured.json
    json_holds measured.json "$in_order" "$all_shapes" "$exact_blocks" 'j["skipped"] == []' \
        '{c["name"] for c in j["candidates"]} ==
         {c["name"] for c in json.load(open("predicted.json"))["candidates"]}' \
        'all(0 < c["bandwidth_share"] <= 1 for c in j["candidates"])' \
        'all(math.isclose(c["mflops"] * c["seconds"], 2e-6 * j["entries"]) for c in j["candidates"])'
    "$RSBG" bench "$hastily" --family blocks mesh.mtx >text
    equal "$(grep -cE '^ [1-8] ' text)" 40
    equal "$(grep -cE '^ [1-8] .*\*' text)" 5
    contains text "over CSR"
}
check "bench times what predict names, and marks the winner of its tables" benches

measures_right() {
    "$RSBG" bench "$hastily" --json --c 3 "$@" >measured.json
    json_holds measured.json 'len(j["candidates"]) >= 8' 'j["skipped"] == []'
}
check "transposed products are measured" measures_right --op transposed oblong.mtx
check "and complex ones" measures_right --op conjugate-transposed --type float-complex oblong.mtx
check "and many vectors" measures_right --vectors 5 mesh.mtx

remembers() {
    "$RSBG" tune --json --contention ignore --cache "$1.cache" --effort "$1" mesh.mtx >first.json
    json_holds first.json 'not j["cached"]' "$in_order"
    "$RSBG" tune --json --contention ignore --cache "$1.cache" --effort "$1" mesh.mtx >second.json
    json_holds second.json 'j["cached"]' 'j["winner"] == json.load(open("first.json"))["winner"]'
    "$RSBG" tune --json --contention ignore --cache "$1.cache" --fresh mesh.mtx >third.json
    json_holds third.json 'not j["cached"]'
}
check "a second tune times nothing" remembers measure
check "nor does a second search" remembers search

obeys_the_limit() {
    "$RSBG" bench --json --time-limit 1e-6 mesh.mtx >measured.json
    json_holds measured.json 'len(j["candidates"]) == 1' \
        '{s["cause"] for s in j["skipped"]} == {"time limit"}'
}
check "no time at all still gives a winner" obeys_the_limit

takes_an_empty_matrix() {
    printf '%%%%MatrixMarket matrix coordinate real general\n%s 0\n' "$1" >empty.mtx
    "$RSBG" predict --json empty.mtx >empty.json
    json_holds empty.json 'j["entries"] == 0 and j["candidates"]'
    "$RSBG" tune --json empty.mtx >empty.json
    json_holds empty.json 'j["skipped"] == [] and j["candidates"]'
}
check "a matrix without entries is ranked" takes_an_empty_matrix "3 4"
check "and one without rows" takes_an_empty_matrix "0 0"

validates() {
    fails_with 1 absent.mtx \
        "$RSBG" validate "$hastily" --json --cutoff 2 mesh.mtx absent.mtx oblong.mtx
    json_holds stdout 'j["summary"]["matrices"] == 2' \
        'all(0 < m["share"] <= 1 and 0 < m["csr_share"] <= 1 for m in j["matrices"])' \
        'math.isclose(j["summary"]["share"] ** 2, math.prod(m["share"] for m in j["matrices"]))' \
        'j["summary"]["least_share"] == min(m["share"] for m in j["matrices"])' \
        'j["summary"]["fill_error"] == max(m["fill_error"] for m in j["matrices"])' \
        'math.isclose(j["summary"]["coverage"] * j["summary"]["timed"],
                      sum(m["coverage"] * m["timed"] for m in j["matrices"]), abs_tol=1e-9)'
    "$RSBG" validate "$hastily" --cutoff 1.1 mesh.mtx >text
    contains text "dense rate over fill"
}
check "validate sums up, and goes on past a missing file" validates

# tiny_fill RECIPE FLAG...: so few entries are all counted, so on one thread the estimate is exact.
tiny_fill() {
    "$RSBG" generate "$1" -o tiny.mtx
    "$RSBG" validate "$hastily" --json --family blocks --threads 1 "${@:2}" tiny.mtx >tiny.json
    json_holds tiny.json 'j["summary"]["fill_error"] < 1e-9'
}
check "blocks larger than the matrix have no fill to be wrong about" tiny_fill band:rows=3
check "nor those larger than its stored transpose" tiny_fill dense:rows=1,cols=8 --op t

sampled_fill() {
    "$RSBG" generate mesh:rows=2000,block=3,eliminated=0.05 -o sampled.mtx
    local flags=("$hastily" --json --family blocks --threads 1 sampled.mtx)
    "$RSBG" validate "${flags[@]}" >validated.json
    "$RSBG" bench "${flags[@]}" >measured.json
    json_holds validated.json 'j["summary"]["fill_error"] < 0.06' \
        'any(math.isclose(abs(c["predicted_fill"] / c["fill"] - 1), j["summary"]["fill_error"],
                          abs_tol=1e-9) for c in json.load(open("measured.json"))["candidates"])' \
        'j["summary"]["fill_error"] > 0'
}
check "a sampled fill's error is that between the prediction and the build" sampled_fill

if "$RSBG" devices --csv | grep -qE '^(hip|cuda):[0-9]+,true'; then
    skip "without a GPU, asking for one fails" "there is one"
else
    for command in predict bench tune; do
        check "without a GPU, $command --device gpu fails" \
            fails_with 1 GPU "$RSBG" "$command" --device gpu mesh.mtx
    done
    says_why() {
        "$RSBG" predict --device auto mesh.mtx >text
        contains text "no GPU was considered"
    }
    check "and --device auto says why it took the CPU" says_why
fi

finish
