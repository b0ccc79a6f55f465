/* The time of a product on the CPU, from counts of what it does. doc/model.md explains it. */
#ifndef RSBG_CPU_MODEL_COST_H
#define RSBG_CPU_MODEL_COST_H

#include "cpu/model/rates.h"
#include "cpu/rsb/encode.h"
#include "method/device.h"

/* What the time is made of. Each has a weight, in cache and out of it. */
enum cpu_term {
    TERM_KERNELS,   /* the seconds that the curves and the bandwidth give */
    TERM_SHARED,    /* bytes in the last cache, which other work wants too */
    TERM_UNEVEN,    /* strips whose end the processor cannot foresee */
    TERM_SORTED,    /* rows that sorting has taken from their places */
    TERM_LOOSE,     /* entries that are added to y one by one, in no order that it can foresee */
    TERM_NEAR_MISS, /* scattered reads of x, past the first-level cache */
    TERM_FAR_MISS,  /* and past the second */
    TERM_STALL,     /* and all the way to memory, with nothing to do meanwhile */
    TERM_ROW_STALL, /* the same where no leaf keeps the reads within a few pages */
    TERM_REVISIT,   /* lines of y that an earlier leaf has already added to */
    TERM_SPILL,     /* elements of y that another thread must collect */
    TERM_PACK,      /* elements of x to be packed */
    TERM_LEAF,
    TERM_TEAM, /* meetings of the threads, which never quite come together */
    TERM_COUNT
};

/* The circumstances of a product. */
struct conditions {
    const struct calibration *calibration; /* NULL: the built-in model */
    const struct device *device;
    rsbg_type type;
    enum sweep sweep;
    int vectors, threads;
    enum codec codec;
    struct variety variety;
    double x_bytes; /* that scattered reads range over */

    /* Set by conditions_settle */
    double bandwidth;          /* bytes per second over the working set, */
    double near_bandwidth;     /* and over one that fits the second-level caches */
    double memory_share;       /* 0 in cache, 1 out of it */
    double shares[TERM_COUNT]; /* the same for each term */
    double past_own_caches;    /* the share of the working set that the threads' own do not hold */
    double weights[TERM_COUNT];

    struct weights learnt; /* those in cache, and then those out of it */
};

/* On all of the device's threads. */
struct conditions conditions_of(const struct problem *problem, const struct view *view);
void conditions_settle(struct conditions *conditions, double working_set);

/* Of the leaves of one format, with their values as the codec is likely to leave them. */
double coded_bytes(const struct conditions *conditions, struct format format, struct tally tally);

/* What streaming a byte takes, beyond the streaming from those caches that the curves hold. */
static inline double byte_seconds(const struct conditions *conditions)
{
    return hidden_in(1 / conditions->bandwidth, 1 / conditions->near_bandwidth);
}

/* The seconds that the leaves of one format take, of which the two parts overlap. */
struct kernel_time {
    double core;      /* with everything in the second-level caches */
    double streaming; /* from further off */
    struct reading readings[REGIME_COUNT];
};

struct kernel_time kernel_time(const struct conditions *conditions, struct format format,
                               struct tally tally);

double leaves_seconds(const struct conditions *conditions, struct format format,
                      struct tally tally);

static inline double loose_entries(struct format format, struct tally tally)
{
    return tally.strays + (format_equals(format, FORMAT_COO) ? tally.steps : 0);
}

/* Those seconds with their weight, and the terms that their bytes, strips and strays add. */
double leaves_price(const struct conditions *conditions, struct format format, struct tally tally);

/* That price, as a linear function of tallies near this one. */
struct offer kernel_offer(const struct conditions *conditions, struct format format,
                          struct tally tally);

/* The elements of x that a product brings in: no more than a cache line for each entry. */
static inline double columns_read(const struct view *view)
{
    const double line = CACHE_LINE / (double)type_size(view->matrix->type);
    return view->backward
               ? view->pattern.cols
               : fmin(view->pattern.cols, line * (double)pattern_entries(&view->pattern));
}

/* Of moving so many elements of each vector to another order. */
double moving_seconds(const struct conditions *conditions, double elements);

/* Of giving so many stored values, in rows of this width, new values. */
double update_seconds(const struct conditions *conditions, double values, double width);

/* What a build handles. */
struct building {
    double entries, runs, values;
    double nanoseconds; /* more for each entry */
};

double build_seconds(const struct conditions *conditions, struct building building, int threads);
/* Of a frugal ranking. */
double choosing_seconds(double entries);

/* Of starting the threads, and of the barriers between them. */
double team_seconds(const struct conditions *conditions, int barriers);

#endif
