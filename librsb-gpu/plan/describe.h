/* Rankings and contests as records. doc/tool.md lists their keys. */
#ifndef RSBG_PLAN_DESCRIBE_H
#define RSBG_PLAN_DESCRIBE_H

#include "plan/contest.h"

/* What names a variant: `name`, `family`, `r`, `c` and the like. */
void describe_variant(rsbg_record *map, const struct candidate *candidate);

/* With advice, in which `rival` has a say. */
void describe_prediction(rsbg_record *map, const struct ranking *ranking,
                         const struct ranking *rival);

void describe_contest(rsbg_record *map, const struct contest *contest);

#endif
