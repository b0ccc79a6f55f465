/* Blocks and diagonals, by merging the rows of a strip from left to right. A step that would stick
 * out of the box is moved back into it, so kernels need no code for ragged edges. */
#include "rsb/encode.h"

/* A diagonal with fewer entries costs more than they do as coordinates. */
enum { SPARSEST_DIAGONAL = 3 };

/* What is left of each row, in entries from the draft's base. */
struct strip {
    int32_t row;
    uint32_t next[MAX_BLOCK], end[MAX_BLOCK];
};

/* Takes the runs from `run` on that belong together, and returns the one after them. */
static const struct run *open_strip(struct strip *strip, const struct draft *draft,
                                    const struct tile *tile, const struct run *run)
{
    struct format format = draft->format;
    bool on_grid = format.encoding == ENCODING_BLOCKS && !format.grouped;
    int64_t row = on_grid ? run->row - run->row % format.r : run->row;
    row = clamp64(row, draft->box.rows.begin, draft->box.rows.end - format.r);
    *strip = (struct strip){.row = (int32_t)row};
    do {
        strip->next[run->row - row] = (uint32_t)(run->begin - draft->base);
        strip->end[run->row - row] = strip->next[run->row - row] + (uint32_t)run->length;
        run++;
    } while (run < tile->runs + tile->count && run->row < row + format.r &&
             (!format.grouped || runs_resemble(tile->columns, run[-1], *run)));
    return run;
}

/* The least of column - skew · lane over the rows' next entries; INT32_MAX if there are none. */
static int64_t leading_column(const struct strip *strip, const int32_t *columns, int r, int skew)
{
    int64_t lead = INT32_MAX;
    for (int i = 0; i < r; i++)
        if (strip->next[i] < strip->end[i])
            lead = min64(lead, columns[strip->next[i]] - skew * i);
    return lead;
}

static bool add_block(struct draft *draft, struct strip *strip, const int32_t *columns,
                      int64_t lead)
{
    const int r = draft->format.r, c = draft->format.c;
    const bool tall = block_is_column_major(r, c);
    const int64_t down = tall ? 1 : c, across = tall ? r : 1;
    int64_t first = draft->format.grouped || c == 1 ? lead : lead - (int32_t)lead % c;
    first = clamp64(first, draft->box.cols.begin, draft->box.cols.end - c);
    uint32_t *block = draft->sources + draft->source_count;
    for (int i = 0; i < r; i++) {
        uint32_t next = strip->next[i], end = strip->end[i];
        for (int j = 0; j < c; j++) {
            bool present = next < end && columns[next] == first + j;
            block[i * down + j * across] = present ? next : PADDING;
            next += present;
        }
        strip->next[i] = next;
    }
    draft->indices[draft->index_count++] = (uint16_t)(first - draft->box.cols.begin);
    draft->source_count += (int64_t)r * c;
    return true;
}

static bool add_strays(struct draft *draft, const struct strip *strip, const uint32_t *diagonal)
{
    if (!reserve(&draft->strays, &draft->stray_capacity, draft->stray_count + STRIP,
                 sizeof(struct run)))
        return false;
    for (int i = 0; i < STRIP; i++) {
        draft->strays[draft->stray_count] =
            (struct run){draft->base + diagonal[i], strip->row + i, 1};
        draft->stray_count += diagonal[i] != PADDING;
    }
    return true;
}

static bool add_diagonal(struct draft *draft, struct strip *strip, const int32_t *columns,
                         int64_t lead)
{
    uint32_t *diagonal = draft->sources + draft->source_count;
    int entries = 0;
    for (int i = 0; i < STRIP; i++) {
        bool present = strip->next[i] < strip->end[i] && columns[strip->next[i]] == lead + i;
        diagonal[i] = present ? strip->next[i] : PADDING;
        strip->next[i] += present;
        entries += present;
    }
    struct range cols = draft->box.cols;
    if (entries < SPARSEST_DIAGONAL || lead < cols.begin || lead + STRIP > cols.end)
        return add_strays(draft, strip, diagonal);
    draft->indices[draft->index_count++] = (uint16_t)(lead - cols.begin);
    draft->source_count += STRIP;
    return true;
}

/* Leaves two indices free at the start, for the caller. */
static bool add_steps(struct draft *draft, struct strip *strip, const int32_t *columns)
{
    const int r = draft->format.r, c = draft->format.c;
    const bool skewed = draft->format.encoding == ENCODING_DIAGONALS;
    draft->index_count += 2;
    for (int64_t lead; (lead = leading_column(strip, columns, r, skewed)) < INT32_MAX;)
        if (!draft_reserve(draft, 1, (int64_t)r * c) ||
            !(skewed ? add_diagonal(draft, strip, columns, lead)
                     : add_block(draft, strip, columns, lead)))
            return false;
    return true;
}

bool encode_blocks(struct draft *draft, const struct tile *tile)
{
    int64_t previous = 0;
    for (const struct run *run = tile->runs; run < tile->runs + tile->count;) {
        if (draft->counting)
            draft->index_count = draft->source_count = draft->stray_count = 0;
        struct strip strip;
        run = open_strip(&strip, draft, tile, run);
        int64_t head = draft->index_count, strays = draft->stray_count;
        if (!add_steps(draft, &strip, tile->columns + draft->base))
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
