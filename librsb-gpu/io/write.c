/* Threads format a batch of entries each, and the batches go out in order. */
#include "io/file.h"

#include "base/error.h"
#include "base/file.h"
#include "matrix/rows.h"
#include "matrix/typed.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { BATCH = 4096, LONGEST_LINE = 80 };

struct batch {
    unsigned length;
    char text[BATCH * LONGEST_LINE];
};

struct writer {
    const rsbg_matrix *matrix;
    int threads;
    struct batch *batches;
    locale_t c_locale;
    gzFile file;
};

static int64_t entries_to_write(const rsbg_matrix *matrix)
{
    const struct pattern *pattern = &matrix->pattern;
    if (matrix->symmetry == SYMMETRY_GENERAL)
        return pattern_entries(pattern);
    int64_t count = 0;
    for (int32_t row = 0; row < pattern->rows; row++)
        count += first_column_from(pattern->columns, pattern->row_start[row],
                                   pattern->row_start[row + 1], row + 1) -
                 pattern->row_start[row];
    return count;
}

/* With the digits that give each value back exactly. */
static void format_batch(struct batch *batch, const rsbg_matrix *matrix, int64_t begin)
{
    const struct pattern *pattern = &matrix->pattern;
    int digits = type_is_single(matrix->type) ? 9 : 17;
    int64_t end = min64(begin + BATCH, pattern_entries(pattern));
    int32_t row = pattern_row_of(pattern, begin);
    char *at = batch->text;
    for (int64_t k = begin; k < end; k++) {
        while (pattern->row_start[row + 1] <= k)
            row++;
        if (matrix->symmetry != SYMMETRY_GENERAL && pattern->columns[k] > row)
            continue;
        double complex value = scalar_get(matrix->type, matrix->values, k);
        at += sprintf(at, "%d %d %.*g", row + 1, pattern->columns[k] + 1, digits, creal(value));
        if (type_is_complex(matrix->type))
            at += sprintf(at, " %.*g", digits, cimag(value));
        *at++ = '\n';
    }
    batch->length = (unsigned)(at - batch->text);
}

struct round {
    const struct writer *writer;
    int64_t first; /* batch */
};

static void format_share(const void *context, int share, __attribute__((unused)) int shares)
{
    const struct round *round = context;
    const struct writer *writer = round->writer;
    locale_t own = uselocale(writer->c_locale);
    format_batch(&writer->batches[share], writer->matrix, (round->first + share) * BATCH);
    uselocale(own);
}

static bool write_text(const struct writer *writer)
{
    const rsbg_matrix *matrix = writer->matrix;
    if (gzprintf(writer->file, "%%%%MatrixMarket matrix coordinate %s %s\n%d %d %" PRId64 "\n",
                 type_is_complex(matrix->type) ? "complex" : "real",
                 symmetry_names[matrix->symmetry], matrix->pattern.rows, matrix->pattern.cols,
                 entries_to_write(matrix)) <= 0)
        return false;
    int64_t batches = divide_up(pattern_entries(&matrix->pattern), BATCH);
    for (int64_t first = 0; first < batches; first += writer->threads) {
        team_share(writer->threads, format_share, &(struct round){writer, first});
        for (const struct batch *batch = writer->batches; batch < writer->batches + writer->threads;
             batch++)
            if (gzwrite(writer->file, batch->text, batch->length) != (int)batch->length)
                return false;
    }
    return true;
}

/* Closes the descriptor, which may be the -1 of a call that has just failed. */
static rsbg_status write_and_close(struct writer *writer, int descriptor, const char *name,
                                   rsbg_error *error)
{
    const char *suffix = strrchr(name, '.');
    bool compress = suffix && strcmp(suffix, ".gz") == 0;
    writer->file = descriptor < 0 ? NULL : gzdopen(descriptor, compress ? "wb1" : "wbT");
    int cause = writer->file && write_text(writer) ? 0 : errno ? errno : EIO;
    if (writer->file && gzclose_w(writer->file) != Z_OK && !cause)
        cause = errno ? errno : EIO;
    if (!writer->file && descriptor >= 0)
        close(descriptor);
    if (cause)
        return FAIL(error, cause == ENOMEM ? RSBG_ERROR_MEMORY : RSBG_ERROR_IO,
                    "cannot write %s: %s", path_tail(name), strerror(cause));
    return RSBG_OK;
}

/* A pipe, a device or one of the process's own descriptors, which cannot be replaced. */
static bool is_stream(const char *path)
{
    struct stat status;
    return strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static rsbg_status write_to(struct writer *writer, const char *path, rsbg_error *error)
{
    if (strcmp(path, "-") == 0) {
        fflush(stdout);
        return write_and_close(writer, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0),
                               "to standard output", error);
    }
    if (is_stream(path))
        return write_and_close(writer, open(path, O_WRONLY | O_APPEND | O_CLOEXEC), path, error);
    struct replacement replacement;
    TRY(replacement_begin(&replacement, path, error));
    rsbg_status status =
        write_and_close(writer, fcntl(replacement.descriptor, F_DUPFD_CLOEXEC, 0), path, error);
    if (status == RSBG_OK)
        status = replacement_commit(&replacement, NULL, 0, error);
    replacement_end(&replacement);
    return status;
}

rsbg_status market_write(const rsbg_matrix *matrix, const char *path, rsbg_error *error)
{
    int threads = team_of(&matrix->pattern, matrix->threads);
    struct writer writer = {matrix, threads, allocate(threads, sizeof *writer.batches),
                            newlocale(LC_ALL_MASK, "C", (locale_t)0), NULL};
    rsbg_status status;
    if (writer.batches && writer.c_locale)
        status = write_to(&writer, path, error);
    else
        status = OUT_OF_MEMORY(error, "writing");
    if (writer.c_locale)
        freelocale(writer.c_locale);
    free(writer.batches);
    return status;
}
