/* What a user should do about a ranking, with this library or without it. */
#ifndef RSBG_PLAN_ADVICE_H
#define RSBG_PLAN_ADVICE_H

#include "plan/ranking.h"

/* `rival` is of the other kind of device, and may have no candidates. */
void describe_advice(rsbg_record *advice, const struct ranking *ranking,
                     const struct ranking *rival);

#endif
