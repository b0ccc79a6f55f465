/* Products by cuSPARSE. Algorithm 1 is the repeatable one for CSR, and for blocks the generic
 * interface in place of bsrmv. */
#include "base/error.h"
#include "base/scalar.h"
#include "gpu/module/vendor.h"

#include <cusparse.h>
#include <stdlib.h>

#ifndef HAVE_CUSPARSE_SPMV_BSR
#define CUSPARSE_SPMV_BSR_ALG1 CUSPARSE_SPMV_ALG_DEFAULT /* never used: bsrmv serves instead */
#define HAVE_CUSPARSE_SPMV_BSR 0
#endif

/* Preprocessing ties a descriptor to one operation and one buffer, so each use has its own. */
struct use {
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, y;
    cusparseDnMatDescr_t many_x, many_y;
    void *buffer;
};

enum { USE_MANY = RSBG_CONJ_TRANS + 1, USE_COUNT };

struct library_plan {
    struct library_matrix matrix;
    cusparseHandle_t handle;
    cusparseMatDescr_t general;
    struct use uses[USE_COUNT]; /* by rsbg_transpose, then USE_MANY */
};

static const cudaDataType data_types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};

static rsbg_status check(cusparseStatus_t code, rsbg_error *error)
{
    if (code == CUSPARSE_STATUS_SUCCESS)
        return RSBG_OK;
    if (code == CUSPARSE_STATUS_ALLOC_FAILED)
        return FAIL(error, RSBG_ERROR_MEMORY, "out of GPU memory in cuSPARSE");
    return FAIL(error, RSBG_ERROR_DEVICE, "cuSPARSE failed: %s", cusparseGetErrorString(code));
}

#define CHECK(call) TRY(check(call, error))

static cusparseOperation_t operation(const struct library_matrix *a, rsbg_transpose op)
{
    if (op == RSBG_NO_TRANS)
        return CUSPARSE_OPERATION_NON_TRANSPOSE;
    return op == RSBG_CONJ_TRANS && type_is_complex(a->type)
               ? CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE
               : CUSPARSE_OPERATION_TRANSPOSE;
}

static bool uses_bsrmv(const struct library_matrix *a)
{
    return a->format == VENDOR_BLOCKS && !(a->algorithm && HAVE_CUSPARSE_SPMV_BSR);
}

static cusparseSpMVAlg_t one_algorithm(const struct library_matrix *a, rsbg_transpose op)
{
    switch (a->format) {
    case VENDOR_CSR:
        return a->algorithm && op == RSBG_NO_TRANS ? CUSPARSE_SPMV_CSR_ALG2
                                                   : CUSPARSE_SPMV_CSR_ALG1;
    case VENDOR_COO:
        return CUSPARSE_SPMV_COO_ALG1;
    case VENDOR_BLOCKS:
        return CUSPARSE_SPMV_BSR_ALG1;
    default:
        return CUSPARSE_SPMV_SELL_ALG1;
    }
}

/* Those that suit row-major vectors. */
static cusparseSpMMAlg_t many_algorithm(const struct library_matrix *a)
{
    if (a->format == VENDOR_CSR)
        return a->algorithm ? CUSPARSE_SPMM_CSR_ALG3 : CUSPARSE_SPMM_CSR_ALG2;
    return a->format == VENDOR_COO ? CUSPARSE_SPMM_COO_ALG4 : CUSPARSE_SPMM_BSR_ALG1;
}

static cusparseStatus_t describe_matrix(cusparseSpMatDescr_t *out, const struct library_matrix *a)
{
    const cusparseIndexType_t index = CUSPARSE_INDEX_32I;
    const cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
    const cudaDataType type = data_types[a->type];
    switch (a->format) {
    case VENDOR_CSR:
        return cusparseCreateCsr(out, a->block_rows, a->block_cols, a->stored, a->rows, a->columns,
                                 a->values, index, index, base, type);
    case VENDOR_COO:
        return cusparseCreateCoo(out, a->block_rows, a->block_cols, a->stored, a->rows, a->columns,
                                 a->values, index, base, type);
    case VENDOR_BLOCKS:
        return cusparseCreateBsr(out, a->block_rows, a->block_cols, a->stored / a->r / a->c, a->r,
                                 a->c, a->rows, a->columns, a->values, index, index, base, type,
                                 a->block_order == RSBG_ROW_MAJOR ? CUSPARSE_ORDER_ROW
                                                                  : CUSPARSE_ORDER_COL);
    default:
        return cusparseCreateSlicedEll(out, a->block_rows, a->block_cols, a->entries, a->stored,
                                       SLICE_LANES, a->rows, a->columns, a->values, index, index,
                                       base, type);
    }
}

static rsbg_status allocate_buffer(struct use *use, size_t bytes, rsbg_error *error)
{
    return runtime_check(cudaMalloc(&use->buffer, bytes + 1), "making room for cuSPARSE", error);
}

