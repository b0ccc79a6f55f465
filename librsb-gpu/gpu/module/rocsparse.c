/* Products by rocSPARSE, through the typed functions, whose prototypes are the same from ROCm 5.3
 * to 7. Algorithm 1 is CSR with analysis. */
#include "base/error.h"
#include "base/scalar.h"
#include "gpu/module/rocsparse_spmv.h"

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
    void *buffer;                /* of a conversion */
    struct spmv spmv;            /* for an extra */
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

static rsbg_status open_plan(struct library_plan **out, const struct library_matrix *a,
                             void *stream, rsbg_error *error)
{
    struct library_plan *plan = *out = calloc(1, sizeof *plan);
    if (!plan)
        return OUT_OF_MEMORY(error, "a rocSPARSE plan");
    *plan = (struct library_plan){.matrix = *a, .blocks = (int)(a->stored / a->r / a->c)};
    CHECK(rocsparse_create_handle(&plan->handle));
    CHECK(rocsparse_set_stream(plan->handle, stream));
    return check(rocsparse_create_mat_descr(&plan->general), error);
}

static rsbg_status create(struct library_plan **out, const struct library_matrix *a,
                          const struct library_product *sample, rsbg_error *error)
{
    TRY(open_plan(out, a, sample->stream, error));
    struct library_plan *plan = *out;
    if (a->extra)
        return check(spmv_prepare(&plan->spmv, plan->handle, a, sample), error);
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

static rocsparse_status multiply_one(struct library_plan *plan, const struct library_product *p)
{
    const struct library_matrix *a = &plan->matrix;
    const rocsparse_operation op = operation(a, p->op);
    const int m = a->block_rows, n = a->block_cols;
    if (a->extra && op == plain)
        return spmv_multiply(&plan->spmv, plan->handle, p);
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
    spmv_destroy(&plan->spmv);
    if (plan->analysis)
        rocsparse_destroy_mat_info(plan->analysis);
    if (plan->general)
        rocsparse_destroy_mat_descr(plan->general);
    if (plan->handle)
        rocsparse_destroy_handle(plan->handle);
    if (plan->buffer)
        (void)hipFree(plan->buffer);
    free(plan);
}

static rsbg_status convert_to_blocks(struct library_plan *plan, struct library_matrix *to,
                                     const struct library_matrix *csr, void *stream,
                                     rsbg_error *error)
{
    const int m = csr->block_rows, n = csr->block_cols;
    size_t bytes;
    int blocks;
    CHECK(TYPED(to->type, csr2gebsr_buffer_size, plan->handle, direction(to), m, n, plan->general,
                csr->values, csr->rows, csr->columns, to->r, to->c, &bytes));
    TRY(provide_array(&plan->buffer, (int64_t)bytes, 1, error));
    TRY(provide_array(&to->rows, to->block_rows + 1, sizeof(int32_t), error));
    CHECK(rocsparse_csr2gebsr_nnz(plan->handle, direction(to), m, n, plan->general, csr->rows,
                                  csr->columns, plan->general, to->rows, to->r, to->c, &blocks,
                                  plan->buffer));
    TRY(provide_values(to, blocks, stream, error));
    return check(TYPED(to->type, csr2gebsr, plan->handle, direction(to), m, n, plan->general,
                       csr->values, csr->rows, csr->columns, plan->general, to->values, to->rows,
                       to->columns, to->r, to->c, plan->buffer),
                 error);
}

static rsbg_status convert_to_ell(const struct library_plan *plan, struct library_matrix *to,
                                  const struct library_matrix *csr, void *stream, rsbg_error *error)
{
    const int m = csr->block_rows;
    int width;
    CHECK(
        rocsparse_csr2ell_width(plan->handle, m, plan->general, csr->rows, plan->general, &width));
    TRY(provide_values(to, (int64_t)m * width, stream, error));
    return check(TYPED(to->type, csr2ell, plan->handle, m, plan->general, csr->values, csr->rows,
                       csr->columns, plan->general, width, to->values, to->columns),
                 error);
}

static rsbg_status convert_to_coo(const struct library_plan *plan, struct library_matrix *to,
                                  const struct library_matrix *csr, rsbg_error *error)
{
    TRY(provide_array(&to->rows, to->entries, sizeof(int32_t), error));
    return check(rocsparse_csr2coo(plan->handle, csr->rows, (int)to->entries, csr->block_rows,
                                   to->rows, rocsparse_index_base_zero),
                 error);
}

static rsbg_status convert(struct library_matrix *to, const struct library_matrix *csr,
                           void *stream, rsbg_error *error)
{
    struct library_plan *plan;
    rsbg_status status = open_plan(&plan, csr, stream, error);
    if (status == RSBG_OK)
        status = to->format == VENDOR_BLOCKS ? convert_to_blocks(plan, to, csr, stream, error)
                 : to->format == VENDOR_ELL  ? convert_to_ell(plan, to, csr, stream, error)
                                             : convert_to_coo(plan, to, csr, error);
    destroy(plan);
    return status;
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
                                           .extras = SPMV_EXTRAS,
                                           .keeps_nan = keeps_nan,
                                           .convert = convert,
                                           .create = create,
                                           .multiply = multiply,
                                           .destroy = destroy,
                                           .version = version};
