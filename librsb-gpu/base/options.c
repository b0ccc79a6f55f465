#include "base/options.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/record.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

const char *const transpose_names[] = {"plain", "transposed", "conjugate-transposed"};

const rsbg_options *options_or_defaults(const rsbg_options *options)
{
    static const rsbg_options defaults;
    return options ? options : &defaults;
}

rsbg_status progress_report(const rsbg_options *options, const char *stage, double fraction,
                            double start, rsbg_error *error)
{
    const double left = fraction > 0 ? (clock_seconds() - start) * (1 / fraction - 1) : NAN;
    return progress_count_down(options, stage, fraction, left, error);
}

rsbg_status progress_count_down(const rsbg_options *options, const char *stage, double fraction,
                                double seconds_left, rsbg_error *error)
{
    if (!options->progress)
        return RSBG_OK;
    rsbg_record *event = record_create();
    record_add_text(event, "stage", stage);
    record_add_real(event, "fraction", fraction);
    record_add_real(event, "seconds_left", seconds_left);
    TRY(record_finish(&event, event, error));
    int cancel = options->progress(event, options->progress_context);
    record_destroy(event);
    return cancel ? FAIL(error, RSBG_ERROR_CANCELLED, "cancelled while %s", stage) : RSBG_OK;
}

void progress_warn(const rsbg_options *options, const char *format, ...)
{
    if (!options->progress)
        return;
    char warning[sizeof(rsbg_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning, sizeof warning, format, arguments);
    va_end(arguments);
    rsbg_record *event = record_create();
    record_add_text(event, "warning", warning);
    if (record_finish(&event, event, NULL) == RSBG_OK)
        options->progress(event, options->progress_context);
    record_destroy(event);
}
