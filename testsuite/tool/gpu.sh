# shellcheck shell=bash
# The conformance suite on each GPU of this machine and on the stand-ins, and the tool with a GPU.
. "$srcdir/testsuite/tool/lib.sh"

conforms() {
    CMOCKA_MESSAGE_OUTPUT=STDOUT "$builddir/testsuite/unit/conformance" "$1"
}

takes_its_own_arrays() {
    CMOCKA_MESSAGE_OUTPUT=STDOUT "$builddir/testsuite/unit/remote" "$1"
}

saves_and_stays_right() {
    CMOCKA_MESSAGE_OUTPUT=STDOUT "$builddir/testsuite/unit/savings" "$1"
}

gpus=$("$RSBG" devices --csv | grep -oE '^(hip|cuda):[0-9]+,true' | cut -d, -f1)
for gpu in $gpus; do
    check "the GPU $gpu conforms" conforms "$gpu"
    check "the GPU $gpu takes its own arrays" takes_its_own_arrays "$gpu"
    check "the GPU $gpu saves bytes and stays right" saves_and_stays_right "$gpu"
done
[[ -n $gpus ]] || skip "a real GPU conforms" "there is none"

finds_its_module() {
    "$RSBG" devices --csv >devices.csv
    grep -E "^$1(:0,true|,false.*finds no GPU)" devices.csv
}
check_with HIP "the HIP module loads" finds_its_module hip
check_with CUDA "the CUDA module loads" finds_its_module cuda

export RSBG_MODULE_PATH=$builddir/testsuite/standin/.libs
for wavefront in 32 64; do
    STANDIN_WAVEFRONT=$wavefront check_with HIP "the stand-in conforms at wavefront $wavefront" \
        conforms hip:$((wavefront / 64))
done
check_with HIP "the stand-in takes its own arrays" takes_its_own_arrays hip:1
check_with HIP "the stand-in saves bytes and stays right" saves_and_stays_right hip:0

"$RSBG" generate mesh:rows=240,block=3 -o mesh.mtx

STANDIN_DEVICES=0 check_with HIP "with no GPU, the reason is given" \
    fails_with 1 "HIP finds no GPU" "$RSBG" multiply --device gpu mesh.mtx
check_with HIP "a stand-in's time is never reported" \
    fails_with 1 "no clock" "$RSBG" bench --device gpu mesh.mtx

transfers_count_if_asked() {
    "$RSBG" predict --device gpu --json mesh.mtx >resident.json
    "$RSBG" predict --device gpu --residence host --json mesh.mtx >host.json
    json_holds host.json 'j["candidates"][0]["limit"] == "transfers"' \
        'j["candidates"][0]["seconds"] > json.load(open("resident.json"))["candidates"][0]["seconds"]'
}
check_with HIP "transfers are counted if the vectors live on the host" transfers_count_if_asked

advises_the_vendors_blocks() {
    "$RSBG" generate mesh:rows=12000,block=6 -o blocked.mtx
    "$RSBG" predict --device gpu --json blocked.mtx >advised.json
    json_holds advised.json '(lambda b, t: b["block"] and b["fill"] < 1.01 and math.isclose(b["speedup"],
        t["rocsparse-csr"] / t["rocsparse-gebsr-%dx%d" % (b["r"], b["c"])]))(
        j["advice"]["gebsr"], {c["name"]: c["seconds"] for c in j["candidates"]})'
    "$RSBG" predict --device gpu blocked.mtx >text
    contains text "the profile does not know hip:0"
}
check_with HIP "block sizes are advised by the vendor's kernels, as a guess" advises_the_vendors_blocks

vectors_take_passes() {
    "$RSBG" predict --device gpu --variant gpu-1x1 --vectors 8 --json mesh.mtx >8.json
    "$RSBG" predict --device gpu --variant gpu-1x1 --vectors 64 --json mesh.mtx >64.json
    json_holds 64.json 'math.isclose(j["candidates"][0]["seconds"] / 8,
        json.load(open("8.json"))["candidates"][0]["seconds"])'
}
check_with HIP "each eight vectors cost a pass over the matrix" vectors_take_passes

auto_follows_the_vectors() {
    "$RSBG" predict --device auto --json mesh.mtx >host.json
    json_holds host.json 'j["device"] == "cpu"' 'len(j["advice"]["devices"]) == 2'
    "$RSBG" predict --device auto --residence device --json mesh.mtx >resident.json
    json_holds resident.json 'j["device"] == "hip:0"'
}
check_with HIP "device=auto keeps a small product with its vectors" auto_follows_the_vectors

# The stand-in's clock is let run here, for the sake of the steps and not of the numbers.
a_profile_predicts_without_its_gpu() {
    STANDIN_CLOCK=1 "$RSBG" train --device gpu --quick --time-limit 4 -o gpu.profile
    "$RSBG" dump --json gpu.profile >dump.json
    json_holds dump.json 'any(m["device"].startswith("hip") and m["alpha"] > 0 for m in j["models"])'
    STANDIN_DEVICES=0 "$RSBG" predict --device gpu --profile gpu.profile --json mesh.mtx >out.json
    json_holds out.json 'j["hypothetical"] and j["model"]["source"] == "profile"' \
        'sum(c["family"] == "rocsparse-gebsr" for c in j["candidates"]) == 64' \
        'sum(c["family"] == "blocks" for c in j["candidates"]) == 64' \
        'all(0 < c["seconds_low"] < c["seconds"] < c["seconds_high"] for c in j["candidates"])'
}

report() {
    TRAIN_FLAGS='--quick --time-limit 2' BENCH_FLAGS='--within 1 --fill 1' \
        "$srcdir/bench/gpu-report" "$builddir" report.tar.gz band:rows=64,degree=3
    rm -rf gpu-report
    tar xf report.tar.gz
}

reports_every_step() {
    STANDIN_CLOCK=1 report
    refute grep failed gpu-report/steps.txt
    contains gpu-report/devices.txt "not a GPU"
    contains gpu-report/double.txt rocsparse-csr
    "$RSBG" dump --summary gpu-report/gpu.profile
    refute grep -rF -e "$builddir" -e "$srcdir" -e "$TMPDIR" gpu-report
}

reports_failures() {
    report
    contains gpu-report/steps.txt "training: failed"
    contains gpu-report/training.txt "no clock"
}

if configured GSL; then
    check_with HIP "a profile predicts without its GPU" a_profile_predicts_without_its_gpu
    check_with HIP "a report has every step, and no paths" reports_every_step
    check_with HIP "a report says which steps failed" reports_failures
fi

finish
