#include "store/cache.h"

#include "base/error.h"
#include "base/file.h"
#include "base/scalar.h"
#include "store/cache_file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define IDENTITY_VALUES ":device, :model, :software, :fingerprint, :device_threads, :kernel_version"
#define KEY_VALUES IDENTITY_VALUES ", :training, :type, :pattern, :operation, :variant, :threads"
#define AT_KEY "(" KEY ") = (" KEY_VALUES ")"

/* ---- Runs ----
 *
 * A run locks one byte of a file beside the database, and the kernel unlocks it when the run's
 * process ends, however it ends. Unlike a process number this holds between containers and hosts,
 * and is never taken over by another process. */

static struct flock lock_of(int64_t run)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = run, .l_len = 1};
}

/* The SQL function is_alive(run). */
static void is_alive(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct cache *cache = sqlite3_user_data(call);
    struct flock lock = lock_of(sqlite3_value_int64(arguments[0]));
    sqlite3_result_int(call, fcntl(cache->lock, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK);
}

static rsbg_status announce_run(struct cache *cache, rsbg_error *error)
{
    char path[PATH_MAX];
    uint64_t bits = 0;
    snprintf(path, sizeof path, "%s-runs", sqlite3_db_filename(cache->database, "main"));
    cache->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    bool ready = cache->lock >= 0 && getentropy(&bits, sizeof bits) == 0;
    struct flock lock = lock_of((int64_t)(bits >> 2) + 1);
    if (ready && fcntl(cache->lock, F_OFD_SETLK, &lock) == 0) {
        cache->run = lock.l_start;
        return RSBG_OK;
    }
    error_set(error, RSBG_ERROR_IO, "%s: %s", path, strerror(errno));
    if (cache->lock >= 0)
        close(cache->lock);
    return RSBG_ERROR_IO;
}

static rsbg_status begin_run(struct cache *cache, rsbg_error *error)
{
    if (sqlite3_db_readonly(cache->database, "main"))
        return FAIL(error, RSBG_ERROR_IO, "it is read-only");
    TRY(announce_run(cache, error));
    sqlite3_create_function(cache->database, "is_alive", 1, SQLITE_UTF8, cache, is_alive, NULL,
                            NULL);
    return database_run(cache->database,
                        "BEGIN IMMEDIATE;"
                        "UPDATE journal SET run = NULL, deaths = deaths + 1,"
                        "  runs_to_skip = 1 << min(2 * deaths, 20)"
                        "  WHERE run IS NOT NULL AND NOT is_alive(run);"
                        "COMMIT",
                        NULL, NULL, NULL, error);
}

/* ---- Carrying on without it ---- */

static void give_up(struct cache *cache, const rsbg_error *error)
{
    progress_warn(cache->options, "going on without the cache %s: %s", cache->options->cache,
                  error->message);
    sqlite3_close(cache->database);
    cache->database = NULL;
    cache->writable = false;
}

static void stop_writing(struct cache *cache, const rsbg_error *error)
{
    if (error->status == RSBG_ERROR_FORMAT)
        give_up(cache, error);
    else
        progress_warn(cache->options, "nothing will be added to the cache %s: %s",
                      cache->options->cache, error->message);
    cache->writable = false;
}

/* Runs a script that may name any part of the key, the run, and the parameters in `more`. */
static rsbg_status run_at(const struct cache *cache, const struct cache_key *key,
                          const char *script, const struct parameter *more, row_function *function,
                          void *context, rsbg_error *error)
{
    const struct identity *identity = key->identity;
    const struct parameter parameters[] = {
        TEXT_PARAMETER(":device", identity->kind),
        TEXT_PARAMETER(":model", identity->model),
        TEXT_PARAMETER(":software", identity->software),
        INTEGER_PARAMETER(":fingerprint", identity->fingerprint),
        INTEGER_PARAMETER(":device_threads", identity->threads),
        INTEGER_PARAMETER(":kernel_version", identity->kernel_version),
        INTEGER_PARAMETER(":training", key->training),
        TEXT_PARAMETER(":type", type_names[key->type]),
        INTEGER_PARAMETER(":pattern", key->pattern),
        TEXT_PARAMETER(":operation", key->operation),
        TEXT_PARAMETER(":variant", key->variant),
        INTEGER_PARAMETER(":threads", key->threads),
        INTEGER_PARAMETER(":run", cache->run),
        INTEGER_PARAMETER(":fresh", cache->options->fresh),
        MORE_PARAMETERS(more)};
    return database_run(cache->database, script, parameters, function, context, error);
}

static void read_at(struct cache *cache, const struct cache_key *key, const char *query,
                    row_function *function, void *context)
{
    rsbg_error error;
    if (cache->database && run_at(cache, key, query, NULL, function, context, &error) != RSBG_OK)
        give_up(cache, &error);
}

static void write_at(struct cache *cache, const struct cache_key *key, const char *script,
                     const struct parameter *more)
{
    rsbg_error error;
    if (cache->writable && run_at(cache, key, script, more, NULL, NULL, &error) != RSBG_OK)
        stop_writing(cache, &error);
}

/* ---- A run's view ---- */

static const struct cache_key no_key = {.identity = &(const struct identity){.kind = ""}};

#define WITHDRAW_NOTE                                                                              \
    "DELETE FROM journal WHERE run = :run AND deaths = 0;"                                         \
    "UPDATE journal SET run = NULL WHERE run = :run;"

void cache_open(struct cache *cache, const rsbg_options *options)
{
    *cache = (struct cache){.options = options};
    if (!options->cache || !options->cache[0])
        return;
    rsbg_error error;
    if (file_create_folders(options->cache, &error) != RSBG_OK ||
        cache_file_open(&cache->database, options->cache, &error) != RSBG_OK)
        give_up(cache, &error);
    else if (begin_run(cache, &error) != RSBG_OK)
        stop_writing(cache, &error);
    else
        cache->writable = true;
}

/* Only a run that ends counts as sat out; else two variants that crash would take turns for ever.
 */
void cache_close(struct cache *cache)
{
    write_at(cache, &no_key,
             "BEGIN IMMEDIATE;" WITHDRAW_NOTE
             "UPDATE journal SET runs_to_skip = runs_to_skip - 1, skipped_by = NULL"
             "  WHERE skipped_by = :run;"
             "COMMIT",
             NULL);
    sqlite3_close(cache->database);
    if (cache->run)
        close(cache->lock);
    *cache = (struct cache){0};
}

static void read_measurement(sqlite3_stmt *row, void *measurement)
{
    *(struct measurement *)measurement =
        (struct measurement){.wrong = sqlite3_column_int(row, 0),
                             .seconds = sqlite3_column_double(row, 1),
                             .spread = sqlite3_column_double(row, 2),
                             .trials = sqlite3_column_int(row, 3),
                             .mflops = sqlite3_column_double(row, 4),
                             .bandwidth = sqlite3_column_double(row, 5),
                             .fill = sqlite3_column_double(row, 6),
                             .bytes = sqlite3_column_double(row, 7),
                             .build_seconds = sqlite3_column_double(row, 8),
                             .width = sqlite3_column_double(row, 9)};
}

static bool has_crashed(struct cache *cache, const struct cache_key *key)
{
    int64_t found[2] = {0};
    read_at(cache, key, "SELECT runs_to_skip > 0, skipped_by = :run FROM journal WHERE " AT_KEY,
            database_read_integers, found);
    bool skip = found[0], noticed = found[1];
    if (skip && !noticed) {
        progress_warn(cache->options,
                      "skipped %s: an earlier run crashed or was killed while measuring it; a "
                      "later run will try it again",
                      key->variant);
        write_at(cache, key,
                 "BEGIN IMMEDIATE; UPDATE journal SET skipped_by = :run WHERE " AT_KEY "; COMMIT",
                 NULL);
    }
    return skip;
}

enum cache_answer cache_look_up(struct cache *cache, const struct cache_key *key,
                                struct measurement *measurement)
{
    struct measurement found = {0};
    read_at(cache, key,
            "SELECT " RESULT " FROM measurements WHERE " AT_KEY
            " AND (unfinished_run IS NOT NULL OR NOT :fresh)",
            read_measurement, &found);
    if (!found.wrong && !(found.seconds > 0 && isfinite(found.seconds)))
        return has_crashed(cache, key) ? CACHE_CRASHED : CACHE_MISS;
    write_at(cache, key,
             "BEGIN IMMEDIATE;"
             "UPDATE measurements SET uses = uses + 1, last_used = " NOW ","
             "  unfinished_run = iif(unfinished_run IS NULL, NULL, :run) WHERE " AT_KEY ";"
             "COMMIT",
             NULL);
    *measurement = found;
    return CACHE_HIT;
}

void cache_begin(struct cache *cache, const struct cache_key *key)
{
    write_at(cache, key,
             "BEGIN IMMEDIATE;" WITHDRAW_NOTE "INSERT INTO journal (" KEY
             ", last_used, run) VALUES (" KEY_VALUES ", " NOW ", :run)"
             "  ON CONFLICT (" KEY ") DO UPDATE SET run = :run, last_used = " NOW ";"
             "COMMIT",
             NULL);
}

void cache_store(struct cache *cache, const struct cache_key *key,
                 const struct measurement *measurement)
{
    const struct parameter result[] = {INTEGER_PARAMETER(":wrong", measurement->wrong),
                                       REAL_PARAMETER(":seconds", measurement->seconds),
                                       REAL_PARAMETER(":spread", measurement->spread),
                                       INTEGER_PARAMETER(":trials", measurement->trials),
                                       REAL_PARAMETER(":mflops", measurement->mflops),
                                       REAL_PARAMETER(":bandwidth", measurement->bandwidth),
                                       REAL_PARAMETER(":fill", measurement->fill),
                                       REAL_PARAMETER(":bytes", measurement->bytes),
                                       REAL_PARAMETER(":build_seconds", measurement->build_seconds),
                                       REAL_PARAMETER(":width", measurement->width),
                                       MORE_PARAMETERS(NULL)};
    write_at(cache, key,
             "BEGIN IMMEDIATE;" WITHDRAW_NOTE "DELETE FROM journal WHERE " AT_KEY ";"
             "REPLACE INTO measurements (" KEY ", last_used, unfinished_run, uses, " RESULT ")"
             "  VALUES (" KEY_VALUES ", " NOW ", :run,"
             "  coalesce((SELECT uses FROM measurements WHERE " AT_KEY "), 1), :wrong, :seconds,"
             "  :spread, :trials, :mflops, :bandwidth, :fill, :bytes, :build_seconds, :width);"
             "COMMIT",
             result);
}

void cache_forget(struct cache *cache, const struct cache_key *key)
{
    write_at(cache, key,
             "BEGIN IMMEDIATE;" WITHDRAW_NOTE "DELETE FROM measurements WHERE " AT_KEY "; COMMIT",
             NULL);
}

void cache_finish(struct cache *cache)
{
    write_at(cache, &no_key,
             "BEGIN IMMEDIATE;"
             "UPDATE measurements SET unfinished_run = NULL WHERE unfinished_run = :run;"
             "COMMIT",
             NULL);
}

void cache_forget_training(struct cache *cache, const struct identity *identity, unsigned types)
{
    for (unsigned type = 0; type < TYPE_COUNT; type++)
        if (types & 1U << type)
            write_at(cache, &(struct cache_key){.identity = identity, .type = (rsbg_type)type},
                     "BEGIN IMMEDIATE;"
                     "DELETE FROM measurements WHERE (device, model, software, fingerprint,"
                     "  device_threads, kernel_version, training, type)"
                     "  = (" IDENTITY_VALUES ", 1, :type);"
                     "COMMIT",
                     NULL);
}
