/* What training measures on the CPU. */
#ifndef RSBG_CPU_SYLLABUS_H
#define RSBG_CPU_SYLLABUS_H

#include "method/syllabus.h"

extern const struct syllabus cpu_syllabus;

#endif
