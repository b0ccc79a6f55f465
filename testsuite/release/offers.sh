# shellcheck shell=bash
# What a build offers to its users. For each topic, offer_TOPIC prints lines that stay true when
# something is added: pin.sh stores them, and release.sh looks for them.
# Sourced after lib.sh. $release is a release's folder, whose uses.sh says what to try.
# shellcheck disable=SC2154 # $release, and the arrays of uses.sh
. "$srcdir/testsuite/bindings/examples.sh"

export LC_ALL=C RSBG_MODULE_PATH=$builddir/testsuite/standin/.libs OMP_NUM_THREADS=1
scripts=$srcdir/testsuite/release programs=$builddir/testsuite/release
unset RSBG_CACHE
# Hundreds of runs are spared libtool's wrapper.
export RSBG=$builddir/.libs/rsbg LD_LIBRARY_PATH=$builddir/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# TOPIC:NEED, where NEED is for `can`.
# shellcheck disable=SC2034
topics=(symbols: symbols_fortran:FORTRAN symbols_petsc:PETSC constants: options: operations:
    variants_cpu: variants_hip:HIP variants_profiled: answers: answers_gsl:GSL answers_hip:HIP
    python:scipy pkg_config: cmake:cmake)

# can NEED: whether this build has the part of that name in capitals, or this machine the program.
can() {
    case $1 in
    "") ;;
    scipy) has_scipy ;;
    [A-Z]*) configured "$1" ;;
    *) command -v "$1" >/dev/null ;;
    esac
}

run_python() {
    "${PYTHON:-python3}" -B "$scripts/$1" "${@:2}"
}

# offered TOPIC: in an empty folder.
offered() {
    (cd "$(mktemp -d)" && "offer_$1") | sort -u
}

# ---- Libraries ----

# Each symbol with its version. Those that gfortran makes for itself vary with the compiler.
symbols_of() {
    readelf -d "$builddir/.libs/$1.so" | sed -n 's/.*(SONAME).*\[\(.*\)\]/soname \1/p'
    nm -D --defined-only "$builddir/.libs/$1.so" |
        awk '$3 ~ /rsb/ && $3 !~ /_MOD___/ { sub(/@@/, "@", $3); print $3 }'
}
offer_symbols() { symbols_of librsb-gpu; }
offer_symbols_fortran() { symbols_of librsb-gpu-fortran; }
offer_symbols_petsc() { symbols_of librsb-gpu-petsc; }

# compile ARGUMENT...: C from standard input, after the public header.
compile() {
    # shellcheck disable=SC2086 # a compiler may be several words
    $CC -std=c11 -I"${headers:-$srcdir/include}" -include rsb-gpu.h "$@" -x c -
}

# abidiff sees only the enumerations that a function names, and so none of the flags.
offer_constants() {
    {
        echo '#include <stdio.h>'
        echo 'int main(void) {'
        compile -E -P </dev/null | grep -oE '\bRSBG_[A-Z0-9_]+' |
            sed 's/.*/printf("& = %d\\n", (int)&);/'
        echo '}'
    } | compile -o constants
    ./constants
}

# The header's functions, as C that can follow any later header.
list_declarations() {
    compile -E -P </dev/null | tr -s ' \n' ' ' | grep -oP 'visibility\("default"\)\)\) \K[^;]*;'
}

# ---- Options and variants ----

offer_options() {
    "$programs/options" "${settings[@]}"
}

# Of A = (1 2i; 3 4) and x = (1, 2), the three products differ.
offer_operations() {
    printf '%s\n' '%%MatrixMarket matrix array complex general' '2 2' '1 0' '3 0' '0 2' '4 0' >a.mtx
    for setting in "${settings[@]}"; do
        [[ $setting != op=* ]] ||
            echo "$setting gives $("$RSBG" multiply "--$setting" a.mtx | tail -n 2 | paste -sd,)"
    done
}

