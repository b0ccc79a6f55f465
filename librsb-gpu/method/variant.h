/* A variant is one way to store and multiply a matrix: an encoding of some device, in one of its
 * shapes, after some transforms, and with a codec for its values. */
#ifndef RSBG_METHOD_VARIANT_H
#define RSBG_METHOD_VARIANT_H

#include "base/constants.h"
#include "codec/codec.h"

#include <stdbool.h>

enum shapes {
    SHAPES_ONE, /* height x 1 */
    SHAPES_ALL,
    SHAPES_SQUARE,        /* from 2 x 2 */
    SHAPES_SQUARE_OR_TALL /* r x r and r x 1, from r = 2 */
};

/* Which of a symmetric matrix's triangles an encoding's kernels can do with. */
enum triangles { TRIANGLES_BOTH, TRIANGLES_ONE, TRIANGLES_EITHER };

/* What all devices say of an encoding. It is the first member of each one's own description. */
struct encoding {
    const char *family;
    const char *prefix, *suffix; /* of its variants' names, around the shape */
    enum shapes shapes;
    int height; /* 0 stands for 1 */
    enum triangles triangles;
    const char *vendor; /* the kind of device whose library it calls; NULL for our kernels */
};

/* In the order in which they rewrite a matrix. A variant has a bit for each. */
enum {
    TRANSFORM_REORDER = 1,
    TRANSFORM_MIRROR = 2,
    TRANSFORM_TRANSPOSE = 4,
    TRANSFORM_PACK = 8,
    TRANSFORM_COUNT = 4
};

struct variant {
    const struct encoding *encoding;
    int r, c;
    unsigned transforms;
    int threads; /* 0 on a GPU */
    enum codec codec;
};

/* Indexed by enum codec. */
extern const char *const codec_names[CODEC_COUNT];

/* The variants of one device that have the same transforms, and no codec. */
struct variants {
    const struct encoding *const *encodings; /* ends with NULL */
    const char *kind;                        /* of the device */
    unsigned transforms;
    int place; /* of variants_next; 0 at first */
};

/* False after the last. */
bool variants_next(struct variant *variant, struct variants *variants);

static inline struct variant variant_with(struct variant variant, enum codec codec)
{
    variant.codec = codec;
    return variant;
}

/* A bit for the codec of a pin, which may be NULL, if it has the variant's encoding and shape. */
static inline unsigned pinned_codec(const struct variant *pin, struct variant variant)
{
    return pin && pin->encoding == variant.encoding && pin->r == variant.r && pin->c == variant.c
               ? 1U << pin->codec
               : 0;
}

/* The name leaves out the threads. */
void variant_name(char name[NAME_SIZE], struct variant variant);

/* Among the variants, whatever their transforms and codec. False if none has this name. */
bool variant_parse(struct variant *variant, const char *name, struct variants variants);

#endif
