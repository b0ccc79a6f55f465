/* The distinct items of an array, told apart by their bits, and a code for each item. */
#ifndef RSBG_CODEC_DICTIONARY_H
#define RSBG_CODEC_DICTIONARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_WORDS = UINT16_MAX };

/* Start it at zero, and reuse it. */
struct dictionary {
    int32_t count;   /* of words; past the limit, if that stopped the encoding */
    char *words;     /* in the order of their first use */
    uint16_t *codes; /* of the items */
    uint16_t *places;
    int64_t word_capacity, code_capacity, place_capacity;
};

/* Stops at the first word past `limit`, which is at most MOST_WORDS. False if memory ran out. */
bool dictionary_encode(struct dictionary *dictionary, const void *items, int64_t count, size_t size,
                       int32_t limit);
void dictionary_destroy(struct dictionary *dictionary);

#endif
