/* For encoders that lay STRIP runs side by side, and list their columns. */
#ifndef RSBG_CPU_ENCODINGS_LANES_H
#define RSBG_CPU_ENCODINGS_LANES_H

#include "cpu/encodings/encoding.h"

/* Padding repeats the last column of its own row, so it brings no other part of x into the sum. A
 * piece of no length borrows the column that it begins at. */
static inline bool add_steps(struct draft *draft, const int32_t *columns,
                             const struct run pieces[STRIP], int64_t steps)
{
    if (!draft_reserve(draft, 1 + steps * STRIP, steps * STRIP))
        return false;
    draft->indices[draft->index_count++] = (uint16_t)steps;
    uint16_t *cols = draft->indices + draft->index_count;
    uint32_t *sources = draft->sources + draft->source_count;
    const int32_t corner = draft->box.cols.begin;
    for (int64_t lane = 0; lane < STRIP; lane++) {
        const struct run piece = pieces[lane];
        const int32_t *own = columns + piece.begin;
        const uint32_t source = (uint32_t)(piece.begin - draft->base);
        int64_t step = 0;
        for (; step < piece.length; step++) {
            cols[step * STRIP + lane] = (uint16_t)(own[step] - corner);
            sources[step * STRIP + lane] = source + (uint32_t)step;
        }
        for (; step < steps; step++) {
            cols[step * STRIP + lane] = (uint16_t)(own[max64(piece.length - 1, 0)] - corner);
            sources[step * STRIP + lane] = PADDING;
        }
    }
    draft->index_count += steps * STRIP;
    draft->source_count += steps * STRIP;
    return true;
}

static inline bool add_rows(struct draft *draft, const struct run *pieces, int count)
{
    if (!draft_reserve(draft, count, 0))
        return false;
    for (int lane = 0; lane < count; lane++)
        draft->indices[draft->index_count++] = (uint16_t)(pieces[lane].row - draft->box.rows.begin);
    return true;
}

#endif
