/* From a leaf's whole values to a smaller storage, and back. */
#ifndef RSBG_CPU_RSB_CODING_H
#define RSBG_CPU_RSB_CODING_H

#include "codec/codec.h"
#include "codec/dictionary.h"
#include "cpu/kernels/leaf.h"

/* A leaf's values in a single stream. */
struct plain_values {
    void *values;
    int64_t slots;
    rsbg_type type;
};

/* A table of steps has to stay in the first-level cache. One of bytes is read two vectors at once.
 */
enum { MOST_TABLE_BYTES = 24 << 10, LEAST_TABLE_BYTES = 128 };

/* Whether a leaf of this form could be stored any smaller under the codec. */
bool coding_applies(enum codec codec, unsigned form, int r, int c);

/* Sets the leaf's storage to the smallest that the codec and the values allow, and its `words`. The
 * dictionary then has its table. False if memory ran out. */
bool coding_choose(struct leaf *leaf, struct dictionary *dictionary, struct plain_values plain,
                   enum codec codec);

/* Whether the values all survive as floats. */
bool coding_may_narrow(struct plain_values plain, enum codec codec);

/* Both fill the leaf's own values. */
void coding_narrow(const struct leaf *leaf, struct plain_values plain);
void coding_write_codes(const struct leaf *leaf, const struct dictionary *dictionary,
                        int64_t slots);

/* The same leaf with whole values, which go to a room of STREAMS steps more than it has. */
struct leaf coding_expand(const struct leaf *leaf, struct plain_values room);

#endif
