#include "lender.h"

#include "unit.h"

#include "base/constants.h"

#include <stdio.h>
#include <stdlib.h>

struct lender lender_create(struct oracle oracle, enum texture texture, int per_row, unsigned flags)
{
    static const unsigned symmetries[] = {0, RSBG_SYMMETRIC, RSBG_HERMITIAN, RSBG_SKEW};
    oracle_draw(&oracle, texture, per_row, flags + 1);
    const int64_t entries = rsbg_matrix_entries(oracle.matrix),
                  index = flags & RSBG_INDEX_64 ? 8 : 4;
    struct lender lender = {oracle, flags | symmetries[oracle.symmetry], entries,
                            .bytes = {(oracle.rows + 1) * index, entries * index,
                                      entries * (int64_t)type_size(oracle.type)}};
    for (int n = 0; n < 3; n++)
        lender.arrays[n] = malloc((size_t)lender.bytes[n] + !entries);
    assert_ok(rsbg_matrix_export(oracle.matrix, lender.arrays[0], lender.arrays[1],
                                 lender.arrays[2], flags, NULL));
    return lender;
}

void lender_redraw(struct lender *lender, uint64_t seed)
{
    oracle_redraw_values(&lender->oracle, seed);
    assert_ok(rsbg_matrix_export(lender->oracle.matrix, NULL, NULL, lender->arrays[2], 0, NULL));
}

void lender_destroy(struct lender *lender)
{
    oracle_destroy(&lender->oracle);
    for (int n = 0; n < 3; n++)
        free(lender->arrays[n]);
}

/* A plan in the guise of an engine, which is what the oracle checks. */
struct guise {
    struct engine engine;
    rsbg_plan *plan;
};

static rsbg_status multiply(struct engine *engine, const struct product *p, rsbg_error *error)
{
    double _Complex alpha, beta;
    scalar_set(engine->type, &alpha, 0, p->alpha);
    scalar_set(engine->type, &beta, 0, p->beta);
    return rsbg_spmm(((struct guise *)engine)->plan, p->op, p->order, p->vectors, &alpha, p->x,
                     p->ldx, &beta, p->y, p->ldy, error);
}

void lender_check(const struct lender *lender, rsbg_plan *plan, uint64_t seed)
{
    static const struct engine_methods methods = {.multiply = multiply};
    struct guise guise = {{&methods, .type = lender->oracle.type}, plan};
    for (int n = 0; n < 4; n++) {
        const struct product product = {(rsbg_transpose)(n % 3), 2, n % 2, .vectors = n < 3 ? 1 : 3,
                                        .order = n < 3 ? RSBG_COL_MAJOR : RSBG_ROW_MAJOR};
        if (!oracle_agrees(&lender->oracle, &guise.engine, product, seed))
            fail_msg("%s is wrong: product %d, %s, symmetry %d, flags %#x", plan_variant(plan), n,
                     type_names[lender->oracle.type], lender->oracle.symmetry, lender->flags);
    }
}

double plan_number(const rsbg_plan *plan, const char *key)
{
    rsbg_record *about;
    assert_ok(rsbg_plan_describe(&about, plan, NULL));
    const double number = rsbg_record_number(about, key);
    rsbg_record_free(about);
    return number;
}

const char *plan_variant(const rsbg_plan *plan)
{
    static char name[NAME_SIZE];
    rsbg_record *about;
    assert_ok(rsbg_plan_describe(&about, plan, NULL));
    snprintf(name, sizeof name, "%s", rsbg_record_text(about, "variant"));
    rsbg_record_free(about);
    return name;
}
