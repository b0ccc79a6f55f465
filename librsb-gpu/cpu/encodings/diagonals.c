/* diagonals: stretches of STRIP values along a diagonal. Entries on none are left as strays. */
#include "cpu/encodings/strip.h"

/* A diagonal with fewer entries costs more than they do as coordinates. */
enum { SPARSEST_DIAGONAL = 3 };

/* What is left of each row, in entries from the draft's base. */
struct lanes {
    uint32_t next[STRIP], end[STRIP];
    int32_t diagonal[STRIP]; /* of the next entry, by its column in the first row; or INT32_MAX */
};

static inline void look_ahead(struct lanes *lanes, const int32_t *columns, int lane)
{
    const uint32_t left = lanes->next[lane] < lanes->end[lane];
    const int32_t column = columns[lanes->next[lane] & -left];
    lanes->diagonal[lane] = left ? column - lane : INT32_MAX;
}

static bool add_strays(struct draft *draft, const struct strip *strip, const uint32_t *diagonal)
{
    if (draft->stray_count + STRIP > draft->stray_capacity &&
        !reserve(&draft->strays, &draft->stray_capacity, draft->stray_count + STRIP,
                 sizeof(struct run)))
        return false;
    for (int i = 0; i < STRIP; i++) {
        draft->strays[draft->stray_count] =
            (struct run){draft->base + diagonal[i], strip->row + i, 1};
        draft->stray_count += diagonal[i] != PADDING;
    }
    return true;
}

static bool fits_box(const struct draft *draft, int64_t diagonal)
{
    return diagonal >= draft->box.cols.begin && diagonal + STRIP <= draft->box.cols.end;
}

/* Takes the leftmost diagonal, and counts its entries. */
static int take_diagonal(uint32_t sources[STRIP], struct lanes *lanes, const int32_t *columns,
                         int32_t *lead)
{
    int entries = 0;
    int32_t least = INT32_MAX;
    for (int i = 0; i < STRIP; i++)
        least = lanes->diagonal[i] < least ? lanes->diagonal[i] : least;
    for (int i = 0; i < STRIP; i++) {
        const uint32_t present = lanes->diagonal[i] == least;
        sources[i] = lanes->next[i] | (present - 1);
        lanes->next[i] += present;
        entries += (int)present;
        look_ahead(lanes, columns, i);
    }
    *lead = least;
    return entries;
}

static int64_t add_ragged(struct draft *draft, const struct strip *strip, const int32_t *columns)
{
    struct lanes lanes = {0};
    int64_t steps = 0;
    for (const struct run *run = strip->first; run < strip->end; run++) {
        lanes.next[run->row - strip->row] = (uint32_t)(run->begin - draft->base);
        lanes.end[run->row - strip->row] = (uint32_t)(run->begin + run->length - draft->base);
    }
    for (int i = 0; i < STRIP; i++)
        look_ahead(&lanes, columns + draft->base, i);
    for (int64_t left = strip->entries; left > 0;) {
        if (!draft_reserve(draft, 1, STRIP))
            return -1;
        uint32_t *sources = draft->sources + draft->source_count;
        int32_t lead;
        const int entries = take_diagonal(sources, &lanes, columns + draft->base, &lead);
        left -= entries;
        if (entries >= SPARSEST_DIAGONAL && fits_box(draft, lead)) {
            draft->indices[draft->index_count++] = (uint16_t)(lead - draft->box.cols.begin);
            draft->source_count += STRIP;
            steps++;
        } else if (!add_strays(draft, strip, sources))
            return -1;
    }
    return steps;
}

/* Whether each row is the one before, moved one column on: the inside of a stencil. */
static bool is_regular(const struct strip *strip, const int32_t *columns)
{
    const struct run *runs = strip->first;
    int32_t differs = strip->end - runs != STRIP;
    for (int i = 1; i < STRIP && !differs; i++) {
        const int32_t *first = columns + runs->begin, *own = columns + runs[i].begin;
        const int32_t length = runs->length;
        if (runs[i].length != length)
            return false;
#pragma omp simd reduction(| : differs)
        for (int32_t k = 0; k < length; k++)
            differs |= own[k] - first[k] - i;
    }
    return !differs;
}

/* Judged by two rows in the middle, of which a quarter of the entries would have to continue. */
static bool is_hopeless(const struct strip *strip, const int32_t *columns)
{
    if (strip->end - strip->first < SPARSEST_DIAGONAL)
        return true;
    const struct run *b = strip->first + (strip->end - strip->first) / 2, *a = b - 1;
    int64_t continued = 0;
    for (int64_t i = 0, j = 0; i < a->length && j < b->length;) {
        const int32_t above = columns[a->begin + i] - a->row,
                      below = columns[b->begin + j] - b->row;
        continued += above == below;
        i += above <= below;
        j += below <= above;
    }
    return 4 * continued < min64(a->length, b->length);
}

static int64_t count_as_strays(struct draft *draft, const struct strip *strip)
{
    draft->tally.strays += (double)strip->entries;
    return 0;
}

static int64_t add_diagonals(struct draft *draft, const struct strip *strip, const int32_t *columns)
{
    if (!is_regular(strip, columns))
        return draft->counting && is_hopeless(strip, columns) ? count_as_strays(draft, strip)
                                                              : add_ragged(draft, strip, columns);
    const struct run *runs = strip->first;
    const int64_t steps = runs->length;
    if (!draft_reserve(draft, steps, steps * STRIP))
        return -1;
    uint32_t begins[STRIP], *sources = draft->sources + draft->source_count;
    uint16_t *indices = draft->indices + draft->index_count;
    const int32_t *leads = columns + runs->begin, corner = draft->box.cols.begin;
    for (int i = 0; i < STRIP; i++)
        begins[i] = (uint32_t)(runs[i].begin - draft->base);
    for (int64_t step = 0; step < steps; step++) {
        indices[step] = (uint16_t)(leads[step] - corner);
#pragma omp simd
        for (int i = 0; i < STRIP; i++)
            sources[step * STRIP + i] = begins[i] + (uint32_t)step;
    }
    draft->index_count += steps;
    draft->source_count += steps * STRIP;
    return steps;
}

static bool encode(struct draft *draft, const struct tile *tile)
{
    return add_strips(draft, tile, add_diagonals);
}

static struct cycles cycles(struct core core, __attribute__((unused)) struct format format)
{
    const double lanes = 1.5 * vector_work(core, STRIP);
    return (struct cycles){1 + lanes, 3 + lanes, .strip = 6};
}

const struct cpu_encoding diagonals_encoding = {
    .encoding = {"diagonals", "diagonals", .height = STRIP, .triangles = TRIANGLES_EITHER},
    .kernels = diagonals_kernels,
    .curves = "diagonals",
    .encode = encode,
    .strip_bytes = 4,
    .step_bytes = 2,
    .is_offered = needs_neighbours,
    .to_leaves = OFFERED_IF_CHOSEN,
    .cycles = cycles};
