#include "model/curve.h"

#include <math.h>
#include <string.h>

const char *const operation_names[OPERATION_COUNT] = {"plain", "transposed", "symmetric",
                                                      "many",  "update",     "solve"};
const char *const regime_names[REGIME_COUNT] = {"cache", "memory"};
const char *const fit_names[FIT_COUNT] = {"none", "full", "linear", "constant"};

struct span curve_span(const struct curve *curve)
{
    if (!curve->sample_count)
        return (struct span){0, INFINITY};
    struct span span = {INFINITY, 0};
    for (const struct sample *at = curve->samples; at < curve->samples + curve->sample_count; at++)
        span = (struct span){at->width < span.narrowest ? at->width : span.narrowest,
                             at->width > span.widest ? at->width : span.widest};
    return span;
}

static double formula_at(const struct curve *curve, double width)
{
    return curve->alpha + curve->beta / (width + curve->gamma);
}

double curve_nearest_sampled(const struct curve *curve, double width)
{
    const struct span span = curve_span(curve);
    return fmax(span.narrowest, fmin(width, span.widest));
}

double curve_mflops(const struct curve *curve, double width)
{
    const double narrowest = curve_span(curve).narrowest;
    return width >= narrowest ? formula_at(curve, width)
                              : formula_at(curve, narrowest) * width / narrowest;
}

double curve_residual(const struct curve *curve)
{
    double sum = 0;
    for (const struct sample *at = curve->samples; at < curve->samples + curve->sample_count; at++)
        sum += pow(formula_at(curve, at->width) / at->mflops - 1, 2);
    return sqrt(sum / (double)curve->sample_count);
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
           is_moderate(curve_mflops(curve, curve_span(curve).narrowest));
}
