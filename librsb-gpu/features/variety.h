/* How few bytes a matrix's values could take, from samples of them. Unlike the features of its
 * pattern, this is not kept: the values may change. */
#ifndef RSBG_FEATURES_VARIETY_H
#define RSBG_FEATURES_VARIETY_H

#include "codec/codec.h"
#include "matrix/matrix.h"

/* Shares are of the windows sampled. */
struct variety {
    double floats; /* the share whose values are exactly floats */
    double few;    /* the share with few distinct values off the diagonal */

    /* Of those */
    double distinct;    /* values off the diagonal, in a window */
    double on_diagonal; /* distinct values there, for each entry */
    double repeated;    /* the share of rows whose values off the diagonal an earlier row has */
    bool wild_diagonal; /* it has more distinct values than a small table holds */
    bool constant;      /* all windows hold one and the same value */
};

/* Reads about `sample` entries, or with 0 all that it wants; for most matrices, far fewer. */
rsbg_status variety_of(struct variety *variety, const rsbg_matrix *matrix, int64_t sample,
                       rsbg_error *error);

/* A bit for each exact codec that suits enough of the values. */
unsigned variety_codecs(const struct variety *variety);

#endif
