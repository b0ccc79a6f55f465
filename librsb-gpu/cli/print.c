#include "print.h"

#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- From records to Jansson ---- */

json_t *json_of_text(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *byte = ascii; *byte; byte++)
        if (*byte & 0x80)
            *byte = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *json_of_number(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

double json_figure(const json_t *map, const char *key)
{
    const json_t *value = json_object_get(map, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *json_text(const json_t *map, const char *key)
{
    const char *text = json_string_value(json_object_get(map, key));
    return text ? text : "";
}

static json_t *json_of_children(const rsbg_record *record, json_t *parent)
{
    for (int64_t i = 0; i < rsbg_record_count(record); i++) {
        json_t *child = json_of_record(rsbg_record_at(record, i));
        if (json_is_array(parent)
                ? json_array_append_new(parent, child)
                : json_object_set_new(parent, rsbg_record_key(record, i), child)) {
            json_decref(parent);
            return NULL;
        }
    }
    return parent;
}

json_t *json_of_record(const rsbg_record *record)
{
    switch (rsbg_record_kind(record)) {
    case RSBG_BOOLEAN:
        return json_boolean(rsbg_record_number(record, NULL) != 0);
    case RSBG_INTEGER:
        return json_integer((json_int_t)rsbg_record_number(record, NULL));
    case RSBG_REAL:
        return json_of_number(rsbg_record_number(record, NULL));
    case RSBG_TEXT:
        return rsbg_record_text(record, NULL) ? json_of_text(rsbg_record_text(record, NULL))
                                              : json_null();
    case RSBG_LIST:
        return json_of_children(record, json_array());
    case RSBG_MAP:
        return json_of_children(record, json_object());
    default:
        return json_null();
    }
}

static bool is_nested(const json_t *value)
{
    return json_is_object(value) || json_is_array(value);
}

/* ---- Nested text ---- */

static void print_scalar(const json_t *value)
{
    if (json_is_string(value))
        fputs(json_string_value(value), stdout);
    else if (json_is_integer(value))
        printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        printf("%.6g", json_real_value(value));
    else
        fputs(json_is_true(value) ? "yes" : json_is_false(value) ? "no" : "-", stdout);
}

static void print_map(json_t *map, int indent, bool in_list);

/* What follows a key or a dash. A list of scalars stays on the line. */
static void print_member(json_t *value, int indent)
{
    if (json_is_object(value)) {
        putchar('\n');
        print_map(value, indent, false);
        return;
    }
    bool flat = !is_nested(json_array_get(value, 0));
    for (size_t i = 0; flat && i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
        fputs(i ? ", " : " ", stdout);
        print_scalar(json_is_array(value) ? json_array_get(value, i) : value);
    }
    putchar('\n');
    for (size_t i = 0; !flat && i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);
        printf("%*s-", indent, "");
        if (json_object_size(item))
            print_map(item, indent + 2, true);
        else
            print_member(item, indent + 2);
    }
}

static void print_map(json_t *map, int indent, bool in_list)
{
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at)) {
        printf("%*s%s:", in_list ? 1 : indent, "", json_object_iter_key(at));
        print_member(json_object_iter_value(at), indent + 2);
        in_list = false;
    }
}

/* ---- CSV ---- */

/* An apostrophe keeps a spreadsheet from taking the text for a formula. */
static void print_csv_text(const char *text)
{
    bool formula = *text && strchr("=+-@\t\r", *text);
    const char *quote = formula || strpbrk(text, ",;\"\r\n") ? "\"" : "";
    printf("%s%s", quote, formula ? "'" : "");
    for (; *text; text++)
        printf(*text == '"' ? "%c\"" : "%c", *text);
    fputs(quote, stdout);
}

/* With no `row`, the names of the columns. */
static void print_csv_row(json_t *columns, const json_t *row)
{
    for (void *at = json_object_iter(columns); at;) {
        const char *key = json_object_iter_key(at);
        const json_t *cell = json_object_get(row, key);
        if (!row || json_is_string(cell))
            print_csv_text(row ? json_string_value(cell) : key);
        else if (json_is_number(cell) || json_is_boolean(cell))
            json_dumpf(cell, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        at = json_object_iter_next(columns, at);
        putchar(at ? ',' : '\n');
    }
}

/* A column for each key under which any row has a scalar. */
static bool print_csv(const json_t *rows)
{
    json_t *columns = json_object();
    bool complete = columns != NULL;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        for (void *at = json_object_iter(row); at; at = json_object_iter_next(row, at))
            if (!is_nested(json_object_iter_value(at)))
                complete &= json_object_set(columns, json_object_iter_key(at), json_null()) == 0;
    }
    for (size_t line = 0; complete && line <= json_array_size(rows); line++)
        print_csv_row(columns, line ? json_array_get(rows, line - 1) : NULL);
    json_decref(columns);
    return complete;
}

/* ---- All three ---- */

bool prints_text(const struct call *call)
{
    return !call_flag(call, "json") && !call_flag(call, "csv");
}

rsbg_status print_value(const struct call *call, json_t *value, const char *table,
                        rsbg_error *error)
{
    progress_finish();
    bool complete = value != NULL;
    if (complete && call_flag(call, "json")) {
        complete = json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) == 0;
        putchar('\n');
    } else if (complete && call_flag(call, "csv")) {
        json_t *rows = table ? json_incref(json_object_get(value, table)) : json_pack("[O]", value);
        complete = rows && print_csv(rows);
        json_decref(rows);
    } else {
        print_map(value, 0, false);
    }
    json_decref(value);
    if (complete || ferror(stdout)) /* which is reported at exit */
        return RSBG_OK;
    return fail(error, RSBG_ERROR_MEMORY, "out of memory for the output");
}

rsbg_status print_record(const struct call *call, const rsbg_record *record, const char *table,
                         rsbg_error *error)
{
    return print_value(call, json_of_record(record), table, error);
}

/* ---- Quantities ---- */

static struct quantity scaled(double amount, const char *const prefixes[], const char *unit)
{
    struct quantity quantity = {"-"};
    for (; amount >= 999.5 && prefixes[1]; prefixes++)
        amount /= 1000;
    int decimals = amount >= 99.95 || amount == 0 ? 0 : amount >= 9.995 ? 1 : 2;
    if (isfinite(amount))
        snprintf(quantity.text, sizeof quantity.text, "%.*f %s%s", decimals, amount, *prefixes,
                 unit);
    return quantity;
}

struct quantity in_seconds(double seconds)
{
    return scaled(1e12 * seconds, (const char *const[]){"p", "n", "u", "m", "", NULL}, "s");
}

struct quantity in_units(double amount, const char *unit)
{
    return scaled(amount, (const char *const[]){"", "k", "M", "G", "T", NULL}, unit);
}
