/* What each of the CPU's encodings says of itself, and what it is given to work with. */
#ifndef RSBG_CPU_ENCODINGS_ENCODING_H
#define RSBG_CPU_ENCODINGS_ENCODING_H

#include "base/memory.h"
#include "base/scalar.h"
#include "cpu/rsb/tile.h"
#include "features/view.h"
#include "method/variant.h"

#include <math.h>

/* An encoding in one of its shapes: a step holds r c values. */
struct format {
    const struct cpu_encoding *encoding;
    int r, c;
};

/* Real numbers, because a sample's tally is scaled up to the whole. */
struct tally {
    double strips, steps;
    double uneven; /* strips whose length differs from the one before */
    double strays; /* entries that the format leaves to a COO leaf */
};

#define PADDING UINT32_MAX

/* A leaf in the making. Encoders see the pattern alone: for each value they note the entry that it
 * comes from, and so serve all types, and later updates too. Start it at zero, and reuse it. */
struct draft {
    struct format format; /* COO, if the matrix is smaller than the block asked for */
    bool counting;        /* only the tally is wanted, so each strip may be forgotten at once */
    struct box box;
    int32_t matrix_cols;
    struct tally tally;
    int64_t base; /* sources count from this entry */
    uint16_t *indices;
    int64_t index_count, index_capacity;
    uint32_t *sources;
    int64_t source_count, source_capacity;
    struct run *strays; /* of one entry each */
    int64_t stray_count, stray_capacity;
    struct run *pieces; /* for sorting */
    int64_t piece_capacity;
    int32_t *merged; /* for merging rows */
    uint32_t *slots; /* of each column of the box, in the strip in hand */
    int64_t merged_capacity, slot_capacity;
};

/* Of a typical core, for the model to go by where nothing was trained. */
struct cycles {
    double gather, scatter; /* of a step */
    double chain;           /* the least that a step takes, waiting for the one before */
    double strip;
};

struct core {
    enum isa isa;
    rsbg_type type;
    enum sweep sweep;
};

/* The vectors that hold this many scalars, doubled for the complex types' two multiplications. */
static inline double vector_work(struct core core, int scalars)
{
    double vector_bytes = core.isa == ISA_AVX512 ? 64 : core.isa == ISA_AVX2 ? 32 : 16;
    return ceil(scalars * (double)type_size(core.type) / vector_bytes) *
           (1 + type_is_complex(core.type));
}

struct cpu_encoding {
    struct encoding encoding;
    enum kernel_set kernels;
    const char *curves; /* the name of its kernels in a profile */

    /* Appends the tile to the draft; false if memory ran out. NULL: each leaf takes another. */
    bool (*encode)(struct draft *draft, const struct tile *tile);
    /* The tally of a sample, as a part of a leaf with so many entries. NULL: the encoder's. */
    struct tally (*estimate)(const struct tile *sample, int64_t leaf_entries);
    int strip_bytes, step_bytes; /* of indices */
    bool on_grid;                /* its blocks are those that the fill counts */

    /* Whether it is worth a forecast, given whether some of `mixed` has it. NULL: always. */
    bool (*is_offered)(const struct view *view, struct format format, bool in_mixed);
    /* To `mixed`; the last are on its menu even if no sample has chosen them. */
    enum { NEVER_OFFERED, OFFERED_IF_CHOSEN, ALWAYS_OFFERED } to_leaves;
    struct cycles (*cycles)(struct core core, struct format format);
};

#define DECLARE_OTHER(name) extern const struct cpu_encoding name##_encoding;
#define DECLARE_OWN(name, ...) DECLARE_OTHER(name)
CPU_ENCODINGS(DECLARE_OWN, DECLARE_OTHER)

extern const struct encoding *const cpu_encodings[];

/* What takes the entries that no other format will. */
#define FORMAT_COO ((struct format){&coo_encoding, 1, 1})

static inline struct format format_of(struct variant variant)
{
    return (struct format){(const struct cpu_encoding *)variant.encoding, variant.r, variant.c};
}

static inline unsigned form_of(struct format format)
{
    return form_of_kernels(format.encoding->kernels);
}

static inline bool is_mixed(struct format format)
{
    return !format.encoding->encode;
}

/* Whether the variant multiplies from the matrix's own arrays. */
static inline bool is_in_place(struct variant variant)
{
    return variant.encoding == &csr_encoding.encoding && !variant.transforms && !variant.codec;
}

/* Whether, beside tables, the diagonal gets leaves of its own, and zeros stand in its place. A
 * triangle's has them anyway. */
static inline bool wants_lone_diagonal(const struct view *view, const struct variety *variety,
                                       struct format format)
{
    return variety->wild_diagonal && !view->triangle && !view->scattered &&
           (is_mixed(format) || format.r * format.c > 1);
}

static inline bool format_equals(struct format a, struct format b)
{
    return a.encoding == b.encoding && a.r == b.r && a.c == b.c;
}

static inline void tally_add(struct tally *sum, struct tally term, double weight)
{
    sum->strips += weight * term.strips;
    sum->steps += weight * term.steps;
    sum->uneven += weight * term.uneven;
    sum->strays += weight * term.strays;
}

/* Of one row of strips with so many steps. */
static inline struct tally tally_of_row(double steps)
{
    return (struct tally){.strips = 1, .steps = steps};
}

static inline double tally_values(struct tally tally, struct format format)
{
    return tally.steps * format.r * format.c + tally.strays;
}

static inline double tally_bytes(struct tally tally, struct format format, rsbg_type type)
{
    return tally_values(tally, format) * (double)type_size(type) +
           tally.strips * format.encoding->strip_bytes + tally.steps * format.encoding->step_bytes +
           tally.strays * sizeof(uint16_t[2]);
}

static inline bool draft_reserve(struct draft *draft, int64_t indices, int64_t sources)
{
    indices += draft->index_count;
    sources += draft->source_count;
    if (indices <= draft->index_capacity && sources <= draft->source_capacity)
        return true;
    return reserve(&draft->indices, &draft->index_capacity, indices, sizeof(uint16_t)) &&
           reserve(&draft->sources, &draft->source_capacity, sources, sizeof(uint32_t));
}

/* `previous` is the length of the strip before, or 0. */
static inline void draft_count_strip(struct draft *draft, int64_t steps, int64_t previous)
{
    draft->tally.strips++;
    draft->tally.steps += (double)steps;
    draft->tally.uneven += previous > 0 && steps != previous;
}

/* Packed columns have no neighbours, unless a sample shows otherwise. */
static inline bool needs_neighbours(const struct view *view,
                                    __attribute__((unused)) struct format format, bool in_mixed)
{
    return !view->scattered || in_mixed;
}

#endif
