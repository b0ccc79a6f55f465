#include "gpu/remote.h"

#include "base/error.h"
#include "features/fill.h"
#include "matrix/triangles.h"
#include "matrix/values.h"

#include <stdio.h>
#include <stdlib.h>

static rsbg_status enter_and_do(struct gpu_remote *remote, void *stream, remote_work *work,
                                void *context, rsbg_error *error)
{
    struct queue queue = {&remote->gpu, stream, .error = error};
    int previous;
    TRY(gpu_enter(&remote->gpu, &previous, error));
    return gpu_leave(&remote->gpu, previous, work(remote, &queue, context));
}

rsbg_status gpu_remote_do(struct remote *remote, remote_work *work, void *context,
                          rsbg_error *error)
{
    pthread_mutex_lock(&remote->lock);
    const rsbg_status status =
        enter_and_do((struct gpu_remote *)remote, NULL, work, context, error);
    pthread_mutex_unlock(&remote->lock);
    return status;
}

const struct gpu_remote *gpu_remote_on(const rsbg_matrix *matrix, const struct gpu *gpu)
{
    const struct gpu_remote *remote = (const struct gpu_remote *)matrix->remote;
    return matrix_is_remote(matrix) && !remote->remote.overtaken &&
                   remote->gpu.module == gpu->module && remote->gpu.number == gpu->number
               ? remote
               : NULL;
}

/* ---- Its methods ---- */

static rsbg_status read_pattern(struct gpu_remote *remote, struct queue *queue, void *context)
{
    const struct pattern *to = context, *from = &remote->csr.pattern;
    queue_read(queue, to->row_start, from->row_start, from->rows * (int64_t)sizeof(int64_t));
    return queue_read(queue, to->columns, from->columns,
                      remote->entries * (int64_t)sizeof(int32_t));
}

static rsbg_status fetch_pattern(struct remote *remote, const struct pattern *to, rsbg_error *error)
{
    return enter_and_do((struct gpu_remote *)remote, NULL, read_pattern, (void *)to, error);
}

static rsbg_status read_values(struct gpu_remote *remote, struct queue *queue, void *to)
{
    TRY(remote->gpu.module->wait(remote->ready, queue->error));
    return queue_read(queue, to, remote->csr.values, remote->entries * remote->csr.value_size);
}

static rsbg_status fetch_values(struct remote *remote, void *to, rsbg_error *error)
{
    return enter_and_do((struct gpu_remote *)remote, NULL, read_values, to, error);
}

struct sampling {
    struct neighbours *out;
    int64_t strata;
    uint64_t seed;
};

static rsbg_status sample(struct gpu_remote *remote, struct queue *queue, void *context)
{
    const struct sampling *s = context;
    const struct setup setup = {.source = remote->csr,
                                .sample = {.neighbours = remote->neighbours, .seed = s->seed}};
    queue_stage(queue, find_neighbours_stage, &setup, s->strata);
    return queue_read(queue, s->out, remote->neighbours, s->strata * (int64_t)sizeof *s->out);
}

static rsbg_status find_neighbours(struct remote *remote, struct neighbours *out, int64_t strata,
                                   uint64_t seed, rsbg_error *error)
{
    return gpu_remote_do(remote, sample, &(struct sampling){out, strata, seed}, error);
}

static rsbg_status read_excerpt(struct gpu_remote *remote, struct queue *queue, void *context)
{
    const struct excerpt *to = context;
    const int64_t count = to->shape.windows * to->shape.length;
    const struct setup setup = {.source = remote->csr,
                                .given.numbers = numbers_of(remote->type, remote->csr.values),
                                .sample = {.shape = to->shape, .excerpt = remote->excerpt}};
    TRY(remote->gpu.module->wait(remote->ready, queue->error));
    queue_stage(queue, take_excerpt_stage, &setup, count);
    return queue_read(queue, to->entries, remote->excerpt, count * (int64_t)sizeof *to->entries);
}

static rsbg_status take_excerpt(struct remote *remote, const struct excerpt *to, rsbg_error *error)
{
    return gpu_remote_do(remote, read_excerpt, (void *)to, error);
}

