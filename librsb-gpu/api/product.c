#include "plan/plan.h"

#include "api/vectors.h"
#include "base/error.h"
#include "base/scalar.h"

static int64_t input_length(const rsbg_plan *plan, rsbg_transpose op)
{
    return op == RSBG_NO_TRANS ? plan->engine->cols : plan->engine->rows;
}

static int64_t output_length(const rsbg_plan *plan, rsbg_transpose op)
{
    return op == RSBG_NO_TRANS ? plan->engine->rows : plan->engine->cols;
}

static rsbg_status check_product(const rsbg_plan *plan, const struct product *product,
                                 rsbg_error *error)
{
    TRY(check_form(product, error));
    if (product->on_device && !site_is_gpu(&plan->site))
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "the plan is for the CPU, which takes no device pointers; set the option "
                    "device to gpu, or residence to device beside device=auto");
    int64_t inputs = input_length(plan, product->op), outputs = output_length(plan, product->op);
    size_t size = type_size(plan->engine->type);
    TRY(check_vectors("x", product->x, inputs, product->ldx, product, size, error));
    TRY(check_vectors("y", product->y, outputs, product->ldy, product, size, error));
    if (product->x == product->y && inputs && outputs && product->vectors)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "x and y are the same array");
    return RSBG_OK;
}

static rsbg_status multiply(rsbg_plan *plan, struct product product, const void *alpha,
                            const void *beta, rsbg_error *error)
{
    if (!alpha || !beta)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "%s is NULL", alpha ? "beta" : "alpha");
    TRY(check_product(plan, &product, error));
    if (!product.vectors || !output_length(plan, product.op))
        return RSBG_OK;
    if (product.vectors == 1 && product.ldx == 1 && product.ldy == 1)
        product.order = RSBG_COL_MAJOR;
    product.alpha = scalar_get(plan->engine->type, alpha, 0);
    product.beta = scalar_get(plan->engine->type, beta, 0);
    return plan_multiply(plan, &product, error);
}

static struct product of_one(const rsbg_plan *plan, rsbg_transpose op, const void *x, void *y)
{
    struct product product = product_of(op, x, y);
    product.ldx = input_length(plan, op);
    product.ldy = output_length(plan, op);
    return product;
}

static struct product of_many(rsbg_transpose op, rsbg_order order, int64_t vectors, const void *x,
                              int64_t ldx, void *y, int64_t ldy)
{
    return (struct product){
        .op = op, .x = x, .y = y, .vectors = vectors, .order = order, .ldx = ldx, .ldy = ldy};
}

static struct product queued(struct product product, void *stream)
{
    product.on_device = true;
    product.stream = stream;
    return product;
}

rsbg_status rsbg_spmv(rsbg_plan *plan, rsbg_transpose op, const void *alpha, const void *x,
                      const void *beta, void *y, rsbg_error *error)
{
    REQUIRE(plan, error);
    return multiply(plan, of_one(plan, op, x, y), alpha, beta, error);
}

rsbg_status rsbg_spmm(rsbg_plan *plan, rsbg_transpose op, rsbg_order order, int64_t vectors,
                      const void *alpha, const void *x, int64_t ldx, const void *beta, void *y,
                      int64_t ldy, rsbg_error *error)
{
    REQUIRE(plan, error);
    return multiply(plan, of_many(op, order, vectors, x, ldx, y, ldy), alpha, beta, error);
}

rsbg_status rsbg_spmv_device(rsbg_plan *plan, rsbg_transpose op, const void *alpha, const void *x,
                             const void *beta, void *y, void *stream, rsbg_error *error)
{
    REQUIRE(plan, error);
    return multiply(plan, queued(of_one(plan, op, x, y), stream), alpha, beta, error);
}

rsbg_status rsbg_spmm_device(rsbg_plan *plan, rsbg_transpose op, rsbg_order order, int64_t vectors,
                             const void *alpha, const void *x, int64_t ldx, const void *beta,
                             void *y, int64_t ldy, void *stream, rsbg_error *error)
{
    REQUIRE(plan, error);
    return multiply(plan, queued(of_many(op, order, vectors, x, ldx, y, ldy), stream), alpha, beta,
                    error);
}
