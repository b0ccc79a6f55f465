#include "features/excerpt.h"

#include "base/error.h"
#include "base/memory.h"
#include "matrix/remote.h"

static void copy_window(struct excerpt_entry *out, const rsbg_matrix *matrix,
                        struct excerpt_shape shape, int64_t first)
{
    const struct pattern *pattern = &matrix->pattern;
    int32_t row = pattern_row_of(pattern, first);
    for (int64_t k = first; k < first + shape.length; k++) {
        if (pattern->row_start[row + 1] <= k && pattern->row_start[++row + 1] <= k)
            row = pattern_row_of(pattern, k);
        *out++ = excerpt_entry_at(pattern, numbers_of(matrix->type, matrix->values), row, k,
                                  shape.images);
    }
}

rsbg_status excerpt_take(struct excerpt *excerpt, const rsbg_matrix *matrix, int64_t length,
                         bool images, rsbg_error *error)
{
    const int64_t entries = pattern_entries(&matrix->pattern);
    length = clamp64(min64(length, entries), 1, LONGEST_WINDOW);
    const struct excerpt_shape shape = {min64(entries / length, EXCERPT_WINDOWS), length, images};
    *excerpt = (struct excerpt){shape, allocate(shape.windows * length, sizeof *excerpt->entries)};
    if (!excerpt->entries)
        return OUT_OF_MEMORY(error, "a sample");
    if (matrix_values_are_remote(matrix))
        return matrix->remote->methods->take_excerpt(matrix->remote, excerpt, error);
    for (int64_t n = 0; n < shape.windows * length; n += length)
        copy_window(excerpt->entries + n, matrix, shape, excerpt_place(&matrix->pattern, shape, n));
    return RSBG_OK;
}
