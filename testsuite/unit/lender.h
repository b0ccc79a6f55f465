/* A caller who keeps an oracle's matrix as CSR arrays, and checks plans of it. */
#ifndef RSBG_TESTSUITE_UNIT_LENDER_H
#define RSBG_TESTSUITE_UNIT_LENDER_H

#include "oracle.h"

struct lender {
    struct oracle oracle;
    unsigned flags; /* of the arrays, and of the oracle's symmetry */
    int64_t entries;
    void *arrays[3]; /* starts, columns and values, of both triangles */
    int64_t bytes[3];
};

/* The oracle has its first four fields. Flags: RSBG_ONE_BASED, RSBG_INDEX_64. */
struct lender lender_create(struct oracle oracle, enum texture texture, int per_row,
                            unsigned flags);
/* New values, in the same array. */
void lender_redraw(struct lender *lender, uint64_t seed);
void lender_destroy(struct lender *lender);

/* Each operation with one vector, and one with several. */
void lender_check(const struct lender *lender, rsbg_plan *plan, uint64_t seed);

/* Under a key of the plan's description. The text lasts until the next call. */
double plan_number(const rsbg_plan *plan, const char *key);
const char *plan_variant(const rsbg_plan *plan);

#endif