static rsbg_status prepare_one(struct library_plan *plan, rsbg_transpose op,
                               const struct library_product *sample, rsbg_error *error)
{
    const struct library_matrix *a = &plan->matrix;
    const cudaDataType type = data_types[a->type];
    const int64_t rows = (int64_t)a->block_rows * a->r, cols = (int64_t)a->block_cols * a->c;
    struct use *use = &plan->uses[op];
    size_t bytes;
    CHECK(describe_matrix(&use->matrix, a));
    CHECK(cusparseCreateDnVec(&use->x, op == RSBG_NO_TRANS ? cols : rows, sample->x, type));
    CHECK(cusparseCreateDnVec(&use->y, op == RSBG_NO_TRANS ? rows : cols, sample->y, type));
    CHECK(cusparseSpMV_bufferSize(plan->handle, operation(a, op), sample->alpha, use->matrix,
                                  use->x, sample->beta, use->y, type, one_algorithm(a, op),
                                  &bytes));
    TRY(allocate_buffer(use, bytes, error));
    if (a->format == VENDOR_CSR && op == RSBG_NO_TRANS)
        CHECK(cusparseSpMV_preprocess(plan->handle, operation(a, op), sample->alpha, use->matrix,
                                      use->x, sample->beta, use->y, type, one_algorithm(a, op),
                                      use->buffer));
    return RSBG_OK;
}

static rsbg_status prepare_many(struct library_plan *plan, const struct library_product *sample,
                                rsbg_error *error)
{
    const struct library_matrix *a = &plan->matrix;
    const cudaDataType type = data_types[a->type];
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    struct use *use = &plan->uses[USE_MANY];
    size_t bytes;
    CHECK(describe_matrix(&use->matrix, a));
    CHECK(cusparseCreateDnMat(&use->many_x, (int64_t)a->block_cols * a->c, a->vectors, a->vectors,
                              sample->x, type, CUSPARSE_ORDER_ROW));
    CHECK(cusparseCreateDnMat(&use->many_y, (int64_t)a->block_rows * a->r, a->vectors, a->vectors,
                              sample->y, type, CUSPARSE_ORDER_ROW));
    CHECK(cusparseSpMM_bufferSize(plan->handle, plain, plain, sample->alpha, use->matrix,
                                  use->many_x, sample->beta, use->many_y, type, many_algorithm(a),
                                  &bytes));
    TRY(allocate_buffer(use, bytes, error));
    if (a->format == VENDOR_CSR)
        CHECK(cusparseSpMM_preprocess(plan->handle, plain, plain, sample->alpha, use->matrix,
                                      use->many_x, sample->beta, use->many_y, type,
                                      many_algorithm(a), use->buffer));
    return RSBG_OK;
}

static rsbg_status create(struct library_plan **out, const struct library_matrix *matrix,
                          const struct library_product *sample, rsbg_error *error)
{
    struct library_plan *plan = *out = calloc(1, sizeof *plan);
    if (!plan)
        return OUT_OF_MEMORY(error, "a cuSPARSE plan");
    plan->matrix = *matrix;
    CHECK(cusparseCreate(&plan->handle));
    CHECK(cusparseSetStream(plan->handle, sample->stream));
    if (uses_bsrmv(matrix))
        CHECK(cusparseCreateMatDescr(&plan->general));
    else
        TRY(prepare_one(plan, RSBG_NO_TRANS, sample, error));
    if (matrix->transposes) {
        TRY(prepare_one(plan, RSBG_TRANS, sample, error));
        TRY(prepare_one(plan, RSBG_CONJ_TRANS, sample, error));
    }
    return matrix->vectors > 1 ? prepare_many(plan, sample, error) : RSBG_OK;
}

static cusparseDirection_t direction(const struct library_matrix *a)
{
    return a->block_order == RSBG_ROW_MAJOR ? CUSPARSE_DIRECTION_ROW : CUSPARSE_DIRECTION_COLUMN;
}

static cusparseStatus_t bsrmv(const struct library_plan *plan, const struct library_product *p)
{
    const struct library_matrix *a = &plan->matrix;
    return BY_TYPE(a->type, cusparseSbsrmv, cusparseDbsrmv, cusparseCbsrmv, cusparseZbsrmv,
                   plan->handle, direction(a), CUSPARSE_OPERATION_NON_TRANSPOSE, a->block_rows,
                   a->block_cols, (int)(a->stored / a->r / a->c), p->alpha, plan->general,
                   a->values, a->rows, a->columns, a->r, p->x, p->beta, p->y);
}

static rsbg_status multiply_many(struct library_plan *plan, const struct library_product *p,
                                 rsbg_error *error)
{
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    const struct use *use = &plan->uses[USE_MANY];
    CHECK(cusparseDnMatSetValues(use->many_x, p->x));
    CHECK(cusparseDnMatSetValues(use->many_y, p->y));
    return check(cusparseSpMM(plan->handle, plain, plain, p->alpha, use->matrix, use->many_x,
                              p->beta, use->many_y, data_types[plan->matrix.type],
                              many_algorithm(&plan->matrix), use->buffer),
                 error);
}

