#include "gpu/hot.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"

enum { MANY_USES = 2047, SAMPLE = 4 << 20, LEAST_USES = 2 };

/* In a sample of runs of entries, whole cache lines long, that leaves a large matrix mostly unread.
 */
static void count_uses(int32_t *uses, const struct pattern *pattern)
{
    const int64_t entries = pattern_entries(pattern), run = CACHE_LINE / sizeof(int32_t);
    for (int64_t first = 0; first < entries; first += run * divide_up(entries, SAMPLE))
        for (int64_t k = first; k < min64(first + run, entries); k++)
            uses[pattern->columns[k]] += uses[pattern->columns[k]] < MANY_USES;
}

/* The fewest uses that make a column hot; `ties` of the columns with just that many have room. */
static int32_t threshold_of(int32_t *count, int32_t *ties, const int32_t *uses, int32_t cols,
                            int32_t most)
{
    int32_t columns_with[MANY_USES + 1] = {0}, threshold = MANY_USES + 1;
    for (int32_t column = 0; column < cols; column++)
        columns_with[uses[column]]++;
    for (*count = *ties = 0; threshold > LEAST_USES && *count < most; *count += *ties)
        *ties = (int32_t)min64(columns_with[--threshold], most - *count);
    return threshold;
}

rsbg_status find_hot_columns(struct image *image, int32_t **aliases, const struct pattern *pattern,
                             int32_t most, rsbg_error *error)
{
    int32_t *uses = *aliases = allocate_zeroed(pattern->cols, sizeof *uses), count, ties;
    if (!uses)
        return OUT_OF_MEMORY(error, "counting columns");
    count_uses(uses, pattern);
    const int32_t threshold = threshold_of(&count, &ties, uses, pattern->cols, most);
    TRY(image_add_array(image, ARRAY_HOT_COLUMNS, count, sizeof(int32_t), error));
    int32_t *hot = image->arrays[ARRAY_HOT_COLUMNS];
    for (int32_t column = 0, n = 0; column < pattern->cols; column++) {
        bool is_hot = uses[column] > threshold || (uses[column] == threshold && ties-- > 0);
        (*aliases)[column] = is_hot ? ~n : column;
        if (is_hot)
            hot[n++] = column;
    }
    return RSBG_OK;
}
