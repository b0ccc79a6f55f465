# shellcheck shell=bash
# The PETSc binding. $RSBG_PETSC_BUILD names a folder with the plug-in and the test programs, built
# for another PETSc, whose mpirun is first on the path.
. "$srcdir/testsuite/tool/lib.sh"
. "$srcdir/testsuite/bindings/examples.sh"

programs=${RSBG_PETSC_BUILD:-$builddir/testsuite/bindings/petsc}
library=${RSBG_PETSC_BUILD:-$builddir/.libs}/librsb-gpu-petsc.so
example=${RSBG_PETSC_BUILD:-$builddir/doc/examples}/petsc
plugin=(-dll_append "$library" -mat_seqaij_type seqaijrsb)
export OMPI_MCA_mpi_yield_when_idle=1

# solve RANKS OPTION...: leaves all that it prints in `output`, and prints the result.
solve() {
    on_ranks "$1" "$programs/solver" -ksp_type cg -pc_type jacobi -info :mat "${@:2}" >output
    grep '^result:' output
}

# The sizes of the square blocks that were planned.
planned_squares() {
    grep -oP 'librsb-gpu: \K(\d+)(?= x \1 block: planned as)' output | sort -u
}

plans_every_level() {
    local plain
    plain=$(solve "$1" -pc_type gamg)
    equal "$(solve "$1" -pc_type gamg "${plugin[@]}" -rsbg_at_once -rsbg_threads 1)" "$plain"
    (($(planned_squares | wc -l) >= 3))
}

writes_what_the_tool_reads() {
    for ranks in 1 2; do
        solve $ranks -ksp_max_it 1 -ksp_view_mat binary:a$ranks -ksp_view_rhs binary:b$ranks
        "$RSBG" multiply a$ranks b$ranks >product$ranks
    done
    equal "$(wc -l <product1)" "$(wc -l <product2)"
    "$RSBG" info --json a1 >facts.json
    json_holds facts.json 'j["symmetry_of_values"] == "symmetric"' 'j["entries"] > 4 * j["rows"]'
}

# It would fail if it read the profile.
spares_a_short_solve() {
    solve 1 "${plugin[@]}" -ksp_max_it 10 -rsbg_profile absent
    refute grep 'librsb-gpu:' output
    fails_with_text absent -ksp_max_it 10 -rsbg_profile absent -rsbg_at_once
}

fails_with_text() {
    refute on_ranks 1 "$programs/solver" "${plugin[@]}" "${@:2}" >output 2>&1
    grep "PETSC ERROR: librsb-gpu: .*$1" output
}

takes_options() {
    solve 2 "${plugin[@]}" -rsbg_at_once -rsbg_variant csr
    equal "$(grep -c 'planned as csr, threads 1,' output)" 4
    solve 2 "${plugin[@]}" -poisson_rsbg_at_once -rsbg_variant unheard-of -poisson_rsbg_variant csr
    equal "$(grep -c 'planned as csr,' output)" 4
    fails_with_text heroic -rsbg_effort heroic
}

heeds_a_declared_symmetry() {
    local triangle=(-rsbg_at_once -rsbg_triangle yes)
    solve 1 "${plugin[@]}" "${triangle[@]}"
    grep 'planned as .*-sym' output
    equal "$(solve 1 "${plugin[@]}" "${triangle[@]}" -flaw 1e-15 -declare)" "$(solve 1 -flaw 1e-15)"
    fails_with_text triangle "${triangle[@]}" -flaw 1e-15
    fails_with_text triangle "${triangle[@]}" -flaw 1e-3 -declare
    equal "$(solve 1 "${plugin[@]}" -rsbg_at_once -flaw 1e-3 -declare)" "$(solve 1 -flaw 1e-3)"
}

outlives_a_failed_plan() {
    local long=(-ksp_type richardson -ksp_max_it 25000 -ksp_norm_type none -pc_type none
        -ksp_richardson_scale 0.2) plain
    plain=$(solve 1 "${long[@]}")
    equal "$(solve 1 "${long[@]}" "${plugin[@]}" -rsbg_variant unheard-of)" "$plain"
    grep 'left to PETSc: .*unheard-of' output
}

# -malloc_dump lists what PETSc's allocator has not been given back. A rank that is bound to the
# core of another test would wait out a time slice for each of thousands of messages.
agrees_with_twins() {
    OMP_NUM_THREADS=1 OMPI_MCA_hwloc_base_binding_policy=none \
        on_ranks "$1" "$programs/twins" -way "${@:2}" -malloc_dump | tee output
    contains output duplicate
    refute grep 'bindings/petsc/\(block\|settings\)' output
}

for ranks in 1 2; do
    check_with PETSC "wrapped matrices follow every change (ranks: $ranks)" \
        agrees_with_twins "$ranks" wrapper
    check_with PETSC "the plug-in follows every change (ranks: $ranks)" \
        agrees_with_twins "$ranks" plugin -dll_append "$library"
    check_with PETSC "the plug-in plans multigrid levels, to the same result (ranks: $ranks)" \
        plans_every_level "$ranks"
done
check_with PETSC "the plug-in does nothing in a short solve" spares_a_short_solve
check_with PETSC "the plug-in takes options, with a prefix and without" takes_options
check_with PETSC "MAT_SYMMETRIC vouches for rounding errors, and for no more" heeds_a_declared_symmetry
check_with PETSC "a plan that fails unasked leaves the block to PETSc" outlives_a_failed_plan
check_with PETSC "the tool reads what -ksp_view_mat writes" writes_what_the_tool_reads
check_with PETSC "the example petsc" example_works petsc on_ranks 2 "$example"
finish
