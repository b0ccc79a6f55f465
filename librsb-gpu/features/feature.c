#include "features/feature.h"

#include "base/error.h"

#include <string.h>

struct fact {
    struct note note;
    const struct feature *feature;
    unsigned lineage;
    int64_t sample;
    char bytes[]; /* the answer, and then the question */
};

static const struct fact *recall(const struct feature *feature, const struct view *view,
                                 const void *question)
{
    for (const struct note *note = view->matrix->notes; note; note = note->next) {
        const struct fact *fact = (const struct fact *)note;
        if (fact->feature == feature && fact->lineage == view->lineage && fact->sample == view->sample &&
            memcmp(fact->bytes + feature->size, question, feature->question_size) == 0)
            return fact;
    }
    return NULL;
}

/* Two threads may both find it, and note the same. */
rsbg_status feature_of(void *answer, const struct feature *feature, const struct view *view,
                       const void *question, rsbg_error *error)
{
    const struct fact *known = recall(feature, view, question);
    if (known) {
        memcpy(answer, known->bytes, feature->size);
        return RSBG_OK;
    }
    TRY(feature->find(memset(answer, 0, feature->size), view, question, error));
    struct fact *fact = allocate(1, sizeof *fact + feature->size + feature->question_size);
    if (!fact)
        return OUT_OF_MEMORY(error, "a matrix's features");
    *fact = (struct fact){.feature = feature, .lineage = view->lineage, .sample = view->sample};
    memcpy(fact->bytes, answer, feature->size);
    memcpy(fact->bytes + feature->size, question, feature->question_size);
    matrix_note(view->matrix, &fact->note);
    return RSBG_OK;
}
