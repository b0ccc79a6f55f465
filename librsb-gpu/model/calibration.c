#include "model/calibration.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

/* ---- Curves ---- */

/* Whether there is a curve with this key; either way, `place` is where it belongs. */
static bool find_curve(const struct calibration *calibration, const struct curve_key *key,
                       int64_t *place)
{
    int64_t begin = 0, end = calibration->curve_count;
    while (begin < end) {
        *place = begin + (end - begin) / 2;
        int order = curve_key_compare(&calibration->curves[*place].key, key);
        if (order == 0)
            return true;
        if (order < 0)
            begin = *place + 1;
        else
            end = *place;
    }
    *place = begin;
    return false;
}

const struct curve *calibration_curve(const struct calibration *calibration,
                                      const struct curve_key *key)
{
    int64_t place;
    if (!calibration || !find_curve(calibration, key, &place))
        return NULL;
    return calibration->curves[place].fit == FIT_NONE ? NULL : &calibration->curves[place];
}

static void *copy_of(const void *items, int64_t count, size_t size)
{
    void *copy = allocate(count, size);
    return copy && count ? memcpy(copy, items, (size_t)count * size) : copy;
}

/* A cancelled training fills gaps, but does not spoil what a complete one has left. */
static bool outranks(const struct curve *a, const struct curve *b)
{
    return a->partial == b->partial ? a->measured_at > b->measured_at : b->partial;
}

rsbg_status calibration_merge_curve(struct calibration *calibration, const struct curve *curve,
                                    rsbg_error *error)
{
    if (!reserve(&calibration->curves, &calibration->curve_capacity, calibration->curve_count + 1,
                 sizeof *curve))
        return OUT_OF_MEMORY(error, "a model");
    int64_t place;
    bool known = find_curve(calibration, &curve->key, &place);
    struct curve copy = *curve, *slot = &calibration->curves[place];
    if (known && outranks(slot, curve))
        return RSBG_OK;

    copy.sample_capacity = curve->sample_count;
    copy.samples = copy_of(curve->samples, curve->sample_count, sizeof(struct sample));
    if (!copy.samples)
        return OUT_OF_MEMORY(error, "a model's samples");
    if (known)
        free(slot->samples);
    else
        memmove(slot + 1, slot, (size_t)(calibration->curve_count++ - place) * sizeof *slot);
    *slot = copy;
    calibration->measured_at = max64(calibration->measured_at, curve->measured_at);
    return RSBG_OK;
}

rsbg_status calibration_add_sample(struct calibration *calibration, const struct curve_key *key,
                                   struct sample sample, rsbg_error *error)
{
    if (!sample_is_sound(sample))
        return RSBG_OK;
    int64_t place, now = time(NULL);
    if (!find_curve(calibration, key, &place)) {
        struct curve first = {
            .key = *key, .measured_at = now, .samples = &sample, .sample_count = 1};
        return calibration_merge_curve(calibration, &first, error);
    }
    struct curve *curve = &calibration->curves[place];
    if (!reserve(&curve->samples, &curve->sample_capacity, curve->sample_count + 1, sizeof sample))
        return OUT_OF_MEMORY(error, "a model's samples");
    curve->samples[curve->sample_count++] = sample;
    curve->fit = curve_is_sound(curve) ? curve->fit : FIT_NONE;
    curve->measured_at = calibration->measured_at = now;
    return RSBG_OK;
}

rsbg_status calibration_fit(struct calibration *calibration, rsbg_error *error)
{
    for (int64_t i = 0; i < calibration->curve_count; i++)
        TRY(curve_fit(&calibration->curves[i], error));
    return RSBG_OK;
}

/* ---- Constants ---- */

static uint64_t hash_of(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}

static struct constant *find_constant(const struct calibration *calibration, const char *name)
{
    const uint64_t hash = hash_of(name);
    for (int64_t i = 0; i < calibration->constant_count; i++)
        if (calibration->constants[i].hash == hash &&
            strcmp(calibration->constants[i].name, name) == 0)
            return &calibration->constants[i];
    return NULL;
}

double calibration_constant(const struct calibration *calibration, const char *name,
                            double otherwise)
{
    const struct constant *constant = calibration ? find_constant(calibration, name) : NULL;
    return constant ? constant->value : otherwise;
}

