/* diagonals: stretches of STRIP values along a diagonal. Entries on none are left as strays. */
#include "cpu/encodings/merge.h"

/* A diagonal with fewer entries costs more than they do as coordinates. */
enum { SPARSEST_DIAGONAL = 3 };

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

static bool encode(struct draft *draft, const struct tile *tile)
{
    return merge_rows(draft, tile, add_diagonal, 1);
}

static struct cycles cycles(struct core core, __attribute__((unused)) struct format format)
{
    const double lanes = 1.5 * vector_work(core, STRIP);
    return (struct cycles){1 + lanes, 6 + lanes, .strip = 6};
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
