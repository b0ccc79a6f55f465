/* coo: the row and the column of each entry. */
#include "cpu/encodings/encoding.h"

/* The entries of a row wait for each other, so the model counts rows for strips: as many as if all
 * were as long as that of the typical entry. */
static struct tally estimate(const struct tile *sample,
                             __attribute__((unused)) int64_t leaf_entries)
{
    enum { LONG_ROW = 128 };
    const double entries = (double)sample->entries;
    int64_t lengths = 0;
    for (const struct run *run = sample->runs; run < sample->runs + sample->count; run++)
        lengths += run->length * min64(run->length, LONG_ROW);
    return (struct tally){.strips = lengths ? entries * entries / (double)lengths : 0,
                          .steps = entries};
}

static bool encode(struct draft *draft, const struct tile *tile)
{
    if (!draft_reserve(draft, 2 * tile->entries, tile->entries))
        return false;
    for (const struct run *run = tile->runs; run < tile->runs + tile->count; run++)
        for (int64_t k = run->begin; k < run->begin + run->length; k++) {
            draft->indices[draft->index_count++] = (uint16_t)(run->row - draft->box.rows.begin);
            draft->indices[draft->index_count++] =
                (uint16_t)(tile->columns[k] - draft->box.cols.begin);
            draft->sources[draft->source_count++] = (uint32_t)(k - draft->base);
        }
    draft->tally = estimate(tile, tile->entries);
    return true;
}

static struct cycles cycles(struct core core, __attribute__((unused)) struct format format)
{
    const double parts = 1 + type_is_complex(core.type);
    return (struct cycles){.gather = 2.5 + 1.5 * parts, .scatter = 2 * parts};
}

const struct cpu_encoding coo_encoding = {.encoding = {"coo", "coo", .triangles = TRIANGLES_EITHER},
                                          .kernels = coo_kernels,
                                          .curves = "coo",
                                          .encode = encode,
                                          .estimate = estimate,
                                          .step_bytes = 4,
                                          .to_leaves = ALWAYS_OFFERED,
                                          .cycles = cycles};
