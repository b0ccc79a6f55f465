# shellcheck shell=bash disable=SC2034
# What a user of 1.0.0 could ask for.
#
# The release wrote the profiles and the cache beside this file. The GPU in hip.profile is the
# stand-in, so its rates are no real GPU's. cuda.profile is a stand-in's too, with the kind of its
# device changed to cuda before the release saved it.

switch=(yes no true false on off 1 0)
settings=(
    device={cpu,gpu,hip,cuda,hip:0,hip:9999,cuda:0,cuda:9999,auto}
    threads={1,1024,auto}
    isa={portable,avx2,avx512,auto}
    type={float,double,float-complex,double-complex,all,auto,"float,double","float, double-complex"}
    op={plain,transposed,conjugate-transposed,n,t,c,N,T,C}
    op={none,transpose,conjugate,no-trans,trans,conj-trans}
    vectors={1,65536}
    calls={1,2.5,1e12,many}
    residence={host,device,auto}
    transfers={none,upload,download,both}
    effort={predict,measure,search,exhaustive}
    keep={1,1000}
    cutoff={1,2.5,none}
    time-limit={0.001,1e6,none}
    cache={file.sqlite,none}
    variant={3x3,any}
    family={blocks,any}
    r={1,8,any}
    c={1,8,any}
    triangle=any
    widths={1,4096,"1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16",auto}
)
for key in updates fresh triangle padding repeatable quick; do
    settings+=("${switch[@]/#/$key=}")
done

cpu_formats=({,groups-}{1..8}x{1..8} csr coo slices ell diagonals mixed)
cpu_variants=()
for storage in "" -stored -packed -stored-packed; do
    cpu_variants+=("${cpu_formats[@]/%/$storage}")
done
cpu_triangle_variants=("${cpu_formats[@]/%/-sym}")
hip_variants=(
    {gpu,rocsparse-gebsr}-{1..8}x{1..8}
    gpu-{slices,diagonals,balanced}
    gpu-{2..8}x1-free
    gpu-{2x2,3x3,4x4,5x5,6x6,7x7,8x8}-{free,sym,free-sym}
    rocsparse-{csr,adaptive,coo,ell}
)

# format-1.profile is of no machine, so every one of them finds the same mismatch in it.
foreign="--profile format-1.profile"
few="--cache none --family blocks --r 3 --keep 2"
runs=(
    "version.txt --version"
    "version.txt -V"
    "generate.mtx generate "{band,dense,stencil,mesh,random,power-law,circuit}":rows=30"
    "generate.mtx generate band:rows=30,symmetry="{general,symmetric,hermitian,skew,skew-symmetric}
    "generate.mtx generate band:rows=30,cols=40,degree=2,reach=9,block=3x2,seed=7,values="{reals,integers}
    "generate.mtx generate mesh:rows=90,block=3,eliminated=0.25"
    "multiply.mtx multiply mesh.mtx mesh.mtx"
    "report.html report $foreign -o -"
    "cache.txt cache list --cache cache.sqlite"
    "merge.json merge --json format-1.profile -o merged"
    "predict-auto.json predict --json --device auto --isa portable --family csr mesh.mtx"
    "predict-untrained.json predict --json $foreign --type double-complex --family csr mesh.mtx"
    "predict-profiled.json predict --json --profile hip.profile --device gpu --family blocks mesh.mtx"
    "tune-cutoff.json tune --json --cache none --cutoff 1 mesh.mtx"
    "bench-exhaustive.json bench --json $foreign $few --c 3 mesh.mtx"
)
for format in json csv; do
    runs+=(
        "info.$format info --$format mesh.mtx"
        "options.$format options --$format"
        "devices.$format devices --$format"
        "predict.$format predict --$format --profile hip.profile --isa portable --calls 1e9 mesh.mtx"
        "solve.$format predict --$format --solve "{lower,upper}" $foreign mesh.mtx"
        "bench.$format bench --$format $foreign $few --c 3 --effort predict mesh.mtx"
        "tune.$format tune --$format $foreign $few --c 3 mesh.mtx"
        "validate.$format validate --$format $foreign --cache none --family blocks --cutoff 1 mesh.mtx"
        "dump.$format dump --$format format-1.profile"
        "diff.$format diff --$format format-1.profile format-1.profile"
        "cache.$format cache export --$format --cache cache.sqlite"
        "prune.$format cache prune --$format --days 1e6 --cache cache.sqlite"
    )
done
runs+=("samples.csv dump --csv --samples format-1.profile")
runs_with_gsl=(
    "train.json train --json --quick --time-limit 0.5 --cache none -o trained"
    "refit.json refit --json format-1.profile -o refitted"
)
runs_with_hip=(
    "devices.json devices --json"
    "predict.json predict --json --device hip mesh.mtx"
)

cmake_components=(fortran petsc)
