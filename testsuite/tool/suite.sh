# shellcheck shell=bash
# The short benchmark suite: train, then predict and measure matrices of each kind. It asserts
# results, and never times: the table is there to be read.
. "$srcdir/testsuite/tool/lib.sh"

row='%-14s %8s  %-20s %8s %8s %7s  %-20s %7s\n'
# shellcheck disable=SC2059 # one format for the heading and the rows
printf "$row" matrix entries "predicted best" "pred. us" "meas. us" "x CSR" "measured best" "x CSR" >table

check_with GSL "a quick profile is trained" "$RSBG" train --quick
model=built-in
! configured GSL || model=profile

predicts_and_measures() {
    "$RSBG" tune --json "$2" >tuned.json
    json_holds tuned.json "j['model']['source'] == '$model'" \
        "j['predicted'] in [c['name'] for c in j['candidates']]" \
        "all(c['seconds'] > 0 and c['fill'] >= 0.5 for c in j['candidates'])" "j['skipped'] == []"
    "${PYTHON:-python3}" - "$row" "$1" >>table <<'END'
import json, sys
j = json.load(open("tuned.json"))
first, best = ({c["name"]: c for c in j["candidates"]}[j[key]] for key in ("predicted", "winner"))
print(sys.argv[1].removesuffix("\\n") % (
    sys.argv[2], j["entries"], first["name"], f"{1e6 * first['predicted_seconds']:.1f}",
    f"{1e6 * first['seconds']:.1f}", f"{first['speedup']:.2f}", best["name"], f"{best['speedup']:.2f}"))
END
}

for recipe in mesh:rows=12000,block=3,symmetry=symmetric band:rows=20000,block=5,degree=5 \
    stencil:rows=64000 power-law:rows=40000 circuit:rows=40000; do
    name=${recipe%%:*}
    "$RSBG" generate "$recipe" -o "$name.mtx"
    check "$name: every timed variant is right" predicts_and_measures "$name" "$name.mtx"
done

for name in bcsstk16 raefsky2 memplus; do
    if [[ -f $RSBG_MATRICES/$name.mtx.gz ]]; then
        check "$name: every timed variant is right" predicts_and_measures "$name" "$RSBG_MATRICES/$name.mtx.gz"
    else
        skip "$name: every timed variant is right" "it is not in \$RSBG_MATRICES"
    fi
done

show table
finish
