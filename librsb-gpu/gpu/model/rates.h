/* A kernel's curves say how long its bands take on this GPU, and the count how a matrix differs
 * from a band. */
#ifndef RSBG_GPU_MODEL_RATES_H
#define RSBG_GPU_MODEL_RATES_H

#include "gpu/model/terms.h"
#include "model/pool.h"

/* Scales all terms but the tail's, so that a band with the subject's row length would take the time
 * of its curves. */
void gpu_follow_curves(struct gpu_terms *terms, const struct gpu_subject *subject);

counted_rate gpu_counted_mflops;

#endif
