/* ell: STRIP consecutive rows side by side, for rows that are of even length already. */
#include "cpu/encodings/lanes.h"

static bool encode(struct draft *draft, const struct tile *tile)
{
    int64_t previous = 0;
    for (const struct run *run = tile->runs, *end = run + tile->count; run < end;) {
        struct run lanes[STRIP];
        int32_t first = (int32_t)min64(run->row, draft->box.rows.end - STRIP);
        int64_t steps = 0;
        for (int lane = 0; lane < STRIP; lane++) {
            bool present = run < end && run->row == first + lane;
            lanes[lane] = present ? *run++ : (struct run){tile->base, first + lane, 0};
            steps = max64(steps, lanes[lane].length);
        }
        if (!draft->counting &&
            !(add_rows(draft, lanes, 1) && add_steps(draft, tile->columns, lanes, steps)))
            return false;
        draft_count_strip(draft, steps, previous);
        previous = steps;
    }
    return true;
}

static struct cycles cycles(struct core core, __attribute__((unused)) struct format format)
{
    const double lanes = vector_work(core, STRIP);
    return (struct cycles){6 + lanes, 10 + lanes, .strip = 6};
}

const struct cpu_encoding ell_encoding = {
    .encoding = {"ell", "ell", .height = STRIP, .triangles = TRIANGLES_EITHER},
    .kernels = ell_kernels,
    .curves = "ell",
    .encode = encode,
    .strip_bytes = 4,
    .step_bytes = 2 * STRIP,
    .is_offered = needs_neighbours,
    .to_leaves = OFFERED_IF_CHOSEN,
    .cycles = cycles};
