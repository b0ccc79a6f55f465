#include "source.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void require(rsbg_status status, const rsbg_error *error)
{
    if (status != RSBG_OK)
        errx(EXIT_FAILURE, "%s", error->message);
}

unsigned symmetry_flag(const rsbg_matrix *matrix)
{
    rsbg_record *record;
    rsbg_error error;
    require(rsbg_matrix_describe(&record, matrix, &error), &error);
    const char *symmetry = rsbg_record_text(record, "symmetry");
    unsigned flag = strcmp(symmetry, "symmetric") == 0   ? RSBG_SYMMETRIC
                    : strcmp(symmetry, "hermitian") == 0 ? RSBG_HERMITIAN
                    : strcmp(symmetry, "general") == 0   ? 0
                                                         : RSBG_SKEW;
    rsbg_record_free(record);
    return flag;
}

struct arrays {
    int64_t rows, entries;
    int32_t *starts, *columns;
    double *values; /* room for any type */
};

static bool is_all_ones(const rsbg_matrix *matrix, const struct arrays *a)
{
    bool ones = rsbg_matrix_type(matrix) == RSBG_DOUBLE;
    for (int64_t k = 0; ones && k < a->entries; k++)
        ones = a->values[k] == 1;
    return ones;
}

static void draw_values(const struct arrays *a, bool symmetric)
{
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t k = a->starts[i]; k < a->starts[i + 1]; k++) {
            const uint64_t row = (uint64_t)i, column = (uint64_t)a->columns[k];
            uint64_t bits = symmetric && column > row ? column << 32 | row : row << 32 | column;
            for (int round = 0; round < 2; round++)
                bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U + 1;
            a->values[k] = (double)(bits >> 11) / 0x1p52 - 1;
        }
}

rsbg_matrix *read_or_generate(const char *source, const rsbg_options *options,
                              struct source_rules rules)
{
    rsbg_matrix *given, *matrix;
    rsbg_error error;
    const bool is_recipe = strchr(source, ':') && access(source, F_OK) != 0;
    require((is_recipe ? rsbg_matrix_generate : rsbg_matrix_read)(&given, source, options, &error),
            &error);
    const int64_t rows = rsbg_matrix_rows(given), entries = rsbg_matrix_entries(given);
    const struct arrays a = {rows, entries, calloc((size_t)rows + 1, sizeof *a.starts),
                             calloc((size_t)entries + 1, sizeof *a.columns),
                             calloc((size_t)entries + 1, 2 * sizeof *a.values)};
    if (!a.starts || !a.columns || !a.values)
        err(EXIT_FAILURE, "%s", source);
    require(rsbg_matrix_export(given, a.starts, a.columns, a.values, 0, &error), &error);
    const unsigned symmetry = symmetry_flag(given);
    if (!rules.keeps_ones && is_all_ones(given, &a))
        draw_values(&a, symmetry);
    require(rsbg_matrix_from_arrays(&matrix, RSBG_CSR, rsbg_matrix_type(given), rows,
                                    rsbg_matrix_cols(given), entries, a.starts, a.columns, a.values,
                                    rules.undeclared ? 0 : symmetry, NULL, &error),
            &error);
    rsbg_matrix_free(given);
    free(a.starts);
    free(a.columns);
    free(a.values);
    return matrix;
}
