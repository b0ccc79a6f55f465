#include "features/feature.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

struct fact {
    struct note note;
    const struct feature *feature;
    unsigned lineage;
    int64_t sample;
    char bytes[]; /* the answer, and then the question */
};

static const struct fact *recall(const struct feature *feature, size_t size,
                                 const struct view *view, const void *question)
{
    for (const struct note *note = view->matrix->notes; note; note = note->next) {
        const struct fact *fact = (const struct fact *)note;
        if (fact->feature == feature && fact->lineage == view->lineage &&
            fact->sample == view->sample &&
            memcmp(fact->bytes + size, question, feature->question_size) == 0)
            return fact;
    }
    return NULL;
}

/* Two threads may both find it, and note the same. */
rsbg_status feature_in_place(const void **answer, const struct feature *feature, size_t size,
                             const struct view *view, const void *question, rsbg_error *error)
{
    const struct fact *known = recall(feature, size, view, question);
    if (known) {
        *answer = known->bytes;
        return RSBG_OK;
    }
    struct fact *fact = allocate_zeroed(1, sizeof *fact + size + feature->question_size);
    if (!fact)
        return OUT_OF_MEMORY(error, "a matrix's features");
    *fact = (struct fact){.feature = feature, .lineage = view->lineage, .sample = view->sample};
    memcpy(fact->bytes + size, question, feature->question_size);
    const rsbg_status status = feature->find(fact->bytes, view, question, error);
    if (status != RSBG_OK) {
        free(fact);
        return status;
    }
    *answer = fact->bytes;
    matrix_note(view->matrix, &fact->note);
    return RSBG_OK;
}

rsbg_status feature_of(void *answer, const struct feature *feature, const struct view *view,
                       const void *question, rsbg_error *error)
{
    const void *kept;
    TRY(feature_in_place(&kept, feature, feature->size, view, question, error));
    memcpy(answer, kept, feature->size);
    return RSBG_OK;
}
