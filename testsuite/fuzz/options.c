/* The option parser, on lines of the form key=value. A value is either taken, within its limits, or
 * refused with a message and without a trace. */
#include "base/options.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void check_limits(const rsbg_options *options)
{
    assert(strnlen(options->device, NAME_SIZE) < NAME_SIZE);
    assert(strnlen(options->variant, NAME_SIZE) < NAME_SIZE);
    assert(strnlen(options->family, NAME_SIZE) < NAME_SIZE);
    assert(strnlen(options->cache, PATH_MAX) < PATH_MAX);
    assert(options->threads >= 0 && options->threads <= MAX_THREADS);
    assert(options->isa < ISA_COUNT && options->effort <= EFFORT_EXHAUSTIVE);
    assert(options->op <= RSBG_CONJ_TRANS && options->types < 16 && options->vectors >= 0);
    assert(options->r >= 0 && options->r <= MAX_BLOCK);
    assert(options->c >= 0 && options->c <= MAX_BLOCK);
    assert(options->calls >= 0 && isfinite(options->calls));
    assert(options->time_limit >= 0 && isfinite(options->time_limit));
    assert(options->width_count >= 0 && options->width_count <= MAX_WIDTHS);
    for (int i = 0; i < options->width_count; i++)
        assert(options->widths[i] > 0);
}

static void set(rsbg_options *options, const char *key, const char *value)
{
    unsigned char before[sizeof *options];
    memcpy(before, options, sizeof before);
    rsbg_error error = {0};
    if (rsbg_options_set(options, key, value, &error) == RSBG_OK) {
        check_limits(options);
        return;
    }
    assert(error.status == RSBG_ERROR_ARGUMENT && error.message[0]);
    assert(memcmp(before, (const unsigned char *)options, sizeof before) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    rsbg_options *options;
    assert(rsbg_options_create(&options, NULL) == RSBG_OK);
    char *text = strndup((const char *)bytes, size);
    for (char *rest = text; rest;) {
        char *value = strsep(&rest, "\n");
        const char *key = strsep(&value, "=");
        set(options, key, value);
    }
    free(text);
    rsbg_options_free(options);
    return 0;
}
