#include "store/database.h"

#include "base/error.h"
#include "base/file.h"
#include "base/record.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { PATIENCE_MILLISECONDS = 20000 };

static rsbg_status failure(int code, const char *message, rsbg_error *error)
{
    if (code == SQLITE_NOMEM)
        return OUT_OF_MEMORY(error, "SQLite");
    bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
    if (damaged)
        return FAIL(error, RSBG_ERROR_FORMAT, "it is damaged (%s); delete it to start anew",
                    message);
    return FAIL(error, RSBG_ERROR_IO, "%s", message);
}

rsbg_status database_open(sqlite3 **out, const char *path, rsbg_error *error)
{
    /* Without the dot, SQLite would read a meaning into names such as "file:a?b" and ":memory:". */
    char name[PATH_MAX + 2];
    snprintf(name, sizeof name, "%s%s", path[0] == '/' ? "" : "./", path);

    struct stat file;
    *out = NULL;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return FAIL(error, RSBG_ERROR_IO, "it is not a regular file");
    int flags =
        file_is_read_only(path) ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    int code = sqlite3_open_v2(name, out, flags, NULL);
    if (code != SQLITE_OK) {
        sqlite3_close(*out);
        *out = NULL;
        return failure(code, sqlite3_errstr(code), error);
    }
    sqlite3_busy_timeout(*out, PATIENCE_MILLISECONDS);
    return RSBG_OK;
}

static void bind_one(sqlite3_stmt *statement, const struct parameter *parameter)
{
    int index = sqlite3_bind_parameter_index(statement, parameter->name);
    if (index && parameter->kind == RSBG_TEXT)
        sqlite3_bind_text(statement, index, parameter->text, -1, SQLITE_STATIC);
    else if (index && parameter->kind == RSBG_REAL)
        sqlite3_bind_double(statement, index, parameter->real);
    else if (index)
        sqlite3_bind_int64(statement, index, parameter->integer);
}

static int run_statement(sqlite3_stmt *statement, const struct parameter *parameter,
                         row_function *function, void *context)
{
    for (; parameter; parameter = parameter->more)
        for (; parameter->name; parameter++)
            bind_one(statement, parameter);
    while (sqlite3_step(statement) == SQLITE_ROW)
        if (function)
            function(statement, context);
    return sqlite3_finalize(statement);
}

rsbg_status database_run(sqlite3 *database, const char *script, const struct parameter *parameters,
                         row_function *function, void *context, rsbg_error *error)
{
    int code = SQLITE_OK;
    while (code == SQLITE_OK && *script) {
        sqlite3_stmt *statement;
        code = sqlite3_prepare_v2(database, script, -1, &statement, &script);
        if (statement)
            code = run_statement(statement, parameters, function, context);
    }
    if (code == SQLITE_OK)
        return RSBG_OK;
    rsbg_status status = failure(code, sqlite3_errmsg(database), error);
    if (!sqlite3_get_autocommit(database))
        sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
    return status;
}

void database_describe_row(sqlite3_stmt *row, void *list)
{
    rsbg_record *map = record_add_map(list, NULL);
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *key = sqlite3_column_name(row, i), *declared = sqlite3_column_decltype(row, i);
        int type = sqlite3_column_type(row, i);
        if (declared && strcmp(declared, "BOOLEAN") == 0)
            record_add_boolean(map, key, sqlite3_column_int(row, i));
        else if (type == SQLITE_INTEGER)
            record_add_integer(map, key, sqlite3_column_int64(row, i));
        else if (type == SQLITE_TEXT)
            record_add_text(map, key, (const char *)sqlite3_column_text(row, i));
        else
            record_add_real(map, key, sqlite3_column_double(row, i));
    }
}

void database_read_integers(sqlite3_stmt *row, void *integers)
{
    for (int i = 0; i < sqlite3_column_count(row); i++)
        ((int64_t *)integers)[i] = sqlite3_column_int64(row, i);
}
