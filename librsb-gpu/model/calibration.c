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

bool calibration_has_type(const struct calibration *calibration, rsbg_type type)
{
    int64_t place;
    find_curve(calibration, &(struct curve_key){.type = type}, &place);
    return place < calibration->curve_count && calibration->curves[place].key.type == type;
}

/* A type's number has a bit for the precision and a higher one for being complex. */
rsbg_type calibration_nearest_type(const struct calibration *calibration, rsbg_type wanted)
{
    for (unsigned unlike = 0; calibration && unlike < TYPE_COUNT; unlike++)
        if (calibration_has_type(calibration, (rsbg_type)(wanted ^ unlike)))
            return (rsbg_type)(wanted ^ unlike);
    return wanted;
}

static bool stays(enum winner winner, int64_t own_time, int64_t other_time)
{
    return winner == THE_LATER ? own_time > other_time : winner == ITS_OWN;
}

static void *copy_of(const void *items, int64_t count, size_t size)
{
    void *copy = allocate(count, size);
    return copy && count ? memcpy(copy, items, (size_t)count * size) : copy;
}

/* A cancelled training fills gaps, but does not spoil what a complete one has left. */
static bool outranks(const struct curve *own, const struct curve *other, enum winner winner)
{
    return own->partial == other->partial ? stays(winner, own->measured_at, other->measured_at)
                                          : other->partial;
}

static rsbg_status merge_curve(struct calibration *calibration, const struct curve *curve,
                               enum winner winner, rsbg_error *error)
{
    if (!reserve(&calibration->curves, &calibration->curve_capacity, calibration->curve_count + 1,
                 sizeof *curve))
        return OUT_OF_MEMORY(error, "a model");
    int64_t place;
    bool known = find_curve(calibration, &curve->key, &place);
    struct curve copy = *curve, *slot = &calibration->curves[place];
    if (known && outranks(slot, curve, winner))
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

rsbg_status calibration_merge_curve(struct calibration *calibration, const struct curve *curve,
                                    rsbg_error *error)
{
    return merge_curve(calibration, curve, THE_LATER, error);
}

/* Each bounds the rate that undisturbed cores would reach, from below and from above. */
static struct sample faster_of(struct sample a, struct sample b)
{
    const double least = fmax(a.mflops, b.mflops),
                 most = fmin(a.mflops * (1 + a.spread), b.mflops * (1 + b.spread));
    return (struct sample){a.width, least, fmax(0, most / least - 1),
                           (a.mflops > b.mflops ? a : b).bandwidth};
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
    struct sample *slot = curve->samples, *end = slot + curve->sample_count;
    while (slot < end && slot->width != sample.width)
        slot++;
    *slot = slot == end ? sample : faster_of(*slot, sample);
    curve->sample_count += slot == end;
    curve->fit = curve_is_sound(curve) ? curve->fit : FIT_NONE;
    curve->measured_at = calibration->measured_at = now;
    return RSBG_OK;
}

/* ---- Constants ---- */

static uint64_t hash_of(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}

const struct constant *calibration_find_constant(const struct calibration *calibration,
                                                 const char *name)
{
    const uint64_t hash = hash_of(name);
    for (int64_t i = 0; calibration && i < calibration->constant_count; i++)
        if (calibration->constants[i].hash == hash &&
            strcmp(calibration->constants[i].name, name) == 0)
            return &calibration->constants[i];
    return NULL;
}

double calibration_constant(const struct calibration *calibration, const char *name,
                            double otherwise)
{
    const struct constant *constant = calibration_find_constant(calibration, name);
    return constant ? constant->value : otherwise;
}

static rsbg_status merge_constant(struct calibration *calibration, const struct constant *constant,
                                  enum winner winner, rsbg_error *error)
{
    if (!reserve(&calibration->constants, &calibration->constant_capacity,
                 calibration->constant_count + 1, sizeof *constant))
        return OUT_OF_MEMORY(error, "a constant");
    const struct constant *old = calibration_find_constant(calibration, constant->name);
    struct constant *own =
        &calibration->constants[old ? old - calibration->constants : calibration->constant_count++];
    if (!old || !stays(winner, old->measured_at, constant->measured_at))
        *own = *constant;
    own->hash = hash_of(own->name);
    calibration->measured_at = max64(calibration->measured_at, constant->measured_at);
    return RSBG_OK;
}

rsbg_status calibration_merge_constant(struct calibration *calibration,
                                       const struct constant *constant, rsbg_error *error)
{
    return merge_constant(calibration, constant, THE_LATER, error);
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
    return (struct bandwidth){bytes, 1 / ((1 - t) / low->one_thread + t / high->one_thread),
                              1 / ((1 - t) / low->all_threads + t / high->all_threads)};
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
    struct bandwidth *place = calibration->bandwidths, *end = place + calibration->bandwidth_count;
    while (place < end && place->bytes < point.bytes)
        place++;
    if (place == end || place->bytes > point.bytes) {
        memmove(place + 1, place, (size_t)(end - place) * sizeof *place);
        *place = point;
        calibration->bandwidth_count++;
    }
    place->one_thread = fmax(place->one_thread, point.one_thread);
    place->all_threads = fmax(place->all_threads, point.all_threads);
    calibration->bandwidths_measured_at = calibration->measured_at = time(NULL);
    return RSBG_OK;
}

/* Points of different runs would make a jagged curve, so it is replaced whole. */
static rsbg_status merge_bandwidths(struct calibration *calibration,
                                    const struct calibration *other, enum winner winner,
                                    rsbg_error *error)
{
    if (!other->bandwidth_count ||
        (calibration->bandwidth_count &&
         stays(winner, calibration->bandwidths_measured_at, other->bandwidths_measured_at)))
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

/* A constant that concerns one type is named after it, as "double.cache.leaf" is. */
static enum winner winner_for(const struct constant *constant, const struct precedence *precedence)
{
    for (int type = 0; type < TYPE_COUNT; type++) {
        const size_t length = strlen(type_names[type]);
        if (strncmp(constant->name, type_names[type], length) == 0 && constant->name[length] == '.')
            return precedence->types[type];
    }
    return precedence->machine;
}

rsbg_status calibration_merge(struct calibration *calibration, const struct calibration *other,
                              struct precedence precedence, rsbg_error *error)
{
    for (int64_t i = 0; i < other->curve_count; i++)
        TRY(merge_curve(calibration, &other->curves[i], precedence.types[other->curves[i].key.type],
                        error));
    for (int64_t i = 0; i < other->constant_count; i++)
        TRY(merge_constant(calibration, &other->constants[i],
                           winner_for(&other->constants[i], &precedence), error));
    calibration->measured_at = max64(calibration->measured_at, other->measured_at);
    return merge_bandwidths(calibration, other, precedence.machine, error);
}

rsbg_status calibration_copy(struct calibration *calibration, const struct calibration *other,
                             rsbg_type type, rsbg_error *error)
{
    struct calibration part = *other;
    type = calibration_nearest_type(other, type);
    for (; part.curve_count && part.curves->key.type < type; part.curve_count--)
        part.curves++;
    while (part.curve_count && part.curves[part.curve_count - 1].key.type > type)
        part.curve_count--;
    calibration->identity = other->identity;
    return calibration_merge(calibration, &part, (struct precedence){.machine = THE_LATER}, error);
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
