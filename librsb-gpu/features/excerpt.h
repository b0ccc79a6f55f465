/* A few windows of consecutive entries, copied from a matrix wherever it lies. The host and a GPU's
 * kernels share this. */
#ifndef RSBG_FEATURES_EXCERPT_H
#define RSBG_FEATURES_EXCERPT_H

#include "base/arithmetic.h"
#include "matrix/numbers.h"
#include "matrix/pattern.h"

#include <rsb-gpu.h>

enum { EXCERPT_WINDOWS = 8, LONGEST_WINDOW = 1024 };

struct excerpt_shape {
    int64_t windows, length;
    bool images; /* are looked for, in a square matrix */
};

struct excerpt_entry {
    int32_t row, column;
    struct number value, image;
    bool has_image;
};

/* Windows are not evenly spaced, lest they all fall on the same spot of a grid. */
ANYWHERE int64_t excerpt_place(const struct pattern *pattern, struct excerpt_shape shape, int64_t n)
{
    const int64_t window = n / shape.length, entries = pattern_entries(pattern);
    const int64_t first = share_start(entries, window, shape.windows);
    const int64_t room = share_start(entries, window + 1, shape.windows) - first - shape.length;
    return first + random_below(0, (uint64_t)window, room + 1) + n % shape.length;
}

ANYWHERE struct excerpt_entry excerpt_entry_at(const struct pattern *pattern,
                                               struct numbers numbers, int32_t row, int64_t k,
                                               bool images)
{
    const int64_t image = images ? pattern_find(pattern, pattern->columns[k], row) : -1;
    const struct excerpt_entry entry = {row, pattern->columns[k], number_at(numbers, k),
                                        number_at(numbers, image < 0 ? k : image), image >= 0};
    return entry;
}

#ifndef __cplusplus

struct excerpt {
    struct excerpt_shape shape;
    struct excerpt_entry *entries; /* window by window; the caller's to free, after a failure too */
};

/* A small matrix gives fewer windows, or shorter ones, or none. */
rsbg_status excerpt_take(struct excerpt *excerpt, const rsbg_matrix *matrix, int64_t length,
                         bool images, rsbg_error *error);

#endif

#endif
