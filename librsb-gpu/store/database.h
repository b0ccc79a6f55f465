/* SQLite, reduced to scripts with named parameters. Text is always bound, never pasted. */
#ifndef RSBG_STORE_DATABASE_H
#define RSBG_STORE_DATABASE_H

#include <rsb-gpu.h>

#include <sqlite3.h>
#include <stdbool.h>

/* The value of ":name" in a script: text, a real or an integer. A list ends with a NULL name, and
 * goes on at that item's `more`. */
struct parameter {
    const char *name;
    rsbg_kind kind;
    union {
        const char *text;
        double real;
        int64_t integer;
        const struct parameter *more;
    };
};

#define TEXT_PARAMETER(name, value)                                                                \
    {                                                                                              \
        name, RSBG_TEXT, .text = (value)                                                           \
    }
#define REAL_PARAMETER(name, value)                                                                \
    {                                                                                              \
        name, RSBG_REAL, .real = (value)                                                           \
    }
#define INTEGER_PARAMETER(name, value)                                                             \
    {                                                                                              \
        name, RSBG_INTEGER, .integer = (int64_t)(value)                                            \
    }
#define MORE_PARAMETERS(list)                                                                      \
    {                                                                                              \
        NULL, RSBG_ABSENT, .more = (list)                                                          \
    }

typedef void row_function(sqlite3_stmt *row, void *context);

/* Creates a missing file. One that may not be written is opened for reading. */
rsbg_status database_open(sqlite3 **out, const char *path, rsbg_error *error);

/* Runs the statements of `script` in turn, and gives their rows to `function`, which may be NULL.
 * After a failure no transaction stays open; RSBG_ERROR_FORMAT means that the file is damaged. */
rsbg_status database_run(sqlite3 *database, const char *script, const struct parameter *parameters,
                         row_function *function, void *context, rsbg_error *error);

/* A row_function that adds the row to a list, as a map keyed by the names of its columns. */
void database_describe_row(sqlite3_stmt *row, void *list);

/* A row_function that copies the row's integers to an array of int64_t. */
void database_read_integers(sqlite3_stmt *row, void *integers);

#endif
