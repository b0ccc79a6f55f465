/* The arrays of the vendors' variants: CSR as it is, and the others by the vendor's conversions. */
#include "base/error.h"
#include "base/scalar.h"
#include "gpu/resident.h"

void library_release_arrays(const struct gpu *gpu, const struct library_matrix *a)
{
    gpu->module->release(RESOURCE_MEMORY, a->rows);
    gpu->module->release(RESOURCE_MEMORY, a->columns);
    gpu->module->release(RESOURCE_MEMORY, a->values);
}

static void copy_within(struct queue *queue, void *to, const void *from, int64_t count, size_t size)
{
    queue_stage(queue, gather_values_stage,
                &(struct setup){.source = {.values = from, .value_size = (int)size}, to}, count);
}

static rsbg_status put_pattern(struct library_matrix *csr, struct queue *queue,
                               struct channel *channel, const struct pattern *pattern,
                               const struct gpu_remote *remote)
{
    const int64_t starts = (int64_t)pattern->rows + 1;
    csr->rows = queue_allocate(queue, starts * (int64_t)sizeof(int32_t));
    csr->columns = queue_allocate(queue, csr->entries * (int64_t)sizeof(int32_t));
    csr->values = queue_allocate(queue, csr->entries * (int64_t)type_size(csr->type));
    TRY(queue->status);
    if (remote) {
        const struct pattern *there = &remote->csr.pattern;
        queue_stage(queue, narrow_starts_stage,
                    &(struct setup){.numbers = there->row_start, .vendor_starts = csr->rows},
                    starts);
        copy_within(queue, csr->columns, there->columns, csr->entries, sizeof(int32_t));
        return queue->status;
    }
    TRY(channel_upload(
        channel, csr->rows,
        (struct host_items){pattern->row_start, sizeof(int32_t), starts, .narrows = true},
        queue->error));
    return channel_upload(
        channel, csr->columns,
        (struct host_items){pattern->columns, sizeof(int32_t), .count = csr->entries},
        queue->error);
}

/* Arrays that are there already get only the values. */
static rsbg_status put_csr(struct library_matrix *csr, struct queue *queue, struct channel *channel,
                           const struct view *view)
{
    const struct gpu_remote *remote =
        view->lineage ? NULL : gpu_remote_on(view->matrix, queue->gpu);
    const size_t size = type_size(csr->type);
    if (!remote)
        TRY(matrix_fetch(view->matrix, queue->error));
    if (!csr->values)
        TRY(put_pattern(csr, queue, channel, &view->pattern, remote));
    if (remote) {
        copy_within(queue, csr->values, remote->csr.values, csr->entries, size);
        return queue->status;
    }
    TRY(channel_upload(
        channel, csr->values,
        (struct host_items){view->matrix->values, size, csr->entries, .origin = view->origin},
        queue->error));
    return channel_finish(channel, queue->error);
}

/* COO has the columns and values of CSR, and so needs no conversion for new ones. */
static rsbg_status convert(struct library_matrix *a, struct library_matrix *csr,
                           struct queue *queue)
{
    if (a->format == VENDOR_COO) {
        a->columns = csr->columns;
        a->values = csr->values;
        csr->columns = csr->values = NULL;
    }
    TRY(queue->gpu->module->library->convert(a, csr, queue->stream, queue->error));
    return queue_finish(queue);
}

static int64_t bytes_of(const struct library_matrix *a)
{
    const int64_t blocks = a->stored / a->r / a->c;
    const int64_t rows = a->format == VENDOR_COO   ? blocks
                         : a->format == VENDOR_ELL ? 0
                                                   : a->block_rows + 1;
    return a->stored * (int64_t)type_size(a->type) + (blocks + rows) * (int64_t)sizeof(int32_t);
}

rsbg_status library_fill(struct resident *resident, struct queue *queue, const struct view *view)
{
    struct library_matrix *a = &resident->library;
    struct channel *channel = &resident->shop->channel;
    const int64_t entries = pattern_entries(&view->pattern);
    rsbg_status status;
    if (entries > INT32_MAX)
        return FAIL(queue->error, RSBG_ERROR_LIMIT,
                    "%lld entries are too many for the vendor's 32-bit indices",
                    (long long)entries);
    if (!a->values)
        *a = library_matrix_of(resident, entries, entries);
    if (a->format == VENDOR_CSR || (a->format == VENDOR_COO && a->values)) {
        status = put_csr(a, queue, channel, view);
    } else {
        struct library_matrix csr = {
            VENDOR_CSR, .type = a->type,    view->pattern.rows, view->pattern.cols, 1,
            1,          .entries = entries, .stored = entries};
        status = put_csr(&csr, queue, channel, view);
        if (status == RSBG_OK)
            status = convert(a, &csr, queue);
        library_release_arrays(queue->gpu, &csr);
    }
    resident->image.values = a->values;
    resident->image.stored = a->stored;
    resident->engine.bytes = bytes_of(a);
    return status;
}
