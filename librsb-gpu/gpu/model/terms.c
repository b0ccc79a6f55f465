#include "gpu/model/terms.h"

#include "gpu/model/weights.h"

#include <math.h>

#define CAUSED(term, name, meaning, pull, limit) [GPU_TERM_##term] = LIMIT_##limit,

/* Units that bring the weights near one. */
static const double cycle = 1 / 1.7e9, microsecond = 1e-6, cache_speedup = 2;

static double value_bytes(const struct gpu_subject *s)
{
    return (double)type_size(s->study->type);
}

/* Of the whole device, for a cycle of one multiprocessor. */
static double turn(const struct gpu_subject *s)
{
    return cycle / s->study->gpu->multiprocessors;
}

static double least_bytes(const struct gpu_subject *s)
{
    return s->layout.bytes + (s->study->rows + s->study->cols) * value_bytes(s) * s->vectors;
}

/* ---- Gathers ---- */

static void count_gathers(struct gpu_terms *terms, const struct gpu_subject *s)
{
    const struct gpu_study *study = s->study;
    const struct gpu_variant v = s->variant;
    const double share = terms->memory_share, row_bytes = value_bytes(s) * s->vectors;
    const double entries = study->entries / (1 + is_triangle(v));
    const double cold = v.family->hot && s->vectors == 1 ? 1 - study->hot : 1;
    const double lines =
        cold * fmin(s->layout.blocks * v.c, entries * study->lines * s->layout.fill);
    const double sectors = entries * study->sectors * fmax(1, row_bytes / SECTOR_BYTES);
    /* The cache keeps the hot columns and, beside the matrix, a third of its size of the rest. */
    const double uncached =
        fmax(0, 1 - (double)study->gpu->cache / 3 / fmax(1, study->cols * row_bytes));
    const double far_bytes = sectors * SECTOR_BYTES * study->wide * (1 - study->hot) * uncached;
    terms->seconds[GPU_TERM_CACHED_LINES] = (1 - share) * lines * turn(s);
    terms->seconds[GPU_TERM_MEMORY_LINES] = share * lines * turn(s);
    terms->seconds[GPU_TERM_SECTORS] = cold * sectors * turn(s);
    terms->seconds[GPU_TERM_SCATTERED] = share * study->wide * cold * sectors * turn(s);
    terms->seconds[GPU_TERM_FAR] = far_bytes / s->bandwidth;
    const double least = least_bytes(s);
    terms->traffic =
        (struct traffic){least, least + far_bytes,
                         least + s->layout.blocks * fmax(SECTOR_BYTES, v.c * row_bytes) + far_bytes,
                         study->rows * row_bytes};
}

/* ---- Slices ---- */

/* How a kernel goes through its slices. A vendor's is taken to be much like ours. */
struct gait {
    double slices, steps; /* with those of all groups of lanes */
    double height;        /* the rows that a lane sums */
    double rounds;        /* of loads that are under way together */
    double chain;         /* those of the slice that ends last */
    double depth;         /* its values in a lane */
    double crowding;      /* a lane's registers, over the 64 that leave room for 32 slices */
};

static struct gait gait_for_one(const struct gpu_subject *s)
{
    const struct gpu_layout *layout = &s->layout;
    const int r = s->variant.r, c = s->variant.c;
    const double registers = 24 + 0.3 * value_bytes(s) * layout->batch * (r * c + c + 1);
    return (struct gait){layout->slices,
                         layout->steps,
                         r,
                         layout->batches,
                         ceil(layout->depth / layout->batch),
                         layout->depth * r * c,
                         fmin(fmax(registers, 40), 255) / 64};
}

static struct gait gait_for_many(const struct gpu_subject *s)
{
    const struct gpu_layout *layout = &s->layout;
    const int r = s->variant.r, c = s->variant.c;
    const int height = many_rows(r, type_size(s->study->type)), strips = MANY_STRIPS(height);
    const double groups = many_groups(r, type_size(s->study->type));
    return (struct gait){layout->slices * groups,
                         layout->steps * groups,
                         height,
                         layout->steps * groups * c / strips,
                         ceil(layout->depth * c / strips),
                         layout->depth * r * c,
                         (100 + 12.0 * height) / 64};
}

/* ELL gives a row to one lane; the block formats, and CSR with no analysis, to one group of them.
 */
