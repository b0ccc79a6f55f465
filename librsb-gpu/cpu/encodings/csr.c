/* csr: whole rows with 32-bit columns, as a solver's own loop runs them. Without transforms the
 * leaves are the matrix's own arrays, and no encoder runs. */
#include "cpu/encodings/encoding.h"

#include <string.h>

static void append(struct draft *draft, const void *items, int64_t count, size_t size)
{
    memcpy(draft->indices + draft->index_count, items, (size_t)count * size);
    draft->index_count += count * (int64_t)(size / sizeof *draft->indices);
}

/* The starts of all rows of the box, and then the columns. */
static bool encode(struct draft *draft, const struct tile *tile)
{
    const struct run *run = tile->runs, *end = run + tile->count;
    const int64_t rows = range_size(draft->box.rows);
    if (!draft_reserve(draft, 4 * (rows + 1) + 2 * tile->entries, tile->entries))
        return false;
    for (int64_t row = draft->box.rows.begin, start = 0; row <= draft->box.rows.end; row++) {
        append(draft, &start, 1, sizeof start);
        start += run < end && run->row == row ? run++->length : 0;
    }
    for (run = tile->runs; run < end; run++) {
        append(draft, tile->columns + run->begin, run->length, sizeof *tile->columns);
        for (int64_t k = run->begin; k < run->begin + run->length; k++)
            draft->sources[draft->source_count++] = (uint32_t)(k - draft->base);
    }
    draft->tally = (struct tally){.strips = (double)rows, .steps = (double)tile->entries};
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
