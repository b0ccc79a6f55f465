/* What a profile knows of a GPU, with the built-in values for what it does not. */
#ifndef RSBG_GPU_MODEL_KNOWN_H
#define RSBG_GPU_MODEL_KNOWN_H

#include "gpu/encodings.h"
#include "model/calibration.h"

/* A profile is a file, so its numbers may be anything: this accepts only sane ones. */
double gpu_known_near(const struct calibration *calibration, const char *name, double usual);

/* A profile keeps what the model needs to know of a GPU, to predict without it. */
rsbg_status gpu_note_properties(struct calibration *calibration, const struct gpu_properties *gpu,
                                rsbg_error *error);
struct gpu_properties gpu_recall_properties(const struct calibration *calibration);

/* In bytes. The runtimes tell only of the L2, and many of AMD's GPUs have a far larger one. */
int64_t gpu_last_cache(const struct calibration *calibration, int64_t l2);

/* The bands that the curves are measured on. A wider one has too few rows to occupy a GPU, or too
 * many diagonals to be stored as such. */
double gpu_band_bytes(int64_t last_cache, enum regime regime);
int gpu_widest_band(struct gpu_variant variant);

double gpu_memory_bandwidth(const struct calibration *calibration,
                            const struct gpu_properties *gpu);
double gpu_launch_seconds(const struct calibration *calibration, struct gpu_variant variant);

struct curve_key gpu_curve_key(struct gpu_variant variant, rsbg_type type, enum regime regime);
bool gpu_multiplies_many(struct gpu_variant variant);
bool gpu_has_curve_for_many(struct gpu_variant variant);

#endif
