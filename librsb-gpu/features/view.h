/* A matrix as a device is asked to store it: as it is, or as transforms have rewritten it. */
#ifndef RSBG_FEATURES_VIEW_H
#define RSBG_FEATURES_VIEW_H

#include "features/variety.h"
#include "matrix/packing.h"
#include "matrix/remote.h"

/* A bit of a lineage, above those of the transforms. */
enum { LINEAGE_PENDING = 1 << 16 };

struct view {
    const rsbg_matrix *matrix; /* has the values, and keeps the features */
    struct pattern pattern;
    int64_t *origin;               /* each entry's place in the matrix; NULL if it is the same */
    const struct packing *pending; /* a renumbering of the columns that `pattern` has yet to get */
    unsigned lineage;              /* tells the patterns of one matrix apart; 0 for its own */
    int threads;                   /* for work on the pattern */
    int64_t sample; /* about how many entries a feature is worth reading; 0: all that it wants */

    enum symmetry symmetry;
    bool triangle;  /* the entries below the diagonal are to stand for those above it too */
    bool backward;  /* most products will be with its transpose */
    bool scattered; /* neighbouring columns have nothing to do with each other */

    /* What a forecast has seen of the values */
    enum symmetry likely; /* though it is not declared, and is yet to be proved */
    struct variety variety;
    unsigned codecs; /* a bit for each that is worth a forecast */

    /* What the transforms cost */
    int64_t permuted;   /* elements of each vector that a product moves to another order */
    int64_t moved;      /* elements of each vector that it packs */
    double nanoseconds; /* for each entry, to rewrite the pattern on one thread */
};

static inline struct view view_of(const rsbg_matrix *matrix, int threads)
{
    return (struct view){matrix, matrix->pattern, .threads = threads, .symmetry = matrix->symmetry};
}

/* Whether its pattern can be read on a GPU, and perhaps only there. */
static inline bool view_is_remote(const struct view *view)
{
    return !view->lineage && matrix_is_remote(view->matrix);
}

static inline int32_t view_cols(const struct view *view)
{
    return view->pending ? view->pending->cols : view->pattern.cols;
}

#endif
