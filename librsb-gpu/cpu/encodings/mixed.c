/* mixed: each leaf takes the cheapest of the encodings that are offered to leaves. */
#include "cpu/encodings/encoding.h"

const struct cpu_encoding mixed_encoding = {
    .encoding = {"mixed", "mixed", .height = STRIP, .triangles = TRIANGLES_EITHER}};
