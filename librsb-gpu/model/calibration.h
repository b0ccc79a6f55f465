/* All that training has learnt about one device. A profile is a list of these. */
#ifndef RSBG_MODEL_CALIBRATION_H
#define RSBG_MODEL_CALIBRATION_H

#include "base/scalar.h"
#include "machine/machine.h"
#include "model/curve.h"

/* Measurements hold for as long as all of this stays the same. */
struct identity {
    char kind[NAME_SIZE];            /* "cpu", "hip" or "cuda" */
    char model[DESCRIPTION_SIZE];    /* the maker's name for it */
    char software[DESCRIPTION_SIZE]; /* the instruction set, or the driver and library versions */
    uint64_t fingerprint;            /* of the hardware */
    int threads;                     /* 0 for a GPU */
    int kernel_version;
};

/* Read bandwidth over a working set. */
struct bandwidth {
    double bytes;
    double one_thread, all_threads; /* bytes per second; the same on a GPU */
};

/* A measured number that is no curve, such as "fork_seconds" or "launch_seconds". */
struct constant {
    char name[NAME_SIZE];
    double value;
    int64_t measured_at; /* Unix time */
    uint64_t hash;       /* of the name, in a calibration: a forecast looks up hundreds */
};

struct calibration {
    struct identity identity;
    int64_t measured_at;
    struct curve *curves; /* in the order of curve_key_compare */
    int64_t curve_count, curve_capacity;
    struct constant *constants;
    int64_t constant_count, constant_capacity;
    struct bandwidth *bandwidths; /* by rising working set */
    int64_t bandwidth_count, bandwidth_capacity;
    int64_t bandwidths_measured_at;
};

/* These three accept NULL, the built-in model, which has no curves and no constants. */
const struct curve *calibration_curve(const struct calibration *calibration,
                                      const struct curve_key *key); /* fitted, or NULL */
const struct constant *calibration_find_constant(const struct calibration *calibration,
                                                 const char *name);
double calibration_constant(const struct calibration *calibration, const char *name,
                            double otherwise);

bool calibration_has_type(const struct calibration *calibration, rsbg_type type);
/* `wanted` if it has curves of that type, or of none; else the most like it of those it has. */
rsbg_type calibration_nearest_type(const struct calibration *calibration, rsbg_type wanted);

/* A byte's time is interpolated in the logarithm of the working set; there must be a point. */
struct bandwidth calibration_bandwidth(const struct calibration *calibration, double bytes);

/* These three note the time. They leave out what cannot have been measured: a number that is not
 * finite, a width or a rate that is not positive. Of two rates at the same width or working set
 * the faster stays, since other work only ever slows one. */
rsbg_status calibration_add_sample(struct calibration *calibration, const struct curve_key *key,
                                   struct sample sample, rsbg_error *error);
rsbg_status calibration_set_constant(struct calibration *calibration, const char *name,
                                     double value, rsbg_error *error);
rsbg_status calibration_add_bandwidth(struct calibration *calibration, struct bandwidth point,
                                      rsbg_error *error);

/* Which of two measurements of the same thing stays in a calibration. */
enum winner { THE_LATER, ITS_OWN, THE_OTHER };

struct precedence {
    enum winner machine, types[TYPE_COUNT];
};

/* Copies in all of `other` but its identity. */
rsbg_status calibration_merge(struct calibration *calibration, const struct calibration *other,
                              struct precedence precedence, rsbg_error *error);
/* What of `other` serves for one type, into an empty calibration. */
rsbg_status calibration_copy(struct calibration *calibration, const struct calibration *other,
                             rsbg_type type, rsbg_error *error);
/* The same for one curve, and for one constant; the later stays. */
rsbg_status calibration_merge_curve(struct calibration *calibration, const struct curve *curve,
                                    rsbg_error *error);
rsbg_status calibration_merge_constant(struct calibration *calibration,
                                       const struct constant *constant, rsbg_error *error);

void calibration_destroy(struct calibration *calibration);

#endif
