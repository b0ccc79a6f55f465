/* For encoders whose strips are some consecutive rows, and begin with their row and their steps. */
#ifndef RSBG_CPU_ENCODINGS_STRIP_H
#define RSBG_CPU_ENCODINGS_STRIP_H

#include "cpu/encodings/encoding.h"

struct strip {
    int32_t row;
    const struct run *first, *end;
    int64_t entries;
};

/* The runs from `run` on that belong together. */
static inline struct strip open_strip(const struct draft *draft, const struct tile *tile,
                                      const struct run *run)
{
    struct format format = draft->format;
    const bool grouped = form_of(format) & BLOCKED && !format.encoding->on_grid;
    int64_t row = format.encoding->on_grid ? run->row - run->row % format.r : run->row;
    row = clamp64(row, draft->box.rows.begin, draft->box.rows.end - format.r);
    struct strip strip = {(int32_t)row, .first = run};
    do
        strip.entries += run++->length;
    while (run < tile->runs + tile->count && run->row < row + format.r &&
           (!grouped || runs_resemble(tile->columns, run[-1], *run)));
    strip.end = run;
    return strip;
}

/* Appends the strip's steps to the draft and counts them; -1 if memory ran out. */
typedef int64_t strip_encoder(struct draft *draft, const struct strip *strip,
                              const int32_t *columns);

static inline __attribute__((always_inline)) bool
add_strips(struct draft *draft, const struct tile *tile, strip_encoder *add_steps)
{
    int64_t previous = 0;
    for (const struct run *run = tile->runs; run < tile->runs + tile->count;) {
        if (draft->counting)
            draft->index_count = draft->source_count = draft->stray_count = 0;
        const struct strip strip = open_strip(draft, tile, run);
        const int64_t head = draft->index_count, strays = draft->stray_count;
        draft->index_count += 2;
        const int64_t steps = add_steps(draft, &strip, tile->columns);
        if (steps < 0)
            return false;
        run = strip.end;
        draft->tally.strays += (double)(draft->stray_count - strays);
        if (steps == 0) {
            draft->index_count = head;
            continue;
        }
        draft->indices[head] = (uint16_t)(strip.row - draft->box.rows.begin);
        draft->indices[head + 1] = (uint16_t)steps;
        draft_count_strip(draft, steps, previous);
        previous = steps;
    }
    return true;
}

#endif
