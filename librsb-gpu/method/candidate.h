/* A variant of a matrix, with what the model expects of it. */
#ifndef RSBG_METHOD_CANDIDATE_H
#define RSBG_METHOD_CANDIDATE_H

#include "base/memory.h"
#include "method/variant.h"
#include "model/weights.h"

enum limit {
    LIMIT_BANDWIDTH,
    LIMIT_ARITHMETIC,
    LIMIT_GATHERS,
    LIMIT_SHORT_ROWS,
    LIMIT_IMBALANCE,
    LIMIT_LAUNCH, /* of a kernel, or of a team of threads */
    LIMIT_TRANSFERS,
    LIMIT_COUNT
};

extern const char *const limit_names[LIMIT_COUNT];

/* The bytes that one product moves. */
struct traffic {
    double least;    /* the matrix, x and y, once each */
    double expected; /* with the cache misses that the pattern suggests */
    double most;     /* if no read of x ever hit a cache */
    double written;  /* of the expected */
};

/* How a prediction has used a curve. All zero if it had no need of one. */
struct reading {
    const struct curve *curve; /* in the calibration; NULL where a count stood in for it */
    double width;              /* x */
    double read_at;            /* the nearest to x that the samples span */
    double mflops;
};

struct candidate {
    struct variant variant; /* with the best number of threads */
    char name[NAME_SIZE];   /* the variant's, which is distinct among all devices */
    int r, c;               /* of most of its blocks */
    bool padded;            /* may store zeros */
    bool repeatable;        /* gives the same bits on every call */
    bool baseline;          /* plain CSR, which speed-ups and "keep CSR" refer to */

    double fill;
    double bytes;
    struct traffic traffic;
    double seconds; /* of one product */
    struct interval interval;
    struct estimate estimate;              /* that the seconds come from */
    struct reading readings[REGIME_COUNT]; /* for the kernel that takes most of its time */
    double build_seconds;
    double update_seconds; /* of new values */
    double moving_seconds; /* of a product, that go to moving x and y to another order and back */
    double order_seconds;  /* the most that a better order could save of one, with those moves */
    double bsr_seconds;    /* of the same blocks in a solver's own format; 0 if it has no such */
    double dense_mflops;   /* the kernel's rate on long rows, for the classic rule: rate / fill */
    enum limit limit;
};

struct candidates {
    struct candidate *items;
    int64_t count, capacity;
};

/* A new last one, which is named and otherwise zero; NULL if memory has run out. */
static inline struct candidate *candidates_add(struct candidates *list, struct variant variant)
{
    if (!reserve(&list->items, &list->capacity, list->count + 1, sizeof *list->items))
        return NULL;
    struct candidate *candidate = &list->items[list->count++];
    *candidate = (struct candidate){variant, .r = variant.r, .c = variant.c};
    variant_name(candidate->name, variant);
    return candidate;
}

static inline const char *candidate_family(const struct candidate *candidate)
{
    return candidate->variant.encoding->family;
}

static inline bool stores_triangle(const struct candidate *candidate)
{
    return candidate->variant.transforms & TRANSFORM_MIRROR;
}

/* Whether the pins allow it. */
bool candidate_is_allowed(const struct candidate *candidate, const rsbg_options *pins);

/* What ranks: a product's time, and its shares of the build and of an update. */
static inline double cost_per_call(const rsbg_options *options, double seconds,
                                   double build_seconds, double update_seconds)
{
    return seconds + (options->calls > 0 ? build_seconds / options->calls : 0) +
           (options->reuse > 0 ? update_seconds / options->reuse : 0);
}

static inline double candidate_cost(const struct candidate *candidate, const rsbg_options *options)
{
    return cost_per_call(options, candidate->seconds, candidate->build_seconds,
                         candidate->update_seconds);
}

#endif
