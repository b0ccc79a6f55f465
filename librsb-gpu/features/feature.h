/* A feature is a fact about a pattern. It is found when it is first asked for, and the matrix keeps
 * it for whoever asks next. */
#ifndef RSBG_FEATURES_FEATURE_H
#define RSBG_FEATURES_FEATURE_H

#include "features/view.h"

struct feature {
    size_t size;          /* of the answer, which holds no pointers */
    size_t question_size; /* of what else it depends on; that has no padding */
    /* The answer is zero at first. */
    rsbg_status (*find)(void *answer, const struct view *view, const void *question,
                        rsbg_error *error);
};

/* Threads may ask at once. */
rsbg_status feature_of(void *answer, const struct feature *feature, const struct view *view,
                       const void *question, rsbg_error *error);

/* The same with no copy, for an answer whose size goes with the pattern's. */
rsbg_status feature_in_place(const void **answer, const struct feature *feature, size_t size,
                             const struct view *view, const void *question, rsbg_error *error);

#endif
