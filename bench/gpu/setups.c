#include "setups.h"

#include "base/clock.h"
#include "gpu/gpu.h"
#include "plan/plan.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

enum { TURNS = 5, UPDATES = 10 };

struct bench {
    const struct race *race;
    const rsbg_profile *profile;
    rsbg_options options;
    const struct gpu_module *module;
    void *here[3], *there[3]; /* starts, columns and values */
    int64_t bytes[3];
    rsbg_matrix *matrix;
    rsbg_plan *plan;
};

typedef void timed(struct bench *bench);

static void finish(const struct bench *bench)
{
    rsbg_error error;
    require(bench->module->wait(NULL, &error), &error);
}

static void copy_arrays(struct bench *bench)
{
    rsbg_error error;
    for (int n = 0; n < 3; n++)
        require(bench->module->copy(bench->there[n], bench->here[n], bench->bytes[n], true, NULL,
                                    &error),
                &error);
}

static unsigned flags_of(const rsbg_matrix *a)
{
    static const unsigned of_symmetry[] = {0, RSBG_SYMMETRIC, RSBG_HERMITIAN, RSBG_SKEW};
    return RSBG_BORROW | of_symmetry[a->symmetry];
}

static void make_plan(struct bench *bench)
{
    rsbg_error error;
    require(rsbg_plan_create(&bench->plan, bench->matrix, bench->profile, &bench->options, &error),
            &error);
}

static void plan_from_device(struct bench *bench)
{
    const rsbg_matrix *a = bench->race->ranking.matrix;
    rsbg_error error;
    require(rsbg_matrix_from_device_csr(&bench->matrix, a->type, a->pattern.rows, a->pattern.cols,
                                        rsbg_matrix_entries(a), bench->there[0], bench->there[1],
                                        bench->there[2], flags_of(a), NULL, &bench->options,
                                        &error),
            &error);
    make_plan(bench);
}

static void plan_from_host(struct bench *bench)
{
    const rsbg_matrix *a = bench->race->ranking.matrix;
    rsbg_error error;
    require(rsbg_matrix_from_arrays(&bench->matrix, RSBG_CSR, a->type, a->pattern.rows,
                                    a->pattern.cols, rsbg_matrix_entries(a), bench->here[0],
                                    bench->here[1], bench->here[2], flags_of(a), &bench->options,
                                    &error),
            &error);
    make_plan(bench);
}

static void update(struct bench *bench)
{
    rsbg_error error;
    for (int n = 0; n < UPDATES; n++) {
        require(rsbg_matrix_set_device_values(bench->matrix, bench->there[2], NULL, &error),
                &error);
        require(rsbg_plan_update(bench->plan, bench->matrix, &error), &error);
    }
}

static void check_and_forget(struct bench *bench)
{
    rsbg_error error;
    if (bench->plan)
        require(rig_check(&(struct rig){bench->plan->engine, bench->race->workload}, &error),
                &error);
    rsbg_plan_free(bench->plan);
    rsbg_matrix_free(bench->matrix);
    bench->plan = NULL;
    bench->matrix = NULL;
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_seconds(struct bench *bench, timed *prepare, timed *work)
{
    double times[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        if (prepare)
            prepare(bench);
        finish(bench);
        const double start = clock_seconds();
        work(bench);
        finish(bench);
        times[turn] = clock_seconds() - start;
        check_and_forget(bench);
    }
    qsort(times, TURNS, sizeof *times, ascending);
    return times[TURNS / 2];
}

static void make_arrays(struct bench *bench, const rsbg_matrix *a)
{
    const int64_t counts[] = {a->pattern.rows + 1, rsbg_matrix_entries(a), rsbg_matrix_entries(a)};
    rsbg_error error;
    for (int n = 0; n < 3; n++) {
        bench->bytes[n] = counts[n] * (int64_t)(n < 2 ? sizeof(int32_t) : type_size(a->type));
        if (!(bench->here[n] = allocate(bench->bytes[n], 1)))
            err(EXIT_FAILURE, "CSR arrays");
        require(bench->module->acquire(RESOURCE_MEMORY, &bench->there[n], bench->bytes[n], &error),
                &error);
    }
    require(rsbg_matrix_export(a, bench->here[0], bench->here[1], bench->here[2], 0, &error),
            &error);
}

/* The peer is charged only for its conversion and analysis, and not for our look at the matrix. */
static double time_peer(struct bench *bench, const struct candidate *peer)
{
    struct ranking ranking = bench->race->ranking;
    double least = INFINITY;
    rsbg_error error;
    plan_from_device(bench);
    ranking.matrix = bench->matrix;
    for (int turn = 0; turn < TURNS; turn++) {
        struct engine *engine;
        const double start = clock_seconds();
        require(ranking_build(&ranking, peer, &engine, &error), &error);
        least = fmin(least, clock_seconds() - start);
        engine_destroy(engine);
    }
    check_and_forget(bench);
    return least;
}

struct setups setups_time(const struct race *race, const rsbg_profile *profile,
                          const rsbg_options *options)
{
    const struct gpu *gpu = race->ranking.site.device.gpu;
    const struct runner *peer = race_best(race, true);
    struct bench bench = {race, profile, *options, .module = gpu->module};
    struct setups setups;
    int previous;
    rsbg_error error;
    require(gpu_enter(gpu, &previous, &error), &error);
    make_arrays(&bench, race->ranking.matrix);
    setups.copy = median_seconds(&bench, NULL, copy_arrays);
    setups.from_device = median_seconds(&bench, NULL, plan_from_device);
    setups.from_host = median_seconds(&bench, NULL, plan_from_host);
    setups.peer = peer ? time_peer(&bench, peer->candidate) : NAN;
    bench.options.updates = true;
    setups.update = median_seconds(&bench, plan_from_device, update) / UPDATES;
    for (int n = 0; n < 3; n++) {
        free(bench.here[n]);
        gpu->module->release(RESOURCE_MEMORY, bench.there[n]);
    }
    gpu_leave(gpu, previous, RSBG_OK);
    return setups;
}
