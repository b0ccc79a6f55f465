/* What a layout of a pattern would come to, found by cutting and encoding a few windows of it. */
#ifndef RSBG_CPU_RSB_SURVEY_H
#define RSBG_CPU_RSB_SURVEY_H

#include "cpu/rsb/encode.h"
#include "cpu/rsb/tree.h"

enum { SURVEY_WINDOWS = 32, SURVEY_DRAFTS = 16, REGIONS_DOWN = 8, REGIONS_ACROSS = 4 };

/* Parts of the matrix that are taken to choose their format as one. */
enum { REGIONS = REGIONS_DOWN * REGIONS_ACROSS };

struct subject {
    const struct pattern *pattern;
    const struct packing *packing; /* NULL: the columns stay as they are */
    bool triangle;
    struct limits limits;
    int threads;
    int64_t sample; /* as in a view */
};

struct specimen {
    struct tile tile;
    int64_t first_run;
    double weight;        /* entries of the matrix for each of its own */
    int64_t leaf_entries; /* of the leaves that it stands for */
    int region;
    struct tally tally; /* in the format last tried */
};

struct survey {
    double entries, runs, leaves; /* in the whole layout */
    double visits; /* of a leaf to a stretch of STRIP rows, which is about a cache line of y */
    struct specimen *specimens;
    int64_t count, capacity;
    int64_t sampled; /* entries */
    struct run *all_runs;
    int64_t run_count, run_capacity;
    int32_t *packed_windows[SURVEY_WINDOWS]; /* their columns */
    int threads;
    struct {
        struct draft draft;
        char apart[CACHE_LINE]; /* from the next thread's */
    } drafts[SURVEY_DRAFTS];
};

/* The survey must be destroyed even if this fails. */
rsbg_status survey_take(struct survey *survey, const struct subject *subject, rsbg_error *error);
void survey_destroy(struct survey *survey);

rsbg_status survey_tally(struct tally regions[REGIONS], struct survey *survey, struct format format,
                         rsbg_error *error);

#endif
