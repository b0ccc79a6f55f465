/* Records and quantities on standard output. */
#ifndef RSBG_CLI_PRINT_H
#define RSBG_CLI_PRINT_H

#include "command.h"

#include <jansson.h>

/* Jansson's values can be filtered and added to, which records cannot. NULL if memory ran out.
 * What is not finite becomes null, and a byte of a text that is not UTF-8 a question mark. */
json_t *json_of_record(const rsbg_record *record);
json_t *json_of_text(const char *text);
json_t *json_of_number(double number);

/* The number under `key`; NaN if there is none. */
double json_figure(const json_t *map, const char *key);
/* The text; an empty one if there is none. */
const char *json_text(const json_t *map, const char *key);

/* Prints `value` and releases it: with --json whole, with --csv the list of maps that it holds
 * under `table` (for NULL, itself as one row), and otherwise as nested text. */
rsbg_status print_value(const struct call *call, json_t *value, const char *table,
                        rsbg_error *error);
rsbg_status print_record(const struct call *call, const rsbg_record *record, const char *table,
                         rsbg_error *error);

/* Whether neither --json nor --csv was given. */
bool prints_text(const struct call *call);

/* Three digits and a unit, such as "12.5 us", "1.20 MB" or "30.1 GB/s"; "-" for NaN. */
struct quantity {
    char text[24];
};
struct quantity in_seconds(double seconds);
struct quantity in_units(double amount, const char *unit);

#endif