static rsbg_status read_balls(struct gpu_remote *remote, struct queue *queue, void *out)
{
    queue_stage(queue, grow_balls_stage,
                &(struct setup){.source = remote->csr, .sample.balls = remote->balls}, BALLS);
    return queue_read(queue, out, remote->balls, sizeof(struct ball[BALLS]));
}

static rsbg_status grow_balls(struct remote *remote, struct ball *out, rsbg_error *error)
{
    return gpu_remote_do(remote, read_balls, out, error);
}

/* A question about the triangles, for one of two stages. */
struct hearing {
    enum setup_stage stage;
    enum symmetry symmetry;
    double allowance;
    bool holds;
};

static rsbg_status hear(struct hearing *hearing, const struct gpu_remote *remote,
                        struct queue *queue)
{
    const struct setup setup = {.source = remote->csr,
                                .given = {.numbers = numbers_of(remote->type, remote->csr.values),
                                          hearing->symmetry,
                                          hearing->allowance,
                                          remote->verdict}};
    struct verdict verdict;
    queue_clear(queue, remote->verdict, sizeof verdict);
    queue_stage(queue, hearing->stage, &setup, remote->entries);
    TRY(queue_read(queue, &verdict, remote->verdict, sizeof verdict));
    hearing->holds = !verdict.faults && !verdict.imbalance;
    return RSBG_OK;
}

static rsbg_status hear_when_ready(struct gpu_remote *remote, struct queue *queue, void *hearing)
{
    TRY(remote->gpu.module->wait(remote->ready, queue->error));
    return hear(hearing, remote, queue);
}

static rsbg_status prove_symmetry(struct remote *remote, enum symmetry symmetry, bool *holds,
                                  rsbg_error *error)
{
    struct hearing hearing = {compare_triangles_stage, symmetry, .allowance = 0};
    TRY(gpu_remote_do(remote, hear_when_ready, &hearing, error));
    *holds = hearing.holds;
    return RSBG_OK;
}

static void destroy(struct remote *base)
{
    struct gpu_remote *remote = (struct gpu_remote *)base;
    gpu_release(&remote->gpu, RESOURCE_MEMORY, remote->memory);
    gpu_release(&remote->gpu, RESOURCE_EVENT, remote->ready);
    pthread_mutex_destroy(&base->lock);
    free(remote);
}

/* ---- Values ---- */

/* A host's pointer would make a kernel fail, and all later work on the GPU with it. */
static rsbg_status check_place(const struct gpu_remote *remote, const void *array, const char *name,
                               rsbg_error *error)
{
    int number;
    if (remote->gpu.module->locate(array, &number) && number == remote->gpu.number)
        return RSBG_OK;
    return FAIL(error, RSBG_ERROR_ARGUMENT, "the array of %s is not in the memory of %s", name,
                remote->remote.device);
}

/* Waits for the answer, unless there is no symmetry to bear out. Hashes are quicker to tell an
 * exact one. */
static rsbg_status find_symmetry(enum symmetry *symmetry, const struct gpu_remote *remote,
                                 struct queue *queue)
{
    struct hearing exact = {weigh_triangles_stage, *symmetry, .holds = !*symmetry};
    struct hearing near = {compare_triangles_stage, *symmetry,
                           .allowance = rounding_allowance(remote->type)};
    if (!exact.holds)
        TRY(hear(&exact, remote, queue));
    if (!exact.holds)
        TRY(hear(&near, remote, queue));
    *symmetry = exact.holds || near.holds ? *symmetry : SYMMETRY_GENERAL;
    return RSBG_OK;
}

static rsbg_status download_values(struct gpu_remote *remote, struct queue *queue,
                                   rsbg_matrix *matrix)
{
    void *values = allocate(remote->entries, type_size(remote->type));
    rsbg_status status = values ? read_values(remote, queue, values)
                                : OUT_OF_MEMORY(queue->error, "a matrix's values");
    if (status == RSBG_OK)
        status = matrix_set_values(matrix, values, queue->error);
    free(values);
    return status;
}

