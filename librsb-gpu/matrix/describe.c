#include "matrix/describe.h"

#include "base/record.h"
#include "matrix/rows.h"
#include "matrix/symmetry.h"

#include <math.h>

static void describe_row_lengths(rsbg_record *map, const struct pattern *pattern)
{
    double mean = (double)pattern_entries(pattern) / fmax(pattern->rows, 1), variance = 0;
    int64_t least = pattern->rows ? INT64_MAX : 0, most = 0, empty = 0;
    for (int32_t row = 0; row < pattern->rows; row++) {
        int64_t length = pattern_row_length(pattern, row);
        least = min64(least, length);
        most = max64(most, length);
        empty += length == 0;
        variance += ((double)length - mean) * ((double)length - mean);
    }
    record_add_integer(map, "empty_rows", empty);
    rsbg_record *lengths = record_add_map(map, "row_length");
    record_add_integer(lengths, "least", least);
    record_add_real(lengths, "mean", mean);
    record_add_integer(lengths, "most", most);
    record_add_real(lengths, "deviation", sqrt(variance / fmax(pattern->rows, 1)));
}

struct entry_census {
    int64_t lower, upper; /* bandwidths */
    int64_t diagonal, zeros, not_finite;
};

enum { CENSUS_PARTS = 64 };

struct entry_counting {
    const rsbg_matrix *matrix;
    struct entry_census *parts;
};

static void count_entries(const void *context, int part, int parts)
{
    const struct entry_counting *counting = context;
    const rsbg_matrix *matrix = counting->matrix;
    const struct pattern *pattern = &matrix->pattern;
    const struct row_range rows = pattern_share(pattern, part, parts);
    struct entry_census census = {0};
    for (int32_t row = rows.begin; row < rows.end; row++) {
        for (int64_t k = pattern->row_start[row]; k < pattern->row_start[row + 1]; k++) {
            double _Complex value = scalar_get(matrix->type, matrix->values, k);
            census.lower = max64(census.lower, row - pattern->columns[k]);
            census.upper = max64(census.upper, pattern->columns[k] - row);
            census.diagonal += pattern->columns[k] == row;
            census.zeros += value == 0;
            census.not_finite += 0 * value != 0;
        }
    }
    counting->parts[part] = census;
}

static void describe_entries(rsbg_record *map, const rsbg_matrix *matrix)
{
    struct entry_census parts[CENSUS_PARTS] = {0}, all = {0};
    team_share(team_of(&matrix->pattern, (int)min64(matrix->threads, CENSUS_PARTS)), count_entries,
               &(struct entry_counting){matrix, parts});
    for (const struct entry_census *part = parts; part < parts + CENSUS_PARTS; part++)
        all = (struct entry_census){max64(all.lower, part->lower), max64(all.upper, part->upper),
                                    all.diagonal + part->diagonal, all.zeros + part->zeros,
                                    all.not_finite + part->not_finite};
    record_add_integer(map, "diagonal_entries", all.diagonal);
    record_add_integer(map, "explicit_zeros", all.zeros);
    record_add_integer(map, "not_finite", all.not_finite);
    record_add_integer(map, "lower_bandwidth", all.lower);
    record_add_integer(map, "upper_bandwidth", all.upper);
}

/* A matrix that is given as general, but need not be, could be stored in half the space. */
static void describe_symmetry(rsbg_record *map, const rsbg_matrix *matrix)
{
    enum symmetry found = matrix->symmetry;
    bool mirrored =
        found != SYMMETRY_GENERAL || pattern_is_symmetric(&matrix->pattern, matrix->threads);
    for (enum symmetry kind = SYMMETRY_SYMMETRIC; mirrored && kind <= SYMMETRY_SKEW; kind++)
        if (found == SYMMETRY_GENERAL && kind == symmetry_for_type(kind, matrix->type) &&
            matrix_has_symmetry(matrix, kind))
            found = kind;
    record_add_text(map, "symmetry", symmetry_names[matrix->symmetry]);
    record_add_text(map, "symmetry_of_values", symmetry_names[found]);
    record_add_boolean(map, "symmetric_pattern", mirrored);
}

void matrix_describe(rsbg_record *map, const rsbg_matrix *matrix)
{
    record_add_integer(map, "rows", matrix->pattern.rows);
    record_add_integer(map, "cols", matrix->pattern.cols);
    record_add_integer(map, "entries", pattern_entries(&matrix->pattern));
    record_add_text(map, "type", type_names[matrix->type]);
    describe_symmetry(map, matrix);
    record_add_integer(map, "duplicates", matrix->duplicates);
    describe_entries(map, matrix);
    describe_row_lengths(map, &matrix->pattern);
    record_add_integer(map, "csr_bytes", matrix_csr_bytes(matrix));
}
