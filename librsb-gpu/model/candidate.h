/* A variant of a matrix, with what the model expects of it. */
#ifndef RSBG_MODEL_CANDIDATE_H
#define RSBG_MODEL_CANDIDATE_H

#include "base/memory.h"
#include "base/options.h"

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

/* The bytes that one product moves. */
struct traffic {
    double least;    /* the matrix, x and y, once each */
    double expected; /* with the cache misses that the pattern suggests */
    double most;     /* if no read of x ever hit a cache */
    double written;  /* of the expected */
};

struct candidate {
    char name[NAME_SIZE];   /* distinct among all devices; the planner builds from it */
    char family[NAME_SIZE]; /* "blocks" for the 64 unrollings, "csr", "slices", ... */
    char device[NAME_SIZE];
    int r, c;
    int threads;     /* the best count; 0 on a GPU */
    bool triangle;   /* stores one triangle */
    bool padded;     /* may store zeros */
    bool repeatable; /* gives the same bits on every call */
    bool baseline;   /* plain CSR, which speed-ups and "keep CSR" refer to */

    double fill;
    double bytes;
    struct traffic traffic;
    double seconds;   /* of one product */
    double low, high; /* nine measurements in ten should fall between them */
    double build_seconds;
    double update_seconds; /* of new values; 0 if that was not trained */
    double dense_mflops;   /* the kernel's rate on long rows, for the classic rule: rate / fill */
    enum limit limit;
};

struct candidates {
    struct candidate *items;
    int64_t count, capacity;
};

static inline bool candidates_add(struct candidates *list, const struct candidate *candidate)
{
    if (!reserve(&list->items, &list->capacity, list->count + 1, sizeof *candidate))
        return false;
    list->items[list->count++] = *candidate;
    return true;
}

#endif
