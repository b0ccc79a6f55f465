#include "plan/pace.h"

#include "generate/generate.h"
#include "measure/timing.h"
#include "transform/chain.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_LEADERS = 16 };

/* Its measured over its predicted time. */
static rsbg_status find_lag(double *lag, const struct problem *problem,
                            const struct candidate *candidate, struct workload *workload,
                            rsbg_error *error)
{
    const struct protocol protocol = {8, 40e-6};
    struct engine *engine;
    struct timing timing = {0};
    TRY(problem_build(&engine, problem, candidate->variant, candidate->fill, error));
    const rsbg_status status = measure_product(&timing, engine, workload, protocol, error);
    engine_destroy(engine);
    *lag = timing.fastest / candidate->seconds;
    return status;
}

static int compare_lags(const void *left, const void *right)
{
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

/* The best variant of each encoding that is not hopeless. Other work only slows them, and so does a
 * matrix that does not suit them, so the pace is that of the faster half. */
static rsbg_status time_leaders(double *pace, const struct problem *problem,
                                const struct candidates *all, struct workload *workload,
                                rsbg_error *error)
{
    const double most_fill = 1.5;
    double lags[MOST_LEADERS] = {1};
    size_t count = 0;
    for (const struct candidate *next = all->items; next < all->items + all->count; next++) {
        bool leads = next->fill < most_fill;
        for (const struct candidate *other = all->items; other < all->items + all->count; other++)
            leads &= other->variant.encoding != next->variant.encoding ||
                     other->seconds >= next->seconds;
        if (leads && count < MOST_LEADERS)
            TRY(find_lag(&lags[count++], problem, next, workload, error));
    }
    qsort(lags, count, sizeof *lags, compare_lags);
    *pace = lags[count / 3];
    return RSBG_OK;
}

/* On one thread, with a band that is too large for the first-level cache. */
static rsbg_status probe(double *pace, struct device device, rsbg_type type, rsbg_error *error)
{
    const struct recipe recipe = {GRAPH_BAND,  type,   .rows = 600, .degree = 6,
                                  .reach = 64, .r = 3, .c = 3};
    const rsbg_options options = {.threads = 1, .no_codecs = true, .no_reordering = true};
    struct candidates all = {0};
    struct workload *workload = NULL;
    rsbg_matrix *matrix;
    device.threads = device.ranks = 1;
    TRY(matrix_generate(&matrix, &recipe, 1, error));
    const struct problem problem = {matrix, &options, &device, .frugal = true};
    rsbg_status status = transforms_forecast(&all, &problem, error);
    if (status == RSBG_OK)
        status = workload_create(&workload, matrix, &options, error);
    if (status == RSBG_OK)
        status = time_leaders(pace, &problem, &all, workload, error);
    workload_destroy(workload);
    free(all.items);
    matrix_destroy(matrix);
    return status;
}

rsbg_status pace_of(double *pace, const struct device *device, rsbg_type type,
                    const rsbg_options *options, rsbg_error *error)
{
    static _Atomic double known[ISA_COUNT][TYPE_COUNT];
    *pace = 1;
    if (!names_cpu(options->device) || !device->methods->syllabus->count)
        return RSBG_OK;
    if ((*pace = known[device->isa][type]) == 0)
        TRY(probe(pace, *device, type, error));
    known[device->isa][type] = *pace;
    return RSBG_OK;
}

static void slow_down(struct candidate *candidate, double pace)
{
    double *const times[] = {&candidate->seconds,        &candidate->interval.low,
                             &candidate->interval.high,  &candidate->estimate.known,
                             &candidate->build_seconds,  &candidate->update_seconds,
                             &candidate->moving_seconds, &candidate->bsr_seconds};
    for (int n = 0; n < COUNT_OF(times); n++)
        *times[n] *= pace;
    for (int term = 0; term < MOST_TERMS; term++)
        candidate->estimate.weights.of[term] *= pace;
    candidate->dense_mflops /= pace;
}

rsbg_status ranking_take_pace(struct ranking *ranking, rsbg_error *error)
{
    double pace;
    if (ranking->site.calibration)
        return RSBG_OK;
    TRY(pace_of(&pace, &ranking->site.device, ranking->matrix->type, &ranking->options, error));
    for (int64_t n = 0; n < ranking->candidates.count; n++)
        slow_down(&ranking->candidates.items[n], pace);
    slow_down(&ranking->if_declared, pace);
    return RSBG_OK;
}
