/* A place where products run, and what ranking, tuning and training ask of it. */
#ifndef RSBG_METHOD_DEVICE_H
#define RSBG_METHOD_DEVICE_H

#include "base/arithmetic.h"
#include "base/error.h"
#include "matrix/remote.h"
#include "method/candidate.h"
#include "method/engine.h"

#include <string.h>

struct device {
    const struct device_methods *methods;
    char name[NAME_SIZE]; /* "cpu", "hip:0", "cuda:1" */
    struct identity identity;
    int64_t memory;         /* bytes */
    struct machine machine; /* these two for the CPU only */
    enum isa isa;
    int threads;     /* on the host */
    int ranks;       /* processes that share the machine; 0 is as 1 */
    struct gpu *gpu; /* NULL for the CPU, and for a GPU that is known only from a profile */
};

struct problem {
    const rsbg_matrix *matrix;
    const rsbg_options *options;
    const struct device *device;
    const struct calibration *calibration; /* NULL: the built-in model */
    bool ignores_symmetry;
    enum symmetry proved; /* of a matrix that is general, for a variant that stores a triangle */
    /* Only the winner is wanted, so no more is looked at than it is likely to repay. */
    bool frugal;
    const struct candidate *leader; /* for a transform: the fastest forecast so far, if any */
};

/* What the sizes of a matrix tell, before any of it is read. */
struct appraisal {
    struct variant baseline; /* which takes no time to build */
    double product_seconds;  /* with that */
    double setup_seconds;    /* of choosing and building another, at least */
};

struct device_methods {
    /* `name` is a value of the option `device`. Fails with the reason if there is no such one. */
    rsbg_status (*open)(struct device *device, const char *name, const rsbg_options *options,
                        rsbg_error *error);
    /* Engines built on the device stay usable. May be NULL. */
    void (*close)(struct device *device);
    /* Adds a map for each device of its kind, or one with `available` false and a `reason`. */
    rsbg_status (*describe)(rsbg_record *list, rsbg_error *error);

    const struct encoding *const *encodings; /* ends with NULL */
    unsigned weighed;   /* the transforms that it offers unasked, where they may pay */
    unsigned implied;   /* those that it always makes where they may pay, and does not name */
    bool reads_pending; /* its forecasts can do with a view whose renumbering is pending */

    struct appraisal (*appraise)(const struct problem *problem); /* may be NULL */
    /* Appends, in any order, those of `variants` that it offers for the view, each with those
     * of the view's codecs that it has kernels for, and `pin` if that is
     * not NULL. For a frugal problem it may leave out all that cannot win. The option `threads` is
     * obeyed here; the caller applies the other pins. */
    rsbg_status (*forecast)(struct candidates *candidates, const struct problem *problem,
                            const struct view *view, struct variants variants,
                            const struct variant *pin, rsbg_error *error);
    /* `fill` is a guess. `*out` starts as NULL, and is to be destroyed after a failure too. */
    rsbg_status (*build)(struct engine **out, const struct problem *problem, struct variant variant,
                         double fill, rsbg_error *error);

    const struct syllabus *syllabus;
};

static inline struct variants device_variants(const struct device *device, unsigned transforms)
{
    return (struct variants){device->methods->encodings, device->identity.kind,
                             .transforms = transforms};
}

static inline rsbg_status device_open(struct device *device, const struct device_methods *methods,
                                      const char *name, const rsbg_options *options,
                                      rsbg_error *error)
{
    device->methods = methods;
    return methods->open(device, name, options, error);
}

static inline void device_close(struct device *device)
{
    if (device->methods && device->methods->close)
        device->methods->close(device);
}

/* Brings a remote matrix to the host, unless it is on this very device. */
static inline rsbg_status device_reach(const struct device *device, const rsbg_matrix *matrix,
                                       rsbg_error *error)
{
    const bool there =
        matrix->remote && device->gpu && strcmp(matrix->remote->device, device->name) == 0;
    return there ? RSBG_OK : matrix_fetch(matrix, error);
}

static inline rsbg_status problem_build(struct engine **out, const struct problem *problem,
                                        struct variant variant, double fill, rsbg_error *error)
{
    *out = NULL;
    rsbg_status status = problem->device->methods->build(out, problem, variant, fill, error);
    if (status != RSBG_OK) {
        engine_destroy(*out);
        *out = NULL;
    }
    return status;
}

/* A frugal problem's features read one entry in so many, which takes a few products' time. */
enum { THINNEST_SAMPLE = 48, SMALLEST_SAMPLE = 1024 };

/* With a symmetry, all products are with the matrix itself. */
static inline struct view problem_view(const struct problem *problem)
{
    struct view view = view_of(problem->matrix, problem->device->threads);
    if (problem->ignores_symmetry || problem->proved)
        view.symmetry = problem->proved;
    view.backward = problem->options->op != RSBG_NO_TRANS && view.symmetry == SYMMETRY_GENERAL;
    if (problem->frugal)
        view.sample = max64(pattern_entries(&view.pattern) / THINNEST_SAMPLE, SMALLEST_SAMPLE);
    return view;
}

#endif
