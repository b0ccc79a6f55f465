/* The cache's tables, and the cache as a whole: listing and pruning. */
#include "store/cache_file.h"

#include "base/error.h"
#include "base/record.h"
#include "store/cache.h"

#include <errno.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x52534247 /* "RSBG" */, FORMAT_VERSION = 1 };

#define KEY_COLUMNS                                                                                \
    "device TEXT, model TEXT, software TEXT, fingerprint INTEGER, device_threads INTEGER, "        \
    "kernel_version INTEGER, training BOOLEAN, type TEXT, pattern INTEGER, operation TEXT, "       \
    "variant TEXT, threads INTEGER, last_used INTEGER"

/* A row of the journal is being measured by `run`, or has killed its run `deaths` times and sits
 * out `runs_to_skip` more of them, or both. */
static const char create_tables[] =
    "BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS measurements (" KEY_COLUMNS ", uses INTEGER DEFAULT 1,"
    "  unfinished_run INTEGER,"
    "  wrong BOOLEAN, seconds REAL, spread REAL, trials INTEGER, mflops REAL, bandwidth REAL,"
    "  fill REAL, bytes REAL, build_seconds REAL, width REAL, PRIMARY KEY (" KEY ")) WITHOUT ROWID;"
    "CREATE INDEX IF NOT EXISTS unfinished ON measurements (unfinished_run)"
    "  WHERE unfinished_run IS NOT NULL;"
    "CREATE TABLE IF NOT EXISTS journal (" KEY_COLUMNS ", run INTEGER, deaths INTEGER DEFAULT 0,"
    "  runs_to_skip INTEGER DEFAULT 0, skipped_by INTEGER, PRIMARY KEY (" KEY ")) WITHOUT ROWID;"
    "PRAGMA application_id = 0x52534247; PRAGMA user_version = 1;"
    "COMMIT";

/* A commit does not wait for the disk. That is safe against kills; a power cut may cost a cache. */
rsbg_status cache_file_open(sqlite3 **database, const char *path, rsbg_error *error)
{
    TRY(database_open(database, path, error));
    int64_t found[3] = {0};
    TRY(database_run(*database,
                     "PRAGMA synchronous = OFF;"
                     "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                     "  FROM pragma_application_id, pragma_user_version",
                     NULL, database_read_integers, found, error));
    int64_t application = found[0], version = found[1], tables = found[2];
    if (!application && !tables)
        return database_run(*database, create_tables, NULL, NULL, NULL, error);
    if (application != APPLICATION_ID)
        return FAIL(error, RSBG_ERROR_FORMAT, "it is some other program's database");
    if (version > FORMAT_VERSION)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "it has the newer format %lld, and this library reads up to %d",
                    (long long)version, FORMAT_VERSION);
    return RSBG_OK;
}

#define READABLE_KEY                                                                               \
    "device, model, software, printf('%016x', fingerprint) AS fingerprint, device_threads,"        \
    "kernel_version, training, printf('%016x', pattern) AS pattern, type, operation, variant, "    \
    "threads"

/* Runs one script on the cache at `path`, if there is one. */
static rsbg_status run_on_file(const char *path, const char *script,
                               const struct parameter *parameters, row_function *function,
                               void *context, rsbg_error *error)
{
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return RSBG_OK;
    sqlite3 *database;
    rsbg_error cause;
    rsbg_status status = cache_file_open(&database, path, &cause);
    if (status == RSBG_OK)
        status = database_run(database, script, parameters, function, context, &cause);
    sqlite3_close(database);
    if (status != RSBG_OK)
        return FAIL(error, status, "cannot use the cache %s: %s", path, cause.message);
    return RSBG_OK;
}

rsbg_status cache_describe(rsbg_record *map, const char *path, rsbg_error *error)
{
    record_add_text(map, "path", path);
    record_add_integer(map, "format_version", FORMAT_VERSION);
    TRY(run_on_file(path,
                    "SELECT " READABLE_KEY ", " RESULT ", uses, last_used FROM measurements"
                    "  ORDER BY device, model, software, device_threads, training, pattern, type,"
                    "  operation, wrong, seconds",
                    NULL, database_describe_row, record_add_list(map, "measurements"), error));
    return run_on_file(
        path, "SELECT " READABLE_KEY ", deaths, runs_to_skip, last_used FROM journal WHERE deaths",
        NULL, database_describe_row, record_add_list(map, "crashes"), error);
}

rsbg_status cache_prune(const char *path, double days, int64_t *removed, rsbg_error *error)
{
    const struct parameter age[] = {REAL_PARAMETER(":age", days * 86400), MORE_PARAMETERS(NULL)};
    return run_on_file(path,
                       "BEGIN IMMEDIATE;"
                       "DELETE FROM journal WHERE last_used <= " NOW " - :age;"
                       "DELETE FROM measurements WHERE last_used <= " NOW " - :age;"
                       "SELECT changes();"
                       "COMMIT; VACUUM",
                       age, database_read_integers, removed, error);
}
