/* The settings of a call. Their keys, values and meanings are the table in api/options.c. */
#ifndef RSBG_BASE_OPTIONS_H
#define RSBG_BASE_OPTIONS_H

#include "base/constants.h"

#include <rsb-gpu.h>

#include <limits.h>
#include <stdbool.h>

enum { MAX_WIDTHS = 16, MAX_THREADS = 1024 };

enum effort { EFFORT_PREDICT, EFFORT_MEASURE, EFFORT_SEARCH, EFFORT_EXHAUSTIVE };

/* Zero, or an empty text, leaves the choice to the library. */
struct rsbg_options {
    char device[NAME_SIZE];
    double calls; /* products expected */
    double reuse; /* products expected between two updates */
    int threads;
    int ranks; /* processes like this one that share the machine */
    enum isa isa;
    enum effort effort;
    unsigned types;     /* a bit for each rsbg_type; a matrix takes one, training several */
    rsbg_transpose op;  /* the operation to be fastest */
    int vectors;        /* vectors per product, to be fastest and to have workspace for */
    bool calls_unknown; /* start as CSR, and convert once that would have paid */
    bool updates;       /* new values will come: be ready for the first of them */
    bool host_vectors;  /* a GPU's times include the transfers of x and y */
    bool time_upload, time_download; /* or only one of them */
    bool device_vectors;             /* x and y live on a GPU, so device=auto must choose one */
    bool explain;                    /* a prediction shows its calculations */

    /* Tuning */
    int keep;          /* variants that race each other */
    double cutoff;     /* time nothing that is predicted this many times slower than the best */
    double time_limit; /* in seconds, for tuning or training */
    char *cache;       /* a path, in the storage of the caller's options; or NULL */
    bool ignore_contention;
    bool fresh; /* take from the cache only what an unfinished run left */

    /* Training */
    bool quick;
    bool replace; /* also a training that has a better grade */
    int width_count;
    int widths[MAX_WIDTHS];

    /* Pins, which rule variants out */
    char variant[NAME_SIZE];
    char family[NAME_SIZE];
    int r, c;
    bool only_triangle, no_triangle;
    bool no_padding;
    bool repeatable;
    bool no_codecs, no_found_symmetry, no_reordering;
    bool rounds; /* values may be stored as floats */

    rsbg_progress_function *progress;
    void *progress_context;
};

static inline bool expects_updates(const rsbg_options *options)
{
    return options->updates || options->reuse > 0;
}

static inline bool may_find_symmetry(const rsbg_options *options)
{
    return !options->no_found_symmetry && !expects_updates(options);
}

/* The values of the option `op`; indexed by rsbg_transpose. */
extern const char *const transpose_names[RSBG_CONJ_TRANS + 1];

/* `options` itself, or the defaults for NULL. Below api/, options are never NULL. */
const rsbg_options *options_or_defaults(const rsbg_options *options);

/* Reports that `fraction` of the work begun at clock time `start` is done.
 * Fails with RSBG_ERROR_CANCELLED if the caller has had enough. */
rsbg_status progress_report(const rsbg_options *options, const char *stage, double fraction,
                            double start, rsbg_error *error);

/* The same, for work that knows how long it will take. */
rsbg_status progress_count_down(const rsbg_options *options, const char *stage, double fraction,
                                double seconds_left, rsbg_error *error);

__attribute__((format(printf, 2, 3))) void progress_warn(const rsbg_options *options,
                                                         const char *format, ...);

#endif
