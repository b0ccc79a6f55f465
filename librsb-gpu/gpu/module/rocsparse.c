/* Products by rocSPARSE, through the typed functions, whose prototypes are the same from ROCm 5.3
 * to 7. Algorithm 1 is CSR with analysis. */
#include "base/error.h"
#include "base/scalar.h"
#include "gpu/module/vendor.h"

#define ROCSPARSE_LEVEL1_H /* skips a part that is not valid C in ROCm 6.0 to 6.3 */
#include <rocsparse/rocsparse.h>
#include <stdlib.h>

#define TYPED(type, name, ...)                                                                     \
    BY_TYPE(type, rocsparse_s##name, rocsparse_d##name, rocsparse_c##name, rocsparse_z##name,      \
            __VA_ARGS__)

static const rocsparse_operation plain = rocsparse_operation_none;

struct library_plan {
    struct library_matrix matrix;
    int blocks;
    rocsparse_handle handle;
    rocsparse_mat_descr general;
    rocsparse_mat_info analysis; /* tied to `general` and to the matrix's pointers */
};

static rsbg_status check(rocsparse_status code, rsbg_error *error)
{
    switch (code) {
    case rocsparse_status_success:
        return RSBG_OK;
    case rocsparse_status_memory_error:
        return FAIL(error, RSBG_ERROR_MEMORY, "out of GPU memory in rocSPARSE");
    case rocsparse_status_arch_mismatch:
        return FAIL(error, RSBG_ERROR_UNAVAILABLE, "rocSPARSE was not built for this GPU");
    default:
        return FAIL(error, RSBG_ERROR_DEVICE, "rocSPARSE failed with status %d", (int)code);
    }
}

#define CHECK(call) TRY(check(call, error))

static rsbg_status create(struct library_plan **out, const struct library_matrix *a,
                          const struct library_product *sample, rsbg_error *error)
{
    struct library_plan *plan = *out = calloc(1, sizeof *plan);
    if (!plan)
        return OUT_OF_MEMORY(error, "a rocSPARSE plan");
    *plan = (struct library_plan){.matrix = *a, .blocks = (int)(a->stored / a->r / a->c)};
    CHECK(rocsparse_create_handle(&plan->handle));
    CHECK(rocsparse_set_stream(plan->handle, sample->stream));
    CHECK(rocsparse_create_mat_descr(&plan->general));
    if (a->format != VENDOR_CSR || !a->algorithm)
        return RSBG_OK;
    CHECK(rocsparse_create_mat_info(&plan->analysis));
    return check(TYPED(a->type, csrmv_analysis, plan->handle, plain, a->block_rows, a->block_cols,
                       plan->blocks, plan->general, a->values, a->rows, a->columns, plan->analysis),
                 error);
}

static rocsparse_operation operation(const struct library_matrix *a, rsbg_transpose op)
{
    if (op == RSBG_NO_TRANS)
        return plain;
    return op == RSBG_CONJ_TRANS && type_is_complex(a->type)
               ? rocsparse_operation_conjugate_transpose
               : rocsparse_operation_transpose;
}

static rocsparse_direction direction(const struct library_matrix *a)
{
    return a->block_order == RSBG_ROW_MAJOR ? rocsparse_direction_row : rocsparse_direction_column;
}

static rocsparse_status multiply_one(const struct library_plan *plan,
                                     const struct library_product *p)
{
    const struct library_matrix *a = &plan->matrix;
    const rocsparse_operation op = operation(a, p->op);
    const int m = a->block_rows, n = a->block_cols;
    switch (a->format) {
    case VENDOR_CSR:
        return TYPED(a->type, csrmv, plan->handle, op, m, n, plan->blocks, p->alpha, plan->general,
                     a->values, a->rows, a->columns, op == plain ? plan->analysis : NULL, p->x,
                     p->beta, p->y);
    case VENDOR_COO:
        return TYPED(a->type, coomv, plan->handle, op, m, n, plan->blocks, p->alpha, plan->general,
                     a->values, a->rows, a->columns, p->x, p->beta, p->y);
    case VENDOR_ELL:
        return TYPED(a->type, ellmv, plan->handle, op, m, n, p->alpha, plan->general, a->values,
                     a->columns, plan->blocks / m, p->x, p->beta, p->y);
    default:
        return TYPED(a->type, gebsrmv, plan->handle, direction(a), op, m, n, plan->blocks, p->alpha,
                     plan->general, a->values, a->rows, a->columns, a->r, a->c, p->x, p->beta,
                     p->y);
    }
}

/* A row-major X is the transpose of a column-major one. */
static rocsparse_status multiply_many(const struct library_plan *plan,
                                      const struct library_product *p)
{
    const struct library_matrix *a = &plan->matrix;
    const rocsparse_operation row_major = rocsparse_operation_transpose;
    const int m = a->block_rows, k = a->block_cols;
    if (a->format == VENDOR_CSR)
        return TYPED(a->type, csrmm, plan->handle, plain, row_major, m, p->vectors, k, plan->blocks,
                     p->alpha, plan->general, a->values, a->rows, a->columns, p->x, p->vectors,
                     p->beta, p->y, m);
    return TYPED(a->type, gebsrmm, plan->handle, direction(a), plain, row_major, m, p->vectors, k,
                 plan->blocks, p->alpha, plan->general, a->values, a->rows, a->columns, a->r, a->c,
                 p->x, p->vectors, p->beta, p->y, m * a->r);
}

static rsbg_status multiply(struct library_plan *plan, const struct library_product *product,
                            rsbg_error *error)
{
    CHECK(rocsparse_set_stream(plan->handle, product->stream));
    return check(product->vectors > 1 ? multiply_many(plan, product) : multiply_one(plan, product),
                 error);
}

static bool keeps_nan(const struct library_matrix *a, rsbg_transpose op, int vectors)
{
    return op != RSBG_NO_TRANS || vectors > 1 || (a->format == VENDOR_CSR && a->algorithm);
}

static void destroy(struct library_plan *plan)
{
    if (!plan)
        return;
    if (plan->analysis)
        rocsparse_destroy_mat_info(plan->analysis);
    if (plan->general)
        rocsparse_destroy_mat_descr(plan->general);
    if (plan->handle)
        rocsparse_destroy_handle(plan->handle);
    free(plan);
}

/* Of the library that is loaded, which only a handle can tell. */
static int version(void)
{
    rocsparse_handle handle;
    int number = 0;
    if (rocsparse_create_handle(&handle) != rocsparse_status_success)
        return 0;
    rocsparse_get_version(handle, &number);
    rocsparse_destroy_handle(handle);
    return number;
}

const struct gpu_library vendor_library = {.many_order = RSBG_COL_MAJOR,
                                           .keeps_nan = keeps_nan,
                                           .create = create,
                                           .multiply = multiply,
                                           .destroy = destroy,
                                           .version = version};