offer_variants_cpu() {
    "$programs/variants" cpu general "${cpu_variants[@]}"
    "$programs/variants" cpu symmetric "${cpu_triangle_variants[@]}"
}

offer_variants_hip() {
    "$programs/variants" hip symmetric "${hip_variants[@]}"
}

# No GPU is there, so these are the variants of the GPUs that the profiles know.
offer_variants_profiled() {
    "$RSBG" generate band:rows=240,symmetry=symmetric -o band.mtx
    for profile in "$release"/*.profile; do
        STANDIN_DEVICES=0 "$RSBG" predict --csv --device gpu --profile "$profile" band.mtx |
            cut -d, -f1-4 | sed "1d; s/^/${profile##*/} /"
    done
}

# ---- The tool ----

# A line for each flag that the help lists, as it would be given: "predict --top=1".
list_flags() {
    "$RSBG" options --csv | awk -F, '{ print "s/ --" $1 "=1$/ --" $1 "=" $3 "/" }' >defaults.sed
    for command in $("$RSBG" --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p'); do
        "$RSBG" "$command" --help | sed -nE "s/^  (-([a-z]), |    )(--[a-z-]+)(=?).*/\3\4 \2/p" |
            awk -v command="$command" '{ value = $1 ~ /=$/ ? 1 : ""; print command, $1 value }
                $2 { print command, "-" $2 value }'
    done | sed -f defaults.sed | grep -v -- --usage
}

# answers_to USE...: each is "NAME.ENDING ARGUMENT...", a run of the tool that has to succeed.
answers_to() {
    local use
    cp "$release"/*.profile "$release"/*.sqlite "$srcdir"/testsuite/formats/format-1.profile .
    chmod u+w ./*
    "$RSBG" generate mesh:rows=600,block=3 -o mesh.mtx
    mkdir answers
    for use; do
        read -ra use <<<"$use"
        "$RSBG" "${use[@]:1}" >"answers/${use[0]}"
    done
    find answers \( -name '*.json' -o -name '*.csv' \) -print0 |
        xargs -0 "${PYTHON:-python3}" -B "$scripts/shapes.py"
}
offer_answers() { STANDIN_DEVICES=0 answers_to "${runs[@]}"; }
offer_answers_gsl() { answers_to "${runs_with_gsl[@]}"; }
offer_answers_hip() { answers_to "${runs_with_hip[@]}"; }

# content_of FILE: all that a profile or a cache holds, as JSON.
content_of() {
    case $1 in
    *.profile) "$RSBG" dump --json "$1" ;;
    *.sqlite) "$RSBG" cache export --json --cache "$1" ;;
    esac
}

# ---- Bindings ----

offer_python() {
    python_in_tree "$scripts/signatures.py"
}

offer_pkg_config() {
    for package in "$builddir"/rsb-gpu*.pc; do
        grep -oE '^[a-z]+=| -lrsb[a-z-]*|^Requires: rsb-gpu' "$package" | sed "s/^ */${package##*/} /"
    done
}

# The package looks for its libraries where they will be installed, so a copy is told otherwise.
offer_cmake() {
    local libdir
    libdir=$(sed -n 's/^libdir=//p' "$builddir/rsb-gpu.pc")
    sed "s|$libdir|$builddir/.libs|" "$builddir/rsb-gpu-config.cmake" >rsb-gpu-config.cmake
    cp "$builddir/rsb-gpu-config-version.cmake" .
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(user NONE)
find_package(rsb-gpu ${release##*/} REQUIRED OPTIONAL_COMPONENTS ${cmake_components[*]})
get_directory_property(targets IMPORTED_TARGETS)
foreach(target \${targets})
  message(STATUS "target \${target}")
endforeach()
foreach(component ${cmake_components[*]})
  message(STATUS "component \${component} is found: \${rsb-gpu_\${component}_FOUND}")
endforeach()
END
    cmake -S . -B build -Drsb-gpu_DIR="$PWD" | sed -nE 's/^-- ((target|component) .*)/\1/p'
}
