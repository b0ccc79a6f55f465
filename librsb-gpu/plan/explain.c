#include "plan/explain.h"

#include "base/record.h"

#include <math.h>
#include <string.h>

static void describe_reading(rsbg_record *map, const struct reading *reading, enum regime regime)
{
    const struct curve *curve = reading->curve;
    record_add_text(map, "regime", regime_names[regime]);
    record_add_real(map, "width", reading->width);
    record_add_real(map, "mflops", reading->mflops);
    if (!curve)
        return;
    record_add_text(map, "kernel", curve->key.kernel);
    record_add_integer(map, "r", curve->key.r);
    record_add_integer(map, "c", curve->key.c);
    record_add_text(map, "type", type_names[curve->key.type]);
    record_add_text(map, "op", operation_names[curve->key.operation]);
    record_add_real(map, "alpha", curve->alpha);
    record_add_real(map, "beta", curve->beta);
    record_add_real(map, "gamma", curve->gamma);
    record_add_real(map, "read_at", reading->read_at);
}

static rsbg_record *add_term(rsbg_record *terms, const char *name, const char *meaning,
                             double seconds)
{
    rsbg_record *map = record_add_map(terms, NULL);
    record_add_text(map, "name", name);
    record_add_text(map, "meaning", meaning);
    record_add_real(map, "seconds", seconds);
    return map;
}

static const char *without_regime(const struct term *term)
{
    const char *dot = strchr(term->name, '.');
    return dot ? dot + 1 : term->name;
}

/* A term's parts in cache and out of it are shown as one, under the first of them. */
static void describe_term(rsbg_record *terms, const struct estimate *estimate, int term)
{
    const struct formula *formula = estimate->weights.formula;
    const char *name = without_regime(&formula->terms[term]);
    double count = 0, seconds = 0;
    for (int part = 0; part < formula->count; part++) {
        if (strcmp(name, without_regime(&formula->terms[part])) != 0)
            continue;
        if (part < term)
            return;
        count += estimate->terms[part];
        seconds += estimate->terms[part] * estimate->weights.of[part];
    }
    if (count == 0)
        return;
    rsbg_record *map = add_term(terms, name, formula->terms[term].meaning, seconds);
    record_add_real(map, "count", count);
    record_add_real(map, "weight", seconds / count);
}

void describe_calculation(rsbg_record *map, const struct candidate *candidate)
{
    const struct estimate *estimate = &candidate->estimate;
    record_add_real(map, "memory_share", estimate->memory_share);
    rsbg_record *curves = record_add_list(map, "curves"), *terms = record_add_list(map, "terms");
    for (enum regime regime = REGIME_CACHE; regime < REGIME_COUNT; regime++)
        if (candidate->readings[regime].mflops > 0)
            describe_reading(record_add_map(curves, NULL), &candidate->readings[regime], regime);
    if (!estimate->weights.formula)
        return;
    for (int term = 0; term < estimate->weights.formula->count; term++)
        describe_term(terms, estimate, term);
    const double moving = candidate->moving_seconds;
    const double rest =
        candidate->seconds - estimate_seconds(estimate, estimate->weights.of) - moving;
    add_term(terms, "call", "starting the threads or the kernel", estimate->known);
    if (moving > 0)
        add_term(terms, "moving", "x and y to another order and back", moving);
    if (fabs(rest) > 1e-9 * candidate->seconds)
        add_term(terms, "rest", "transfers, decoding, further passes and chance", rest);
}