static rsbg_status take_values(struct gpu_remote *remote, struct queue *queue, void *context)
{
    rsbg_matrix *matrix = context;
    TRY(remote->gpu.module->record(remote->ready, remote->stream = queue->stream, queue->error));
    if (!remote->remote.canonical)
        return download_values(remote, queue, matrix);
    enum symmetry symmetry = matrix->declared;
    remote->remote.lacks_values = true;
    remote->remote.overtaken = false;
    matrix->symmetry = SYMMETRY_GENERAL;
    TRY(find_symmetry(&symmetry, remote, queue));
    matrix->symmetry = symmetry;
    return RSBG_OK;
}

rsbg_status gpu_set_values(rsbg_matrix *matrix, const void *values, void *stream, rsbg_error *error)
{
    struct gpu_remote *remote = (struct gpu_remote *)matrix->remote;
    TRY(check_place(remote, values, "values", error));
    remote->csr.values = values;
    return enter_and_do(remote, stream, take_values, matrix, error);
}

/* ---- Import ---- */

struct import {
    rsbg_matrix **out;
    const struct arrays *arrays;
    struct gpu_remote *remote;
    int threads;
};

static void carve_remote(struct carving *carving, void *context)
{
    const struct arrays *arrays = ((struct import *)context)->arrays;
    struct gpu_remote *remote = ((struct import *)context)->remote;
    struct pattern *pattern = &remote->csr.pattern;
    remote->verdict = carve(carving, 1, sizeof *remote->verdict);
    remote->excerpt =
        carve(carving, min64(arrays->entries, (int64_t)EXCERPT_WINDOWS * LONGEST_WINDOW),
              sizeof *remote->excerpt);
    remote->balls = carve(carving, BALLS, sizeof *remote->balls);
    remote->findings = carve(carving, 1, sizeof *remote->findings);
    remote->neighbours =
        carve(carving, min64(arrays->entries, MOST_STRATA), sizeof *remote->neighbours);
    pattern->row_start = carve(carving, (int64_t)arrays->rows + 1, sizeof(int64_t));
    pattern->columns = arrays->wide || arrays->base
                           ? carve(carving, arrays->entries, sizeof(int32_t))
                           : (int32_t *)arrays->col_indices;
}

/* Sets `canonical` if the rows are in order and bear the symmetry out. */
static rsbg_status inspect(struct import *import, struct queue *queue)
{
    const struct arrays *arrays = import->arrays;
    struct gpu_remote *remote = import->remote;
    remote->memory = queue_carve(queue, carve_remote, import).memory;
    const struct setup setup = {.source = remote->csr,
                                .given = {arrays->row_indices, arrays->col_indices, arrays->wide,
                                          arrays->base, arrays->entries,
                                          .verdict = remote->verdict}};
    const enum symmetry declared = symmetry_for_type(arrays->symmetry, arrays->type);
    enum symmetry symmetry = declared;
    struct verdict verdict;
    queue_clear(queue, remote->verdict, sizeof verdict);
    queue_stage(queue, read_starts_stage, &setup, (int64_t)arrays->rows + 1);
    queue_stage(queue, read_columns_stage, &setup, arrays->entries);
    TRY(queue_read(queue, &verdict, remote->verdict, sizeof verdict));
    if (!verdict.faults)
        TRY(find_symmetry(&symmetry, remote, queue));
    remote->remote.hash = verdict.hash;
    remote->remote.canonical = !verdict.faults && symmetry == declared;
    return RSBG_OK;
}

