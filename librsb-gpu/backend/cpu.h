/* The CPU's engine: Recursive Sparse Blocks. */
#ifndef RSBG_BACKEND_CPU_H
#define RSBG_BACKEND_CPU_H

#include "backend/engine.h"
#include "rsb/rsb.h"

rsbg_status cpu_engine_create(struct engine **out, const rsbg_matrix *matrix, struct view *view,
                              const struct layout *layout, rsbg_error *error);

#endif
