/* csr: whole rows with 32-bit columns, as a solver's own loop runs them. */
#include "cpu/encodings/encoding.h"

#include <string.h>

static void append_wide(struct draft *draft, int32_t index)
{
    memcpy(draft->indices + draft->index_count, &index, sizeof index);
    draft->index_count += 2;
}

static bool encode(struct draft *draft, const struct tile *tile)
{
    if (!draft_reserve(draft, 4 * tile->count + 2 * tile->entries, tile->entries))
        return false;
    for (const struct run *run = tile->runs; run < tile->runs + tile->count; run++) {
        append_wide(draft, run->row - draft->box.rows.begin);
        append_wide(draft, run->length);
        for (int64_t k = run->begin; k < run->begin + run->length; k++) {
            append_wide(draft, tile->columns[k] - draft->box.cols.begin);
            draft->sources[draft->source_count++] = (uint32_t)(k - draft->base);
        }
        draft->tally.uneven += run > tile->runs && run->length != run[-1].length;
    }
    draft->tally.strips = (double)tile->count;
    draft->tally.steps = (double)tile->entries;
    return true;
}

/* It is there to compare with. */
static bool is_offered(const struct view *view, __attribute__((unused)) struct format format,
                       __attribute__((unused)) bool in_mixed)
{
    return !view->lineage && !view->triangle;
}

static struct cycles cycles(struct core core, __attribute__((unused)) struct format format)
{
    const double parts = 1 + type_is_complex(core.type);
    return (struct cycles){.gather = 1.5 * parts, .scatter = 2 * parts, .strip = 4.2};
}

const struct cpu_encoding csr_encoding = {.encoding = {"csr", "csr", .triangles = TRIANGLES_EITHER},
                                          .kernels = csr_kernels,
                                          .curves = "csr",
                                          .encode = encode,
                                          .strip_bytes = 8,
                                          .step_bytes = 4,
                                          .is_offered = is_offered,
                                          .cycles = cycles};
