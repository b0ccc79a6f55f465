#include "gpu/queue.h"

#include "base/error.h"

#define STAGE_MANNER(name, manner) manner,
static const enum manner manners[] = {STAGES(STAGE_MANNER)};

static struct grid grid_for(const struct gpu *gpu, enum manner manner, int64_t count)
{
    const int64_t most_threads = (int64_t)gpu->properties.multiprocessors * 8 * BLOCK_THREADS;
    if (manner == BY_LONE_THREAD)
        return (struct grid){count, 1, 0};
    const int64_t threads = manner == BY_GROUP     ? count * SLICE_LANES
                            : manner == BY_ENTRIES ? divide_up(count, GROUP_ENTRIES) * SLICE_LANES
                            : manner == BY_FEW_BLOCKS ? min64(count, most_threads)
                                                      : count;
    return (struct grid){divide_up(threads, BLOCK_THREADS), BLOCK_THREADS, 0};
}

void queue_stage(struct queue *queue, enum setup_stage stage, const struct setup *setup,
                 int64_t count)
{
    const struct gpu_module *module = queue->gpu->module;
    struct setup argument = *setup;
    argument.count = count;
    if (queue->status == RSBG_OK && count > 0)
        queue->status = module->launch(module->stage_address(stage),
                                       grid_for(queue->gpu, manners[stage], count), &argument,
                                       queue->stream, queue->error);
}

void queue_clear(struct queue *queue, void *memory, int64_t bytes)
{
    if (queue->status == RSBG_OK && bytes > 0)
        queue->status = queue->gpu->module->clear(memory, bytes, queue->stream, queue->error);
}

void *queue_allocate(struct queue *queue, int64_t bytes)
{
    void *memory = NULL;
    if (queue->status == RSBG_OK)
        queue->status = queue->gpu->module->acquire(RESOURCE_MEMORY, &memory, bytes, queue->error);
    return memory;
}

rsbg_status queue_finish(struct queue *queue)
{
    if (queue->status == RSBG_OK)
        queue->status = queue->gpu->module->finish(queue->stream, queue->error);
    return queue->status;
}

rsbg_status queue_read(struct queue *queue, void *to, const void *from, int64_t bytes)
{
    if (queue->status == RSBG_OK && bytes > 0)
        queue->status =
            queue->gpu->module->copy(to, from, bytes, false, queue->stream, queue->error);
    return queue_finish(queue);
}

/* The sums of the runs lie behind the numbers, and are scanned in turn. */
static void scan(struct queue *queue, int64_t *numbers, int64_t length)
{
    const int64_t runs = length / SCAN_RUN + 1;
    struct setup setup = {.length = length};
    setup.numbers = numbers;
    if (runs > 1) {
        setup.run_sums = numbers + length + 1;
        queue_stage(queue, sum_runs_stage, &setup, runs);
        scan(queue, setup.run_sums, runs);
    }
    queue_stage(queue, spread_sums_stage, &setup, runs);
}

rsbg_status queue_scan(struct queue *queue, int64_t *numbers, int64_t length, int64_t *total)
{
    TRY(queue->status);
    scan(queue, numbers, length);
    return queue_read(queue, total, numbers + length, sizeof *total);
}

void queue_column_uses(struct queue *queue, const struct setup *setup, int64_t runs)
{
    queue_clear(queue, setup->sample.uses, setup->sample.counters * (int64_t)sizeof(uint32_t));
    queue_clear(queue, setup->sample.columns_with, sizeof(uint32_t[MOST_USES + 1]));
    queue_stage(queue, count_uses_stage, setup, runs * SAMPLED_RUN);
    queue_stage(queue, count_columns_stage, setup, setup->sample.counters);
}

struct carving queue_carve(struct queue *queue, carver *lay_out, void *context)
{
    struct carving sizes = {0};
    lay_out(&sizes, context);
    struct carving carving = {queue_allocate(queue, sizes.bytes), 0};
    lay_out(&carving, context);
    return carving;
}
