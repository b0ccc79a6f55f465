/* Open addressing, in a table that is at most a quarter full. A place holds a code plus one. */
#include "codec/dictionary.h"

#include "base/arithmetic.h"
#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define SIZED static inline __attribute__((always_inline))

/* Of its bits, the highest are the best. */
SIZED uint64_t hash_item(const char *item, size_t size)
{
    uint64_t halves[2] = {0, 0};
    if (size > sizeof halves)
        return hash_bytes(item, size, 0);
    memcpy(halves, item, size);
    const uint64_t mixed = halves[0] + halves[1] * 0xbf58476d1ce4e5b9U;
    return (mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15U;
}

SIZED int32_t encode_sized(struct dictionary d, const char *item, int64_t count, size_t size,
                           int32_t limit, int bits)
{
    int32_t words = 0;
    for (int64_t k = 0; k < count; k++, item += size) {
        uint64_t place = hash_item(item, size) >> (64 - bits);
        while (d.places[place] && memcmp(d.words + (d.places[place] - 1U) * size, item, size) != 0)
            place = (place + 1) & ((1U << bits) - 1);
        if (!d.places[place]) {
            if (words == limit)
                return limit + 1;
            memcpy(d.words + (size_t)words * size, item, size);
            d.places[place] = (uint16_t)++words;
        }
        d.codes[k] = (uint16_t)(d.places[place] - 1);
    }
    return words;
}

bool dictionary_encode(struct dictionary *dictionary, const void *items, int64_t count, size_t size,
                       int32_t limit)
{
    struct dictionary *d = dictionary;
    const int64_t most = min64(count, limit);
    const int bits = 64 - __builtin_clzll(4 * (uint64_t)most + 1);
    if (!reserve(&d->words, &d->word_capacity, most * (int64_t)size, 1) ||
        !reserve(&d->codes, &d->code_capacity, count, sizeof *d->codes) ||
        !reserve(&d->places, &d->place_capacity, (int64_t)1 << bits, sizeof *d->places))
        return false;
    memset(d->places, 0, sizeof *d->places << bits);
    d->count = size == 4    ? encode_sized(*d, items, count, 4, limit, bits)
               : size == 8  ? encode_sized(*d, items, count, 8, limit, bits)
               : size == 16 ? encode_sized(*d, items, count, 16, limit, bits)
                            : encode_sized(*d, items, count, size, limit, bits);
    return true;
}

void dictionary_destroy(struct dictionary *dictionary)
{
    free(dictionary->words);
    free(dictionary->codes);
    free(dictionary->places);
}
