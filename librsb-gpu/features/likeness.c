#include "features/likeness.h"

#include "base/error.h"
#include "features/excerpt.h"
#include "matrix/remote.h"
#include "matrix/triangles.h"

#include <math.h>
#include <stdlib.h>

enum { WINDOW_ENTRIES = 6 };

static double largest_value(const struct excerpt_entry *entries, int64_t count)
{
    double largest = 0;
    for (const struct excerpt_entry *entry = entries; entry < entries + count; entry++)
        largest = fmax(largest, fabs(entry->value.part[0]) + fabs(entry->value.part[1]));
    return largest;
}

/* A diagonal alone is no sign of anything. */
static bool bears_out(const struct excerpt_entry *entries, int64_t count, enum symmetry symmetry,
                      double tolerance)
{
    bool off_diagonal = false;
    for (const struct excerpt_entry *entry = entries; entry < entries + count; entry++) {
        if (!entry->has_image ||
            !numbers_agree(entry->value, image_of_number(symmetry, entry->image), tolerance))
            return false;
        off_diagonal |= entry->row != entry->column;
    }
    return off_diagonal;
}

rsbg_status likeness_of(struct likeness *likeness, const rsbg_matrix *matrix, rsbg_error *error)
{
    *likeness = (struct likeness){0};
    if (matrix->pattern.rows != matrix->pattern.cols)
        return RSBG_OK;
    struct excerpt excerpt;
    const rsbg_status status = excerpt_take(&excerpt, matrix, WINDOW_ENTRIES, true, error);
    const int64_t count = status == RSBG_OK ? excerpt.shape.windows * excerpt.shape.length : 0;
    const double rounding =
        rounding_allowance(matrix->type) * largest_value(excerpt.entries, count);
    for (enum symmetry kind = SYMMETRY_SKEW; kind > SYMMETRY_GENERAL; kind--)
        if (kind == symmetry_for_type(kind, matrix->type) &&
            bears_out(excerpt.entries, count, kind, rounding)) {
            likeness->near = kind;
            likeness->exact |= (unsigned)bears_out(excerpt.entries, count, kind, 0) << kind;
        }
    free(excerpt.entries);
    return status;
}

static rsbg_status holds_exactly(bool *holds, const rsbg_matrix *matrix, enum symmetry symmetry,
                                 rsbg_error *error)
{
    int64_t discord;
    if (matrix_values_are_remote(matrix))
        return matrix->remote->methods->prove_symmetry(matrix->remote, symmetry, holds, error);
    TRY(triangles_compare(&discord, matrix, symmetry, AGREE_EXACTLY, error));
    *holds = discord == NO_DISCORD;
    return RSBG_OK;
}

rsbg_status symmetry_prove(enum symmetry *found, const rsbg_matrix *matrix, unsigned symmetries,
                           rsbg_error *error)
{
    *found = SYMMETRY_GENERAL;
    for (enum symmetry kind = SYMMETRY_SYMMETRIC; kind <= SYMMETRY_SKEW && !*found; kind++) {
        bool holds = false;
        if (symmetries >> kind & 1)
            TRY(holds_exactly(&holds, matrix, kind, error));
        *found = holds ? kind : SYMMETRY_GENERAL;
    }
    return RSBG_OK;
}