static rsbg_status create_empty(const struct import *import, rsbg_error *error)
{
    const struct arrays *arrays = import->arrays;
    struct pattern pattern = {arrays->rows, arrays->cols,
                              allocate_zeroed((int64_t)arrays->rows + 1, sizeof(int64_t)),
                              allocate_zeroed(arrays->entries, sizeof(int32_t))};
    if (!pattern.row_start || !pattern.columns) {
        pattern_destroy(&pattern);
        return OUT_OF_MEMORY(error, "a matrix's indices");
    }
    pattern.row_start[pattern.rows] = arrays->entries;
    TRY(matrix_around(import->out, pattern, false, arrays->type, import->threads, error));
    (*import->out)->symmetry = (*import->out)->declared =
        symmetry_for_type(arrays->symmetry, arrays->type);
    import->remote->remote.lacks_pattern = import->remote->remote.lacks_values = true;
    return RSBG_OK;
}

/* The host sorts, sums and mirrors, and says what is wrong. */
static rsbg_status import_on_host(const struct import *import, struct queue *queue)
{
    struct arrays arrays = *import->arrays;
    const int64_t index = arrays.wide ? sizeof(int64_t) : sizeof(int32_t);
    const int64_t bytes[] = {((int64_t)arrays.rows + 1) * index, arrays.entries * index,
                             arrays.entries * (int64_t)type_size(arrays.type)};
    const void **places[] = {&arrays.row_indices, &arrays.col_indices, &arrays.values};
    void *copies[COUNT_OF(places)];
    for (int n = 0; n < COUNT_OF(places); n++) {
        if (!(copies[n] = allocate(bytes[n], 1)))
            queue->status = OUT_OF_MEMORY(queue->error, "a matrix's arrays");
        queue_read(queue, copies[n], *places[n], bytes[n]);
        *places[n] = copies[n];
    }
    arrays.lent = false;
    if (queue->status == RSBG_OK)
        queue->status = matrix_import(import->out, &arrays, import->threads, queue->error);
    for (int n = 0; n < COUNT_OF(places); n++)
        free(copies[n]);
    return queue->status;
}

static rsbg_status import_entered(struct gpu_remote *remote, struct queue *queue, void *context)
{
    struct import *import = context;
    const struct arrays *arrays = import->arrays;
    TRY(check_place(remote, arrays->row_indices, "row starts", queue->error));
    if (arrays->entries) {
        TRY(check_place(remote, arrays->col_indices, "columns", queue->error));
        TRY(check_place(remote, arrays->values, "values", queue->error));
    }
    TRY(remote->gpu.module->acquire(RESOURCE_EVENT, &remote->ready, 0, queue->error));
    TRY(remote->gpu.module->record(remote->ready, queue->stream, queue->error));
    const bool plausible = arrays->rows && arrays->entries && arrays->entries < NO_ORIGIN &&
                           (arrays->symmetry == SYMMETRY_GENERAL || arrays->rows == arrays->cols);
    if (plausible && remote->gpu.properties.own_kernels)
        TRY(inspect(import, queue));
    return remote->remote.canonical ? create_empty(import, queue->error)
                                    : import_on_host(import, queue);
}

rsbg_status gpu_import(rsbg_matrix **out, const struct arrays *arrays, void *stream,
                       const rsbg_options *options, rsbg_error *error)
{
    static const struct remote_methods methods = {fetch_pattern, fetch_values, find_neighbours,
                                                  take_excerpt,  grow_balls,   prove_symmetry,
                                                  destroy};
    struct gpu_remote *remote = allocate(1, sizeof *remote);
    if (!remote)
        return OUT_OF_MEMORY(error, "a matrix");
    *remote = (struct gpu_remote){{&methods, .lock = PTHREAD_MUTEX_INITIALIZER},
                                  .type = arrays->type,
                                  .entries = arrays->entries,
                                  .csr = {{.rows = arrays->rows, .cols = arrays->cols},
                                          arrays->values,
                                          .value_size = (int)type_size(arrays->type)},
                                  .stream = stream};
    rsbg_status status =
        gpu_open_owner(&remote->gpu, remote->remote.device, arrays->row_indices, error);
    if (status == RSBG_OK)
        status =
            enter_and_do(remote, stream, import_entered,
                         &(struct import){out, arrays, remote, machine_threads(options)}, error);
    if (status == RSBG_OK)
        (*out)->remote = &remote->remote;
    else
        destroy(&remote->remote);
    return status;
}