static struct gait gait_of_vendor(const struct gpu_subject *s)
{
    const struct gpu_layout *layout = &s->layout;
    const struct gpu_variant v = s->variant;
    const enum vendor_format format = v.family->format;
    struct gait gait = {layout->block_rows / SLICE_LANES, layout->blocks / SLICE_LANES, v.r,
                        .crowding = 1};
    if (format == VENDOR_ELL || format == VENDOR_SLICED_ELL)
        gait.chain = layout->longest / 4;
    if (format == VENDOR_CSR && (s->vectors > 1 || (!v.family->varies && !v.family->algorithm)))
        gait.chain = layout->longest / 256;
    if (format == VENDOR_BLOCKS) {
        gait.slices = layout->block_rows;
        gait.chain = layout->longest * v.c / SLICE_LANES;
        gait.depth = gait.chain * v.r / 8;
    }
    return gait;
}

static struct gait gait_of(const struct gpu_subject *s)
{
    return is_vendors(s->variant) ? gait_of_vendor(s)
           : s->vectors > 1       ? gait_for_many(s)
                                  : gait_for_one(s);
}

static void count_kernel(struct gpu_terms *terms, const struct gpu_subject *s, struct gait gait,
                         enum regime regime)
{
    const struct gpu_variant v = s->variant;
    const double together = is_vendors(v) ? s->vectors : s->vectors > 1 ? VECTOR_GROUP : 1;
    const double columns = gait.steps * v.c * together;
    double work[WORK_COUNT] = {
        [WORK_BYTES] = least_bytes(s) / s->bandwidth / (regime == REGIME_CACHE ? cache_speedup : 1),
        [WORK_SLICES] = 16 * gait.slices * gait.crowding * turn(s),
        [WORK_ROUNDS] = 16 * gait.rounds * gait.crowding * turn(s),
        [WORK_VALUES] = 2 * columns * gait.height * value_bytes(s) / sizeof(double) * turn(s),
        [WORK_COLUMNS] = 2 * columns * turn(s),
        [WORK_SHUFFLES] = s->layout.shuffles * v.r * s->vectors * turn(s)};
    for (enum gpu_work part = 0; part < WORK_COUNT; part++)
        work[part] *= gpu_cost_of(part, regime, v, s->vectors > 1);
    const double streaming = work[WORK_BYTES] + work[WORK_ROUNDS],
                 rows = work[WORK_SLICES] + work[WORK_SHUFFLES],
                 arithmetic = work[WORK_VALUES] + work[WORK_COLUMNS];
    const int term = regime == REGIME_CACHE ? GPU_TERM_CACHED_KERNEL : GPU_TERM_MEMORY_KERNEL;
    terms->seconds[term] =
        regime_share(terms->memory_share, regime) * (streaming + rows + arithmetic);
    if (streaming < fmax(rows, arithmetic))
        terms->limits[term] = rows > arithmetic ? LIMIT_SHORT_ROWS : LIMIT_ARITHMETIC;
}

static void count_tail(double seconds[GPU_TERM_COUNT], const struct gpu_subject *s,
                       struct gait gait)
{
    seconds[GPU_TERM_START] = microsecond;
    seconds[GPU_TERM_HEIGHT] = gait.height * s->vectors * microsecond / 8;
    seconds[GPU_TERM_WIDTH] = s->vectors > 1 ? 0 : (s->variant.c - 1) * microsecond / 8;
    seconds[GPU_TERM_CHAIN] = gait.chain * microsecond / 2;
    seconds[GPU_TERM_DEPTH] = gait.depth * value_bytes(s) / sizeof(double) * microsecond / 64;
    seconds[GPU_TERM_JOIN] = s->layout.joins ? microsecond : 0;
}

/* Products begin to miss a cache before they fill half of it, as each half of the device keeps its
 * own copies. */
struct gpu_terms gpu_count_terms(const struct gpu_subject *subject)
{
    const double filled = least_bytes(subject) / fmax(1, (double)subject->study->gpu->cache);
    const struct gait gait = gait_of(subject);
    struct gpu_terms terms = {.limits = {GPU_TERMS(CAUSED)},
                              fmin(1, fmax(0, (filled - 0.4) / 0.5))};
    count_kernel(&terms, subject, gait, REGIME_CACHE);
    count_kernel(&terms, subject, gait, REGIME_MEMORY);
    count_gathers(&terms, subject);
    count_tail(terms.seconds, subject, gait);
    return terms;
}
