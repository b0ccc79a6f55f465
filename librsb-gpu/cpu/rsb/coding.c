#include "cpu/rsb/coding.h"

#include "base/arithmetic.h"
#include "base/scalar.h"

#include <string.h>

bool coding_applies(enum codec codec, unsigned form, int r, int c)
{
    return codec &&
           HAS_KERNELS_FOR(codec_narrows(codec) ? STORAGE_FLOATS : STORAGE_STEPS, form, r, c);
}

static int64_t reals_in(int64_t values, rsbg_type type)
{
    return values << type_is_complex(type);
}

bool coding_may_narrow(struct plain_values plain, enum codec codec)
{
    enum { TOGETHER = 256 };
    const double *reals = plain.values;
    const int64_t count = reals_in(plain.slots, plain.type);
    int misfits = 0;
    for (int64_t first = 0; first < count && !misfits; first += TOGETHER)
#pragma omp simd reduction(| : misfits)
        for (int64_t k = first; k < min64(first + TOGETHER, count); k++)
            misfits |= !survives_as_float(reals[k], codec);
    return !misfits;
}

/* A table may take up to a quarter of what the whole values would. */
static bool try_table(struct leaf *leaf, struct dictionary *dictionary, struct plain_values plain,
                      enum storage storage)
{
    const int64_t together = storage == STORAGE_STEPS ? leaf->r * leaf->c : 1,
                  word_bytes = together * (int64_t)type_size(plain.type),
                  items = plain.slots / together;
    const int64_t most =
        min64(storage == STORAGE_STEPS ? MOST_TABLE_BYTES / word_bytes : TABLE_VALUES, items / 4);
    if (leaf->storage || most == 0 ||
        !HAS_KERNELS_FOR(storage, form_of_kernels(leaf->kernels), leaf->r, leaf->c))
        return true;
    if (!dictionary_encode(dictionary, plain.values, items, (size_t)word_bytes, (int32_t)most))
        return false;
    if (dictionary->count <= most) {
        leaf->storage = storage;
        leaf->words = dictionary->count;
    }
    return true;
}

bool coding_choose(struct leaf *leaf, struct dictionary *dictionary, struct plain_values plain,
                   enum codec codec)
{
    if (!codec_narrows(codec))
        return try_table(leaf, dictionary, plain, STORAGE_STEPS) &&
               try_table(leaf, dictionary, plain, STORAGE_BYTES);
    if (coding_may_narrow(plain, codec))
        leaf->storage = STORAGE_FLOATS;
    return true;
}

static char *step_at(const struct leaf *leaf, int64_t step, int64_t bytes)
{
    return (char *)leaf->values +
           (leaf->stride ? step % STREAMS * leaf->stride + step / STREAMS * bytes : step * bytes);
}

void coding_narrow(const struct leaf *leaf, struct plain_values plain)
{
    const int64_t values = (int64_t)leaf->r * leaf->c, reals = reals_in(values, plain.type);
    const double *from = plain.values;
    for (int64_t step = 0; step < plain.slots / values; step++, from += reals) {
        float *to = (float *)step_at(leaf, step, reals * (int64_t)sizeof *to);
#pragma omp simd
        for (int64_t k = 0; k < reals; k++)
            to[k] = (float)from[k];
    }
}

void coding_write_codes(const struct leaf *leaf, const struct dictionary *dictionary, int64_t slots)
{
    const int values = leaf->r * leaf->c;
    const uint16_t *codes = dictionary->codes;
    uint16_t *places = leaf->values;
    uint8_t *bytes = leaf->values;
    if (leaf->storage == STORAGE_STEPS)
        for (int64_t step = 0; step < slots / values; step++)
            places[step] = (uint16_t)(codes[step] * values);
    else
#pragma omp simd
        for (int64_t k = 0; k < slots; k++)
            bytes[k] = (uint8_t)codes[k];
}

static inline __attribute__((always_inline)) void
expand_step(char *to, const char *from, const struct leaf *leaf, int64_t values, size_t size)
{
    const char *table = leaf->table;
    if (leaf->storage == STORAGE_STEPS)
        memcpy(to, table + *(const uint16_t *)from * size, (size_t)values * size);
    else if (leaf->storage == STORAGE_BYTES)
        for (size_t k = 0; k < STRIP; k++)
            memcpy(to + k * size, table + (uint8_t)from[k] * size, size);
    else
#pragma omp simd
        for (size_t k = 0; k < (size_t)values * size / sizeof(double); k++)
            ((double *)to)[k] = ((const float *)from)[k];
}

struct leaf coding_expand(const struct leaf *leaf, struct plain_values room)
{
    const int64_t size = (int64_t)type_size(room.type), values = (int64_t)leaf->r * leaf->c,
                  steps = room.slots / values,
                  stored = stored_step_bytes(leaf->storage, values, size);
    struct leaf whole = *leaf;
    whole.storage = STORAGE_WHOLE;
    whole.values = room.values;
    whole.stride = is_dealt(form_of_kernels(leaf->kernels), values * size, STORAGE_WHOLE)
                       ? divide_up(steps, STREAMS) * values * size
                       : 0;
    for (int64_t step = 0; step < steps; step++) {
        char *to = step_at(&whole, step, values * size);
        if (size == sizeof(double) && values == STRIP)
            expand_step(to, step_at(leaf, step, stored), leaf, STRIP, sizeof(double));
        else
            expand_step(to, step_at(leaf, step, stored), leaf, values, (size_t)size);
    }
    return whole;
}
