/* What training measures on a GPU. */
#ifndef RSBG_GPU_SYLLABUS_H
#define RSBG_GPU_SYLLABUS_H

#include "method/syllabus.h"

extern const struct syllabus gpu_syllabus;

#endif
