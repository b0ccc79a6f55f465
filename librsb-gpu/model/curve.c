#include "model/curve.h"

#include <math.h>
#include <string.h>

const char *const operation_names[OPERATION_COUNT] = {"plain", "transposed", "symmetric",
                                                      "many",  "update",     "solve"};
const char *const regime_names[REGIME_COUNT] = {"cache", "memory"};
const char *const fit_names[FIT_COUNT] = {"none", "full", "linear", "constant"};

static double narrowest_width(const struct curve *curve)
{
    double narrowest = curve->sample_count ? INFINITY : 0;
    for (int64_t i = 0; i < curve->sample_count; i++)
        if (curve->samples[i].width < narrowest)
            narrowest = curve->samples[i].width;
    return narrowest;
}

double curve_mflops(const struct curve *curve, double width)
{
    double narrowest = narrowest_width(curve);
    if (width >= narrowest)
        return curve->alpha + curve->beta / (width + curve->gamma);
    return (curve->alpha + curve->beta / (narrowest + curve->gamma)) * width / narrowest;
}

int curve_key_compare(const struct curve_key *a, const struct curve_key *b)
{
    if (a->type != b->type)
        return (int)a->type - (int)b->type;
    if (a->operation != b->operation)
        return (int)a->operation - (int)b->operation;
    if (a->regime != b->regime)
        return (int)a->regime - (int)b->regime;
    int order = strcmp(a->kernel, b->kernel);
    if (order)
        return order;
    return a->r != b->r ? a->r - b->r : a->c - b->c;
}

bool is_moderate(double value)
{
    return value > 1e-12 && value < 1e15;
}

bool sample_is_sound(struct sample sample)
{
    return is_moderate(sample.width) && is_moderate(sample.mflops) &&
           (sample.spread >= 0 && is_moderate(1 + sample.spread));
}

/* With gamma >= 0 the curve is monotone, from its value at the narrowest sample to alpha. */
bool curve_is_sound(const struct curve *curve)
{
    return curve->gamma >= 0 && isfinite(curve->gamma) && is_moderate(curve->alpha) &&
           is_moderate(curve_mflops(curve, narrowest_width(curve)));
}
