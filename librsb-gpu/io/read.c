/* From a path to its format's reader, and from that reader's entries to a matrix. */
#include "io/file.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/module.h"
#include "io/format.h"
#include "io/readers.h"
#include "matrix/import.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The modules' libraries seek, so what is piped or compressed goes through a temporary file. */
static rsbg_status read_copy(struct entries *found, const struct file_module *module,
                             struct text file, rsbg_error *error)
{
    const char *folder = secure_getenv("TMPDIR");
    const size_t size = (size_t)(file.end - file.begin);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/rsbg-XXXXXX", folder && *folder ? folder : P_tmpdir);
    const int descriptor = mkstemp(path);
    FILE *copy = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    const rsbg_status status =
        copy && fwrite(file.begin, 1, size, copy) == size && fflush(copy) == 0
            ? module->read(found, path, error)
            : FAIL(error, RSBG_ERROR_IO, "cannot make a copy in %s: %s", path, strerror(errno));
    if (descriptor >= 0) {
        unlink(path);
        (void)(copy ? fclose(copy) : close(descriptor));
    }
    return status;
}

static rsbg_status read_by_module(struct entries *found, struct source *source, const char *path,
                                  enum format format, rsbg_error *error)
{
    const bool zip = format == FORMAT_NPZ;
    const struct file_module *module;
    rsbg_error cause;
    struct stat facts;
    if (module_load((const void **)&module, zip ? "npz" : "matlab", "rsbg_file_module",
                    FILE_MODULE_VERSION, &cause) != RSBG_OK)
        return FAIL(error, RSBG_ERROR_UNAVAILABLE, "this is %s, which takes a build with %s: %s",
                    zip ? "a zip archive such as SciPy's .npz" : "a MATLAB file",
                    zip ? "libzip" : "matio", cause.message);
    if (strcmp(path, "-") != 0 && stat(path, &facts) == 0 && S_ISREG(facts.st_mode) &&
        !source_is_compressed(source))
        return module->read(found, path, error);
    TRY(source_read_whole(source, error));
    return read_copy(found, module, source->block, error);
}

static rsbg_status find_entries(struct entries *found, struct source *source, const char *path,
                                const rsbg_options *options, int threads, rsbg_error *error)
{
    enum format format;
    TRY(source_open(source, path, (int64_t)threads * PIECE_BYTES, error));
    TRY(format_of(&format, source->block, error));
    if (format == FORMAT_NPZ || format == FORMAT_MATLAB)
        return read_by_module(found, source, path, format, error);
    if (format == FORMAT_MARKET) {
        TRY(source_begin_lines(source, error));
        return market_parse(found, source, options, threads, error);
    }
    TRY(source_read_whole(source, error));
    return (format == FORMAT_PETSC ? petsc_parse : boeing_parse)(found, source->block, error);
}

static void warn_of_doubts(const rsbg_matrix *matrix, const struct entries *found, const char *name,
                           const rsbg_options *options)
{
    if (found->remark)
        progress_warn(options, "%s: %s", name, found->remark);
    if (matrix->symmetry != matrix->declared)
        progress_warn(options,
                      "%s: the matrix is declared Hermitian, but its diagonal is not real; "
                      "it is read as it stands, as a general matrix",
                      name);
    const int64_t entry = matrix_first_redundant_image(matrix);
    char line[32] = "";
    if (entry < 0)
        return;
    if (found->lines.count)
        snprintf(line, sizeof line, "line %" PRId64 ": ", line_of_entry(&found->lines, entry));
    progress_warn(options,
                  "%s: %sentry (%d, %d) mirrors an earlier one, though the file "
                  "is declared %s and gives other entries on one side only; such a pair is read "
                  "as one value, but SciPy, for one, adds the two",
                  name, line, found->all.rows[entry] + 1, found->all.columns[entry] + 1,
                  symmetry_names[found->symmetry]);
}

static rsbg_status import_entries(rsbg_matrix **out, const struct entries *found, int threads,
                                  rsbg_error *error)
{
    const struct arrays arrays = {.format = RSBG_COO,
                                  .type = found->all.type,
                                  .symmetry = found->symmetry,
                                  .rows = found->rows,
                                  .cols = found->cols,
                                  .entries = found->all.count,
                                  .row_indices = found->all.rows,
                                  .col_indices = found->all.columns,
                                  .values = found->all.values};
    const rsbg_status status = matrix_import(out, &arrays, threads, error);
    return status == RSBG_ERROR_ARGUMENT ? RSBG_ERROR_FORMAT : status;
}

rsbg_status matrix_read(rsbg_matrix **out, const char *path, const rsbg_options *options,
                        int threads, rsbg_error *error)
{
    const char *name = path_tail(strcmp(path, "-") == 0 ? "standard input" : path);
    struct entries found = {
        .types = {type_among(options->types, false), type_among(options->types, true)}};
    struct source source;
    rsbg_error cause;
    *out = NULL;
    rsbg_status status =
        find_entries(&found, &source, path, options, (int)min64(threads, MOST_PIECES), &cause);
    source_close(&source);
    if (status == RSBG_OK)
        status = import_entries(out, &found, threads, &cause);
    if (status == RSBG_OK) {
        warn_of_doubts(*out, &found, name, options);
        assembly_destroy(&(*out)->assembly);
    }
    triplets_destroy(&found.all);
    free(found.lines.marks);
    return status == RSBG_OK ? RSBG_OK : FAIL(error, status, "%s: %s", name, cause.message);
}
