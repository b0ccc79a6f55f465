#include "features/variety.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"
#include "codec/dictionary.h"
#include "features/excerpt.h"

#include <stdlib.h>

enum { GLANCE = 24, SHORTEST_WINDOW = 256, TAME_DIAGONAL = 8 };

/* A glance at a table's worth of values, in random order, finds 70% of them distinct. */
static const double distinct_in_a_glance = 0.85, least_share = 0.25;

struct counter {
    struct dictionary dictionary;
    struct number *items; /* room for a window, or for a whole glance */
    bool failed;
};

static int32_t count_distinct(struct counter *counter, int64_t count)
{
    counter->failed |= !dictionary_encode(&counter->dictionary, counter->items, count,
                                          sizeof *counter->items, LONGEST_WINDOW);
    return counter->dictionary.count;
}

enum part { OFF_DIAGONAL = 1, ON_DIAGONAL = 2, EVERYWHERE = 3 };

static int32_t distinct_values(struct counter *counter, const struct excerpt_entry *entries,
                               int64_t length, enum part part)
{
    int64_t count = 0;
    for (const struct excerpt_entry *entry = entries; entry < entries + length; entry++)
        if (part & (entry->row == entry->column ? ON_DIAGONAL : OFF_DIAGONAL))
            counter->items[count++] = entry->value;
    return count_distinct(counter, count);
}

/* Of the rows that lie wholly in the window, each known by a hash of its values. */
static double repeated_rows(struct counter *counter, const struct excerpt_entry *entries,
                            int64_t length)
{
    int64_t rows = 0;
    uint64_t hash = 0;
    for (const struct excerpt_entry *entry = entries + 1; entry < entries + length; entry++) {
        if (entry->row != entry[-1].row && entry[-1].row != entries->row)
            counter->items[rows++] = (struct number){{(double)(hash >> 12)}};
        hash = entry->row != entry[-1].row ? 0 : hash;
        for (int part = 0; part < 2 && entry->row != entry->column; part++)
            hash = random_bits(bits_of_double(entry->value.part[part]), hash);
    }
    return rows ? 1 - count_distinct(counter, rows) / (double)rows : 0;
}

static double share_of_floats(const struct excerpt *excerpt)
{
    const struct excerpt_shape shape = excerpt->shape;
    int64_t windows = 0;
    for (int64_t first = 0; first < shape.windows * shape.length; first += shape.length) {
        bool floats = true;
        for (int64_t n = first; floats && n < first + shape.length; n++)
            floats = survives_as_float(excerpt->entries[n].value.part[0], CODEC_FLOAT) &&
                     survives_as_float(excerpt->entries[n].value.part[1], CODEC_FLOAT);
        windows += floats;
    }
    return (double)windows / (double)max64(shape.windows, 1);
}

static bool is_constant(const struct excerpt *excerpt)
{
    const struct excerpt_entry *entries = excerpt->entries;
    bool same = true;
    for (int64_t n = 0; same && n < 2 * excerpt->shape.windows * excerpt->shape.length; n++)
        same = bits_of_double(entries[n / 2].value.part[n % 2]) ==
               bits_of_double(entries->value.part[n % 2]);
    return same;
}

static void count_values(struct variety *variety, struct counter *counter,
                         const struct excerpt *excerpt)
{
    const int64_t length = excerpt->shape.length;
    double windows = 0, distinct = 0, on_diagonal = 0, repeated = 0;
    for (int64_t n = 0; n < excerpt->shape.windows; n++) {
        const struct excerpt_entry *window = excerpt->entries + n * length;
        const int32_t values = distinct_values(counter, window, length, OFF_DIAGONAL);
        if (values > min64(TABLE_VALUES, 2 * length / 3))
            continue;
        windows++;
        distinct += values;
        on_diagonal += distinct_values(counter, window, length, ON_DIAGONAL);
        repeated += repeated_rows(counter, window, length);
    }
    if (windows > 0)
        *variety = (struct variety){variety->floats,     windows / (double)excerpt->shape.windows,
                                    distinct / windows,  on_diagonal / windows / (double)length,
                                    repeated / windows,  on_diagonal / windows > TAME_DIAGONAL,
                                    is_constant(excerpt)};
}

static rsbg_status sample_values(struct variety *variety, struct counter *counter,
                                 struct excerpt *excerpt, const rsbg_matrix *matrix, int64_t length,
                                 rsbg_error *error)
{
    TRY(excerpt_take(excerpt, matrix, GLANCE, false, error));
    const int64_t seen = excerpt->shape.windows * excerpt->shape.length;
    const bool repeats = distinct_values(counter, excerpt->entries, seen, EVERYWHERE) <
                         distinct_in_a_glance * (double)seen;
    if (repeats) {
        free(excerpt->entries);
        TRY(excerpt_take(excerpt, matrix, length, false, error));
        count_values(variety, counter, excerpt);
    }
    variety->floats = type_is_single(matrix->type) ? 0 : share_of_floats(excerpt);
    return counter->failed ? OUT_OF_MEMORY(error, "a sample") : RSBG_OK;
}

rsbg_status variety_of(struct variety *variety, const rsbg_matrix *matrix, int64_t sample,
                       rsbg_error *error)
{
    const int64_t length = sample
                               ? clamp64(sample / EXCERPT_WINDOWS, SHORTEST_WINDOW, LONGEST_WINDOW)
                               : LONGEST_WINDOW;
    struct counter counter = {.items = allocate(length, sizeof *counter.items)};
    struct excerpt excerpt = {0};
    *variety = (struct variety){0};
    const rsbg_status status =
        counter.items ? sample_values(variety, &counter, &excerpt, matrix, length, error)
                      : OUT_OF_MEMORY(error, "a sample");
    free(excerpt.entries);
    free(counter.items);
    dictionary_destroy(&counter.dictionary);
    return status;
}

unsigned variety_codecs(const struct variety *variety)
{
    return (unsigned)variety->constant << CODEC_CONSTANT |
           (unsigned)(variety->few >= least_share) << CODEC_TABLE |
           (unsigned)(variety->floats >= least_share) << CODEC_FLOAT;
}
