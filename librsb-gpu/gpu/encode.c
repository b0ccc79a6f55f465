/* The stages in their order. The host reads back only the counts that size the next. */
#include "gpu/encode.h"

#include "base/error.h"
#include "base/scalar.h"

enum { SAMPLED_ENTRIES = 4 << 20, LEAST_USES = 2, KINDS = MAX_BLOCK * (MAX_SPLIT + 1) };

struct encoder {
    struct queue *queue;
    const struct order *order;
    struct image *image;
    struct setup setup;
    int32_t *firsts; /* room for the blocks */
    int64_t blocks, slices, words;
    void *workspace;
    void *whole_values; /* that a codec starts from */
};

static rsbg_status check_size(const struct encoder *e, int64_t stored, int64_t most)
{
    return stored <= most
               ? RSBG_OK
               : FAIL(e->queue->error, RSBG_ERROR_LIMIT,
                      "%lld stored values are too many for this variant's 32-bit indices",
                      (long long)stored);
}

static void carve_values(struct carving *carving, struct encoder *e)
{
    struct image *image = e->image;
    e->setup.values = image->values =
        e->order->variant.codec ? e->whole_values
                                : carve(carving, image->stored, type_size(e->order->type));
    if (e->order->updatable)
        e->setup.origin = image->origin = carve(carving, image->stored, sizeof(uint32_t));
}

static rsbg_status allocate_image(struct encoder *e, carver *lay_out)
{
    const struct carving carving = queue_carve(e->queue, lay_out, e);
    e->image->memory = carving.memory;
    e->image->bytes = carving.bytes;
    return e->queue->status;
}

/* ---- Room to work in ---- */

/* Those of each window, and each kind in it, may end with one that is nearly empty. A block row of
 * n blocks has at most 1 + 2 n / depth lanes, or 4 n / depth in pieces. */
static int64_t most_slices(int64_t block_rows, int64_t blocks, const struct slicing *slicing)
{
    return min64(block_rows, divide_up(block_rows, slicing->window) * KINDS) +
           (block_rows + 4 * blocks / slicing->depth) / SLICE_LANES + 1;
}

static void carve_for_blocks(struct carving *carving, struct encoder *e)
{
    struct setup *s = &e->setup;
    const int64_t rows = s->source.pattern.rows;
    s->differs = carve(carving, rows, 1);
    s->blocks.row_start = carve(carving, scan_room(rows), sizeof(int64_t));
    e->firsts = carve(carving, e->order->entries, sizeof(int32_t));
    if (s->blocking.off_grid)
        s->first_rows = carve(carving, rows + 1, sizeof(int32_t));
}

static void carve_for_hot_columns(struct carving *carving, struct setup *s)
{
    s->sample.counters = (uint32_t)s->source.pattern.cols;
    s->sample.uses = carve(carving, s->sample.counters, sizeof(uint32_t));
    s->sample.columns_with = carve(carving, MOST_USES + 1, sizeof(uint32_t));
    s->numbers = carve(carving, scan_room(s->sample.counters), sizeof(int64_t));
    s->hot.aliases = (int32_t *)s->sample.uses;
}

/* It is carved before the blocks are counted, for the finest slicing that there can be. */
static void carve_workspace(struct carving *carving, void *context)
{
    struct encoder *e = context;
    struct setup *s = &e->setup;
    const int64_t rows = s->source.pattern.rows;
    struct slicing finest = s->slicing;
    if (s->blocking.r * s->blocking.c > 1) {
        carve_for_blocks(carving, e);
        finest.depth = 1;
    }
    const int64_t slices = most_slices(rows, e->order->entries, &finest);
    s->keys = carve(carving, rows, sizeof(int32_t));
    s->sorted = carve(carving, rows, sizeof(int32_t));
    s->cuts = carve(carving, scan_room(rows), sizeof(int64_t));
    s->positions = carve(carving, slices, sizeof(int32_t));
    s->places = carve(carving, scan_room(slices), sizeof(int64_t));
    s->gaps = carve(carving, SLICE_LANES, sizeof *s->gaps);
    if (s->slicing.hot_columns)
        carve_for_hot_columns(carving, s);
}

/* ---- Slices ---- */

