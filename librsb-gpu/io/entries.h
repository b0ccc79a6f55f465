/* What the reader of any format finds, within the limits that all share. */
#ifndef RSBG_IO_ENTRIES_H
#define RSBG_IO_ENTRIES_H

#include "io/lines.h"
#include "io/raw.h"
#include "matrix/matrix.h"

/* Memory follows what a file holds and never what it declares, so rows and columns need entries to
 * back them: there may be FREE_DIMENSION of each, and DIMENSION_PER_ENTRY more for each entry. */
enum { FREE_DIMENSION = 1 << 24, DIMENSION_PER_ENTRY = 64 };

/* Indices count from 0. */
struct triplets {
    rsbg_type type;
    int32_t *rows, *columns;
    void *values;
    int64_t count, capacity;
};

bool triplets_reserve(struct triplets *triplets, int64_t count);
void triplets_destroy(struct triplets *triplets);

struct entries {
    rsbg_type types[2]; /* that were asked for: for a real file, and for a complex one */
    int32_t rows, cols;
    enum symmetry symmetry;
    struct triplets all;
    struct lines lines; /* of a Matrix Market file with a symmetry */
    const char *remark; /* worth a warning, or NULL */
};

rsbg_status entries_choose_type(struct entries *entries, bool imaginary, rsbg_error *error);

/* `count` is of the entries that the file is known to hold. */
rsbg_status entries_set_size(struct entries *entries, int64_t rows, int64_t cols, int64_t count,
                             rsbg_error *error);

/* Both of those, for an entry for each of the values, with room for them. */
rsbg_status entries_begin(struct entries *entries, int64_t rows, int64_t cols,
                          const struct raw_array *values, rsbg_error *error);

rsbg_status entries_add(struct entries *entries, int64_t row, int64_t column, double _Complex value,
                        rsbg_error *error);

/* Row or column after row or column, of blocks that are row-major. */
struct by_lines {
    bool of_columns;
    int64_t r, c;
    struct raw_array starts, indices, values;
};

/* After entries_begin. */
rsbg_status entries_add_lines(struct entries *entries, const struct by_lines *arrays,
                              rsbg_error *error);
/* Leaves out the zeros. */
rsbg_status entries_add_dense(struct entries *entries, const struct raw_array *values,
                              rsbg_order order, rsbg_error *error);

#endif
