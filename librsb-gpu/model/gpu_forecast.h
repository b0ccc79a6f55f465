/* The time of a product on a GPU: its launches, and a weighted sum of terms. The first term is the
 * kernel's curve, from regular bands; the others are what irregular matrices add. */
#ifndef RSBG_MODEL_GPU_FORECAST_H
#define RSBG_MODEL_GPU_FORECAST_H

#include "model/calibration.h"
#include "model/candidate.h"
#include "model/gpu_study.h"

enum gpu_term {
    GPU_TERM_CURVE,
    GPU_TERM_STREAM, /* the same from bytes alone, which evens out the curves' errors */
    GPU_TERM_STEPS,
    GPU_TERM_START,   /* of a kernel that has next to nothing to do */
    GPU_TERM_BYTES,   /* wide indices, and x where the cache cannot hold it */
    GPU_TERM_LINES,   /* a load takes a turn for each line of cache that its lanes touch */
    GPU_TERM_SECTORS, /* of x, from the shared cache */
    GPU_TERM_IDLE,
    GPU_TERM_SLICES,
    GPU_TERM_REORDER, /* sorted rows write y out of order */
    GPU_TERM_DEPTH,   /* the longest chain of loads that wait for each other */
    GPU_TERM_JOIN,    /* of a long row's pieces */
    GPU_TERM_COUNT
};

extern const char *const gpu_term_names[GPU_TERM_COUNT];

struct gpu_forecast {
    struct candidate candidate;
    struct gpu_variant variant;
    bool many;           /* it multiplies many vectors at once */
    double memory_share; /* 0: all in cache; 1: all from memory */
    double launch_seconds;
    double terms[GPU_TERM_COUNT]; /* in seconds, for weights of one */
};

struct gpu_conditions {
    const struct calibration *calibration; /* NULL: the built-in model */
    const rsbg_options *options;
    const struct device *device;
    int copies; /* of the matrix: two if the transpose is kept as well */
};

struct gpu_forecast gpu_forecast(const struct gpu_conditions *conditions,
                                 const struct gpu_study *study, struct gpu_variant variant);

/* Forecasts with the same kernel share their weights, and their constants' names begin alike. */
void gpu_constant_name(char name[NAME_SIZE], const struct gpu_forecast *forecast, rsbg_type type,
                       enum regime regime, const char *what);
double gpu_default_weight(const struct gpu_forecast *forecast, enum regime regime,
                          enum gpu_term term);

struct curve_key gpu_curve_key(struct gpu_variant variant, rsbg_type type, enum regime regime);
bool gpu_has_curve_for_many(struct gpu_variant variant);
double gpu_launch_seconds(const struct calibration *calibration, struct gpu_variant variant);

/* A profile keeps what the model needs to know of a GPU, to predict without it. */
rsbg_status gpu_note_properties(struct calibration *calibration, const struct gpu_properties *gpu,
                                rsbg_error *error);
struct gpu_properties gpu_recall_properties(const struct calibration *calibration);

#endif
