#include "print.h"

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    rsbg_record *table;
    rsbg_status status = rsbg_options_describe(&table, error);
    if (status == RSBG_OK)
        status = print_record(call, table, "options", error);
    rsbg_record_free(table);
    return status;
}

const struct command options_command = {
    .name = "options",
    .summary = "List the library's options",
    .details = "A key is the same in rsbg_options_set and, after two dashes, on the command line.",
    .shared_flags = "json csv",
    .run = run,
};