static rsbg_status find_blocks(struct encoder *e)
{
    struct setup *s = &e->setup;
    const int64_t rows = s->source.pattern.rows;
    int64_t block_rows = divide_up(rows, s->blocking.r);
    if (s->blocking.r > 1) {
        queue_stage(e->queue, compare_lengths_stage, s, rows);
        queue_stage(e->queue, compare_rows_stage, s, e->order->entries);
    }
    if (s->blocking.off_grid) {
        s->numbers = s->blocks.row_start;
        queue_stage(e->queue, mark_groups_stage, s, rows);
        TRY(queue_scan(e->queue, s->numbers, rows, &block_rows));
        queue_stage(e->queue, list_groups_stage, s, rows + 1);
    }
    s->blocks.rows = (int32_t)block_rows;
    queue_stage(e->queue, cover_block_rows_stage, s, block_rows);
    TRY(queue_scan(e->queue, s->blocks.row_start, block_rows, &e->blocks));
    s->blocks.columns = e->firsts;
    queue_stage(e->queue, cover_block_rows_stage, s, block_rows);
    return RSBG_OK;
}

/* Finds how many uses make a column hot, and numbers them so far. */
static rsbg_status choose_hot_columns(struct encoder *e)
{
    struct setup *s = &e->setup;
    uint32_t columns_with[MOST_USES + 1], count = 0, most = (uint32_t)s->slicing.hot_columns;
    int64_t total;
    queue_column_uses(e->queue, s,
                      divide_up(min64(e->order->entries, SAMPLED_ENTRIES), SAMPLED_RUN));
    TRY(queue_read(e->queue, columns_with, s->sample.columns_with, sizeof columns_with));
    for (s->hot.least_uses = MOST_USES + 1; s->hot.least_uses > LEAST_USES && count < most;
         count += s->hot.ties)
        s->hot.ties = (uint32_t)min64(columns_with[--s->hot.least_uses], most - count);
    e->image->sliced.hot_count = (int32_t)count;
    queue_stage(e->queue, mark_hot_stage, s, s->sample.counters);
    return queue_scan(e->queue, s->numbers, s->sample.counters, &total);
}

static rsbg_status cut(struct encoder *e)
{
    const struct setup *s = &e->setup;
    int64_t totals;
    queue_stage(e->queue, weigh_block_rows_stage, s, s->blocks.rows);
    queue_stage(e->queue, sort_block_rows_stage, s, s->blocks.rows);
    queue_stage(e->queue, cut_slices_stage, s, s->blocks.rows);
    TRY(queue_scan(e->queue, s->cuts, s->blocks.rows, &totals));
    queue_stage(e->queue, list_slices_stage, s, s->blocks.rows);
    e->slices = high_of(totals);
    e->image->slots = low_of(totals);
    return RSBG_OK;
}

/* Diagonals pad by less than a half, and a slice's other words are fewer than its lanes' two. */
static rsbg_status measure(struct encoder *e)
{
    const struct setup *s = &e->setup;
    unsigned long long gaps[SLICE_LANES];
    int64_t totals;
    TRY(check_size(e,
                   e->blocks * max64(2, (int64_t)s->blocking.r * s->blocking.c) +
                       2 * e->slices * SLICE_LANES,
                   (int64_t)UINT32_MAX * SLICE_ALIGNMENT));
    queue_clear(e->queue, s->gaps, sizeof gaps);
    queue_stage(e->queue, measure_slices_stage, s, e->slices);
    TRY(queue_scan(e->queue, s->places, e->slices, &totals));
    TRY(queue_read(e->queue, gaps, s->gaps, sizeof gaps));
    e->image->stored = (int64_t)high_of(totals) * SLICE_ALIGNMENT + OVERREAD;
    e->words = (int64_t)low_of(totals) * SLICE_ALIGNMENT + 1;
    e->image->gaps = OVERREAD;
    for (int n = 0; n < SLICE_LANES; n++)
        e->image->gaps += (int64_t)gaps[n];
    return RSBG_OK;
}

static void carve_slices(struct carving *carving, void *context)
{
    struct encoder *e = context;
    struct setup *s = &e->setup;
    struct sliced_matrix *a = &e->image->sliced;
    const int64_t slot_rows = e->image->slots * s->blocking.r;
    const size_t size = type_size(e->order->type);
    carve_values(carving, e);
    a->values = s->values;
    a->slices = s->slices = carve(carving, e->slices, sizeof(struct slice));
    a->hot_columns = s->hot.columns = carve(carving, a->hot_count, sizeof(int32_t));
    a->hot_x = carve(carving, a->hot_count, size);
    a->partial_sums = carve(carving, slot_rows * VECTOR_GROUP, size);
    a->arrivals = carve(carving, slot_rows, sizeof(unsigned));
    a->words = s->words = carve(carving, e->words, sizeof(uint32_t));
}

/* What lies past the last slice's values, which only idle lanes read; the counters; the words. */
static void clear_the_rest(struct encoder *e)
{
    const struct image *image = e->image;
    const int64_t size = (int64_t)type_size(e->order->type), last = image->stored - OVERREAD;
    queue_clear(e->queue, (char *)image->values + last * size, OVERREAD * size);
    if (image->origin)
        queue_clear(e->queue, image->origin + last, OVERREAD * (int64_t)sizeof *image->origin);
    queue_clear(e->queue, image->sliced.arrivals,
                (char *)(e->setup.words + e->words) - (char *)image->sliced.arrivals);
}