static rsbg_status multiply(struct library_plan *plan, const struct library_product *p,
                            rsbg_error *error)
{
    const struct library_matrix *a = &plan->matrix;
    const struct use *use = &plan->uses[p->op];
    CHECK(cusparseSetStream(plan->handle, p->stream));
    if (p->vectors > 1)
        return multiply_many(plan, p, error);
    if (uses_bsrmv(a))
        return check(bsrmv(plan, p), error);
    CHECK(cusparseDnVecSetValues(use->x, p->x));
    CHECK(cusparseDnVecSetValues(use->y, p->y));
    return check(cusparseSpMV(plan->handle, operation(a, p->op), p->alpha, use->matrix, use->x,
                              p->beta, use->y, data_types[a->type], one_algorithm(a, p->op),
                              use->buffer),
                 error);
}

static void destroy_use(const struct use *use)
{
    if (use->matrix)
        cusparseDestroySpMat(use->matrix);
    if (use->x)
        cusparseDestroyDnVec(use->x);
    if (use->y)
        cusparseDestroyDnVec(use->y);
    if (use->many_x)
        cusparseDestroyDnMat(use->many_x);
    if (use->many_y)
        cusparseDestroyDnMat(use->many_y);
    if (use->buffer)
        cudaFree(use->buffer);
}

static void destroy(struct library_plan *plan)
{
    if (!plan)
        return;
    for (int i = 0; i < USE_COUNT; i++)
        destroy_use(&plan->uses[i]);
    if (plan->general)
        cusparseDestroyMatDescr(plan->general);
    if (plan->handle)
        cusparseDestroy(plan->handle);
    free(plan);
}

/* The plan lends its handle, its descriptor and its first buffer. */
static rsbg_status convert_to_blocks(struct library_plan *plan, struct library_matrix *to,
                                     const struct library_matrix *csr, void *stream,
                                     rsbg_error *error)
{
    const int m = csr->block_rows, n = csr->block_cols;
    int bytes, blocks;
    CHECK(cusparseCreateMatDescr(&plan->general));
    CHECK(BY_TYPE(to->type, cusparseScsr2gebsr_bufferSize, cusparseDcsr2gebsr_bufferSize,
                  cusparseCcsr2gebsr_bufferSize, cusparseZcsr2gebsr_bufferSize, plan->handle,
                  direction(to), m, n, plan->general, csr->values, csr->rows, csr->columns, to->r,
                  to->c, &bytes));
    TRY(allocate_buffer(plan->uses, (size_t)bytes, error));
    TRY(provide_array(&to->rows, to->block_rows + 1, sizeof(int32_t), error));
    CHECK(cusparseXcsr2gebsrNnz(plan->handle, direction(to), m, n, plan->general, csr->rows,
                                csr->columns, plan->general, to->rows, to->r, to->c, &blocks,
                                plan->uses->buffer));
    TRY(provide_values(to, blocks, stream, error));
    return check(BY_TYPE(to->type, cusparseScsr2gebsr, cusparseDcsr2gebsr, cusparseCcsr2gebsr,
                         cusparseZcsr2gebsr, plan->handle, direction(to), m, n, plan->general,
                         csr->values, csr->rows, csr->columns, plan->general, to->values, to->rows,
                         to->columns, to->r, to->c, plan->uses->buffer),
                 error);
}

static rsbg_status convert_with(struct library_plan *plan, struct library_matrix *to,
                                const struct library_matrix *csr, void *stream, rsbg_error *error)
{
    CHECK(cusparseCreate(&plan->handle));
    CHECK(cusparseSetStream(plan->handle, stream));
    if (to->format == VENDOR_BLOCKS)
        return convert_to_blocks(plan, to, csr, stream, error);
    TRY(provide_array(&to->rows, to->entries, sizeof(int32_t), error));
    return check(cusparseXcsr2coo(plan->handle, csr->rows, (int)to->entries, csr->block_rows,
                                  to->rows, CUSPARSE_INDEX_BASE_ZERO),
                 error);
}

static rsbg_status convert(struct library_matrix *to, const struct library_matrix *csr,
                           void *stream, rsbg_error *error)
{
    struct library_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return OUT_OF_MEMORY(error, "a conversion");
    const rsbg_status status = convert_with(plan, to, csr, stream, error);
    destroy(plan);
    return status;
}

static int version(void)
{
    int major = 0, minor = 0, patch = 0;
    cusparseGetProperty(MAJOR_VERSION, &major);
    cusparseGetProperty(MINOR_VERSION, &minor);
    cusparseGetProperty(PATCH_LEVEL, &patch);
    return 1000 * major + 100 * minor + patch;
}

const struct gpu_library vendor_library = {.many_order = RSBG_ROW_MAJOR,
                                           .convert = convert,
                                           .create = create,
                                           .multiply = multiply,
                                           .destroy = destroy,
                                           .version = version};