rsbg_status calibration_merge_constant(struct calibration *calibration,
                                       const struct constant *constant, rsbg_error *error)
{
    if (!reserve(&calibration->constants, &calibration->constant_capacity,
                 calibration->constant_count + 1, sizeof *constant))
        return OUT_OF_MEMORY(error, "a constant");
    struct constant *old = find_constant(calibration, constant->name);
    struct constant *own = old ? old : &calibration->constants[calibration->constant_count++];
    if (!old || old->measured_at <= constant->measured_at)
        *own = *constant;
    own->hash = hash_of(own->name);
    calibration->measured_at = max64(calibration->measured_at, constant->measured_at);
    return RSBG_OK;
}

rsbg_status calibration_set_constant(struct calibration *calibration, const char *name,
                                     double value, rsbg_error *error)
{
    struct constant constant = {.value = value, .measured_at = time(NULL)};
    snprintf(constant.name, sizeof constant.name, "%s", name);
    return isfinite(value) ? calibration_merge_constant(calibration, &constant, error) : RSBG_OK;
}

/* ---- Bandwidth ---- */

struct bandwidth calibration_bandwidth(const struct calibration *calibration, double bytes)
{
    const struct bandwidth *low = calibration->bandwidths;
    const struct bandwidth *last = low + calibration->bandwidth_count - 1;
    while (low < last && low[1].bytes <= bytes)
        low++;
    if (low == last || bytes <= low->bytes)
        return (struct bandwidth){bytes, low->one_thread, low->all_threads};
    const struct bandwidth *high = low + 1;
    double t = log(bytes / low->bytes) / log(high->bytes / low->bytes);
    return (struct bandwidth){bytes, (1 - t) * low->one_thread + t * high->one_thread,
                              (1 - t) * low->all_threads + t * high->all_threads};
}

rsbg_status calibration_add_bandwidth(struct calibration *calibration, struct bandwidth point,
                                      rsbg_error *error)
{
    if (!is_moderate(point.bytes) || !is_moderate(point.one_thread) ||
        !is_moderate(point.all_threads))
        return RSBG_OK;
    if (!reserve(&calibration->bandwidths, &calibration->bandwidth_capacity,
                 calibration->bandwidth_count + 1, sizeof point))
        return OUT_OF_MEMORY(error, "the bandwidth curve");
    struct bandwidth *place = calibration->bandwidths + calibration->bandwidth_count++;
    for (; place > calibration->bandwidths && place[-1].bytes > point.bytes; place--)
        *place = place[-1];
    *place = point;
    calibration->bandwidths_measured_at = calibration->measured_at = time(NULL);
    return RSBG_OK;
}

/* Points of different runs would make a jagged curve, so it is replaced whole. */
static rsbg_status merge_bandwidths(struct calibration *calibration,
                                    const struct calibration *other, rsbg_error *error)
{
    if (!other->bandwidth_count ||
        calibration->bandwidths_measured_at > other->bandwidths_measured_at)
        return RSBG_OK;
    struct bandwidth *copy = copy_of(other->bandwidths, other->bandwidth_count, sizeof *copy);
    if (!copy)
        return OUT_OF_MEMORY(error, "the bandwidth curve");
    free(calibration->bandwidths);
    calibration->bandwidths = copy;
    calibration->bandwidth_count = calibration->bandwidth_capacity = other->bandwidth_count;
    calibration->bandwidths_measured_at = other->bandwidths_measured_at;
    return RSBG_OK;
}

/* ---- The whole ---- */

rsbg_status calibration_merge(struct calibration *calibration, const struct calibration *other,
                              rsbg_error *error)
{
    for (int64_t i = 0; i < other->curve_count; i++)
        TRY(calibration_merge_curve(calibration, &other->curves[i], error));
    for (int64_t i = 0; i < other->constant_count; i++)
        TRY(calibration_merge_constant(calibration, &other->constants[i], error));
    calibration->measured_at = max64(calibration->measured_at, other->measured_at);
    return merge_bandwidths(calibration, other, error);
}

rsbg_status calibration_copy(struct calibration *calibration, const struct calibration *other,
                             rsbg_type type, rsbg_error *error)
{
    struct calibration part = *other;
    for (; part.curve_count && part.curves->key.type < type; part.curve_count--)
        part.curves++;
    while (part.curve_count && part.curves[part.curve_count - 1].key.type > type)
        part.curve_count--;
    calibration->identity = other->identity;
    return calibration_merge(calibration, &part, error);
}

void calibration_destroy(struct calibration *calibration)
{
    for (int64_t i = 0; i < calibration->curve_count; i++)
        free(calibration->curves[i].samples);
    free(calibration->curves);
    free(calibration->constants);
    free(calibration->bandwidths);
    *calibration = (struct calibration){0};
}
