/* What a device brings to its training: its probes, and the sizes of its samples. */
#ifndef RSBG_METHOD_SYLLABUS_H
#define RSBG_METHOD_SYLLABUS_H

#include "method/device.h"
#include "model/pool.h"

/* Does the work `calls` times, and says how long that took. */
typedef rsbg_status timed_work(void *context, int64_t calls, double *seconds, rsbg_error *error);

struct protocol {
    int trials;
    double batch_seconds; /* the least that one trial lasts */
};

/* Memory that is there only to be read. */
struct reader {
    timed_work *by_all, *by_one; /* of the device's threads; the second may be NULL */
    void (*close)(void *context);
    void *context;
    int64_t bytes;
};

/* It may be all zero. */
static inline void reader_close(struct reader *reader)
{
    if (reader->context)
        reader->close(reader->context);
}

/* What a device's probes are given, to time work as all of training does. */
struct prober {
    const struct device *device;
    struct calibration *calibration;
    rsbg_status (*time)(const struct prober *prober, timed_work *work, void *context,
                        double *seconds, rsbg_error *error);
};

enum { MOST_SCALES = 8, DENSE = 0, NO_WIDTH = -1 };

/* In bytes. */
struct sizes {
    int64_t least_read, most_read; /* of the bandwidth curve; 0 for none */
    int64_t bands[REGIME_COUNT];
    int64_t eviction; /* read before each product with a band that is to be out of cache; or 0 */

    /* Of the irregular matrices, up to the first that is 0 */
    struct scale {
        double bytes;
        double hopeless; /* variants are timed if they are predicted within this factor */
        int shapes;      /* and so many of the 64 unrollings */
        int many_every;  /* one of so many matrices is also timed with many vectors; 0: none */
        int any_of_each; /* and one of so many variants, however poor; 0: none */
    } scales[MOST_SCALES];
};

/* How one variant's curves are measured. */
struct lesson {
    struct curve_key key; /* its operation is taken from `operations` */
    unsigned operations;  /* a bit for each enum operation; none if it has no curves of its own */
    unsigned apart;       /* those of them for which a band is stored otherwise */
    int threads;
    double overhead; /* seconds of each call that are not the kernel's: a fork, a launch */
    bool scattered;  /* the bands' entries are not to lie side by side */
    int widest;      /* of its bands; 0 for no limit */
};

enum stage { STAGE_MACHINE, STAGE_CACHE, STAGE_MEMORY, STAGE_SOLVES, STAGE_COUNT };

/* Where there is a last subscript of two, it is the option `quick`. */
struct syllabus {
    int widths[REGIME_COUNT][2][8]; /* stored values in a row, up to NO_WIDTH */
    struct protocol protocols[REGIME_COUNT][2];
    struct allowance {
        double share; /* of the time, at most; irregular matrices get the rest */
        int passes;   /* through all of its samples, in turn with the other stages */
        int visits;   /* later passes leave out a band that has been timed so often in calm */
    } stages[STAGE_COUNT][2];
    double patience[2]; /* the share of the time that may go to waiting for calm cores */

    /* The calibration has what training has found so far, and may be NULL. */
    struct sizes (*sizes)(const struct device *device, const struct calibration *calibration);
    rsbg_status (*open_reader)(struct reader *reader, const struct device *device, int64_t bytes,
                               rsbg_error *error);
    /* Sets its constants, once the calibration has the bandwidths. */
    rsbg_status (*probe)(const struct prober *prober, rsbg_error *error);
    struct lesson (*lesson)(const struct device *device, const struct calibration *calibration,
                            struct variant variant, rsbg_type type, enum regime regime);
    counted_rate *count; /* may be NULL */
};

#endif
