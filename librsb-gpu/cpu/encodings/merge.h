/* For encoders that merge the rows of a strip from left to right. */
#ifndef RSBG_CPU_ENCODINGS_MERGE_H
#define RSBG_CPU_ENCODINGS_MERGE_H

#include "cpu/encodings/encoding.h"

#define MERGING static inline __attribute__((always_inline))

/* What is left of each row, in entries from the draft's base. */
struct strip {
    int32_t row;
    uint32_t next[MAX_BLOCK], end[MAX_BLOCK];
};

/* Takes the runs from `run` on that belong together, and returns the one after them. */
static inline const struct run *open_strip(struct strip *strip, const struct draft *draft,
                                           const struct tile *tile, const struct run *run)
{
    struct format format = draft->format;
    const bool grouped = form_of(format) & BLOCKED && !format.encoding->on_grid;
    int64_t row = format.encoding->on_grid ? run->row - run->row % format.r : run->row;
    row = clamp64(row, draft->box.rows.begin, draft->box.rows.end - format.r);
    *strip = (struct strip){.row = (int32_t)row};
    do {
        strip->next[run->row - row] = (uint32_t)(run->begin - draft->base);
        strip->end[run->row - row] = strip->next[run->row - row] + (uint32_t)run->length;
        run++;
    } while (run < tile->runs + tile->count && run->row < row + format.r &&
             (!grouped || runs_resemble(tile->columns, run[-1], *run)));
    return run;
}

/* The least of column - skew · lane over the rows' next entries; INT32_MAX if there are none. */
static inline int64_t leading_column(const struct strip *strip, const int32_t *columns, int r,
                                     int skew)
{
    int64_t lead = INT32_MAX;
    for (int i = 0; i < r; i++)
        if (strip->next[i] < strip->end[i])
            lead = min64(lead, columns[strip->next[i]] - skew * i);
    return lead;
}

/* Takes the step at `lead` from the strip; false if memory ran out. */
typedef bool step_taker(struct draft *draft, struct strip *strip, const int32_t *columns,
                        int64_t lead);

/* Leaves two indices free at the start, for the caller. */
MERGING bool add_steps(struct draft *draft, struct strip *strip, const int32_t *columns,
                       step_taker *take, int skew)
{
    const int r = draft->format.r, c = draft->format.c;
    draft->index_count += 2;
    for (int64_t lead; (lead = leading_column(strip, columns, r, skew)) < INT32_MAX;)
        if (!draft_reserve(draft, 1, (int64_t)r * c) || !take(draft, strip, columns, lead))
            return false;
    return true;
}

/* In a step, each row's column is `skew` past that of the row before. */
MERGING bool merge_rows(struct draft *draft, const struct tile *tile, step_taker *take, int skew)
{
    int64_t previous = 0;
    for (const struct run *run = tile->runs; run < tile->runs + tile->count;) {
        if (draft->counting)
            draft->index_count = draft->source_count = draft->stray_count = 0;
        struct strip strip;
        run = open_strip(&strip, draft, tile, run);
        int64_t head = draft->index_count, strays = draft->stray_count;
        if (!add_steps(draft, &strip, tile->columns + draft->base, take, skew))
            return false;
        int64_t steps = draft->index_count - head - 2;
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
