/* What the banner and the size line of a Matrix Market file declare. */
#ifndef RSBG_IO_HEADER_H
#define RSBG_IO_HEADER_H

#include "io/source.h"
#include "matrix/matrix.h"

/* In the order of the numbers that a value has. */
enum field { FIELD_PATTERN, FIELD_REAL, FIELD_COMPLEX };

struct header {
    bool vector; /* one column, whose size and index are left out */
    bool dense;  /* the array format: values alone, column by column */
    bool bare;   /* a column of numbers with no banner, as long as the file */
    enum field field;
    enum symmetry symmetry;
    int32_t rows, cols;
    int64_t entries; /* the data lines to come */
    int64_t size_line;
};

/* Leaves the source at the line after the sizes. */
rsbg_status header_read(struct header *header, struct source *source, rsbg_error *error);

#endif