static rsbg_status recode(struct encoder *e)
{
    struct setup *s = &e->setup;
    struct image *image = e->image;
    const int64_t size = (int64_t)s->slicing.value_size;
    int64_t totals;
    s->coding.codec = e->order->variant.codec;
    queue_stage(e->queue, measure_codes_stage, s, e->slices);
    TRY(queue_scan(e->queue, s->places, e->slices, &totals));
    const int64_t bytes =
        (((int64_t)TABLE_UNITS + high_of(totals) + low_of(totals)) * SLICE_ALIGNMENT + OVERREAD) *
        size;
    image->sliced.values = image->values = image->coded_memory = s->coding.values =
        queue_allocate(e->queue, bytes);
    image->bytes += bytes;
    queue_clear(e->queue, image->values, bytes);
    queue_stage(e->queue, write_codes_stage, s, e->slices);
    return RSBG_OK;
}

static struct slicing slicing_of(const struct encoder *e)
{
    return slicing_choose(e->order->variant, e->order->type, (double)e->blocks, e->order->many,
                          &e->queue->gpu->properties);
}

static rsbg_status encode_slices(struct encoder *e)
{
    struct setup *s = &e->setup;
    const struct gpu_variant v = e->order->variant;
    e->image->sliced = (struct sliced_matrix){.cols = s->source.pattern.cols, .r = v.r, .c = v.c};
    s->blocking = (struct blocking){v.r, v.c, v.family->off_grid, is_triangle(v)};
    s->slicing = slicing_of(e);
    e->workspace = queue_carve(e->queue, carve_workspace, e).memory;
    if (v.r * v.c > 1)
        TRY(find_blocks(e));
    else
        s->blocks = s->source.pattern;
    s->slicing = slicing_of(e);
    if (s->slicing.hot_columns)
        TRY(choose_hot_columns(e));
    TRY(cut(e));
    TRY(measure(e));
    if (v.codec)
        e->whole_values =
            queue_allocate(e->queue, e->image->stored * (int64_t)s->slicing.value_size);
    TRY(allocate_image(e, carve_slices));
    e->image->sliced.slice_count = (uint32_t)e->slices;
    clear_the_rest(e);
    queue_stage(e->queue, number_hot_stage, s, s->sample.counters);
    queue_stage(e->queue, write_slices_stage, s, e->slices);
    if (v.codec)
        TRY(recode(e));
    return queue_finish(e->queue);
}

/* ---- Sliced ELL ---- */

static void carve_ell(struct carving *carving, void *context)
{
    struct encoder *e = context;
    carve_values(carving, e);
    e->setup.vendor_starts = e->image->vendor_starts =
        carve(carving, e->slices + 1, sizeof(int32_t));
    e->setup.vendor_columns = e->image->vendor_columns =
        carve(carving, e->image->stored, sizeof(int32_t));
}

static rsbg_status encode_ell(struct encoder *e)
{
    struct setup *s = &e->setup;
    e->slices = divide_up(s->source.pattern.rows, SLICE_LANES);
    e->workspace = s->numbers =
        queue_allocate(e->queue, scan_room(e->slices) * (int64_t)sizeof(int64_t));
    queue_stage(e->queue, measure_ell_stage, s, e->slices);
    TRY(queue_scan(e->queue, s->numbers, e->slices, &e->image->stored));
    TRY(check_size(e, e->image->stored, INT32_MAX));
    TRY(allocate_image(e, carve_ell));
    queue_stage(e->queue, narrow_starts_stage, s, e->slices + 1);
    queue_stage(e->queue, write_ell_stage, s, e->slices * SLICE_LANES);
    return queue_finish(e->queue);
}

rsbg_status encode_image(struct image *image, struct queue *queue, const struct order *order)
{
    struct encoder e = {queue, order, image, {.source = order->source}, .blocks = order->entries};
    *image = (struct image){0};
    const rsbg_status status = is_vendors(order->variant) ? encode_ell(&e) : encode_slices(&e);
    queue->gpu->module->release(RESOURCE_MEMORY, e.workspace);
    queue->gpu->module->release(RESOURCE_MEMORY, e.whole_values);
    return status;
}

void image_release(const struct image *image, const struct gpu *gpu)
{
    gpu->module->release(RESOURCE_MEMORY, image->memory);
    gpu->module->release(RESOURCE_MEMORY, image->coded_memory);
}
