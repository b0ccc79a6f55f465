/* The calculation behind a predicted time, as a record. */
#ifndef RSBG_PLAN_EXPLAIN_H
#define RSBG_PLAN_EXPLAIN_H

#include "method/candidate.h"

/* Adds `curves`, and `terms` whose seconds add up to the candidate's. */
void describe_calculation(rsbg_record *map, const struct candidate *candidate);

#endif
