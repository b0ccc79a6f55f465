#include "method/candidate.h"

#include <string.h>

static bool name_fits(const char *pin, const char *name)
{
    return !*pin || strcmp(pin, name) == 0;
}

const char *const limit_names[LIMIT_COUNT] = {
    [LIMIT_BANDWIDTH] = "bandwidth", [LIMIT_ARITHMETIC] = "arithmetic",
    [LIMIT_GATHERS] = "gathers",     [LIMIT_SHORT_ROWS] = "short rows",
    [LIMIT_IMBALANCE] = "imbalance", [LIMIT_LAUNCH] = "launch",
    [LIMIT_TRANSFERS] = "transfers"};

bool candidate_is_allowed(const struct candidate *candidate, const rsbg_options *pins)
{
    return name_fits(pins->variant, candidate->name) &&
           name_fits(pins->family, candidate_family(candidate)) &&
           (!pins->r || pins->r == candidate->r) && (!pins->c || pins->c == candidate->c) &&
           !(stores_triangle(candidate) ? pins->no_triangle : pins->only_triangle) &&
           !(pins->no_padding && candidate->padded) && (!pins->repeatable || candidate->repeatable);
}
