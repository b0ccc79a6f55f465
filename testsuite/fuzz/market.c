/* libFuzzer target: any bytes are refused with a message, or are a canonical matrix that keeps its
 * promise of symmetry and comes back the same from the writer. Its seeds are testsuite/inputs. */
#include "io/entries.h"
#include "io/file.h"
#include "io/header.h"
#include "matrix/symmetry.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void insist(bool truth)
{
    if (!truth)
        abort();
}

/* Millions of empty rows are allowed, and would use up the fuzzer's time. */
static bool is_slow(const char *path)
{
    struct source source;
    struct header header;
    bool known = source_open(&source, path, 1, NULL) == RSBG_OK &&
                 source_begin_lines(&source, NULL) == RSBG_OK &&
                 header_read(&header, &source, NULL) == RSBG_OK;
    source_close(&source);
    int32_t size = !known ? 0 : header.rows > header.cols ? header.rows : header.cols;
    return size > 1 << 14 && size < 2 * FREE_DIMENSION;
}

static void check_form(const rsbg_matrix *matrix)
{
    const struct pattern *pattern = &matrix->pattern;
    for (int32_t row = 0; row < pattern->rows; row++)
        for (int64_t k = pattern->row_start[row], previous = -1; k < pattern->row_start[row + 1];
             previous = pattern->columns[k++])
            insist(pattern->columns[k] > previous && pattern->columns[k] < pattern->cols);
    insist(matrix_has_symmetry(matrix, matrix->symmetry));
}

static bool alike(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void check_round_trip(const rsbg_matrix *matrix, const char *path, int file)
{
    const rsbg_options options = {.types = 1U << matrix->type};
    rsbg_matrix *copy;
    insist(ftruncate(file, 0) == 0 && market_write(matrix, path, NULL) == RSBG_OK);
    insist(matrix_read(&copy, path, &options, 1, NULL) == RSBG_OK);
    insist(matrix_hash(copy) == matrix_hash(matrix) && copy->symmetry == matrix->symmetry);
    for (int64_t k = 0; k < pattern_entries(&matrix->pattern); k++) {
        double _Complex a = scalar_get(matrix->type, matrix->values, k);
        double _Complex b = scalar_get(matrix->type, copy->values, k);
        insist(alike(__real__ a, __real__ b) && alike(__imag__ a, __imag__ b));
    }
    matrix_destroy(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("input", 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    insist(write(file, data, size) == (ssize_t)size);
    const rsbg_options options = {.types = size % 8 < TYPE_COUNT ? 1U << size % 8 : 0};
    rsbg_matrix *matrix = NULL;
    rsbg_error error = {0};
    if (!is_slow(path) && matrix_read(&matrix, path, &options, 1, &error) != RSBG_OK)
        insist(!matrix && strstr(error.message, path));
    if (matrix) {
        check_form(matrix);
        check_round_trip(matrix, path, file);
    }
    matrix_destroy(matrix);
    close(file);
    return 0;
}
