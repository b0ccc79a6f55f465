/* rocSPARSE's generic products, of ROCm 6 and of 7: each stage must come after the one before. */
#include "call.h"

struct matrix {
    struct call call;
    rocsparse_spmv_stage reached;
    rocsparse_spmv_alg algorithm;
};

struct vector {
    int64_t length;
    void *values;
};

enum { BUFFER_BYTES = 24 };

static rsbg_type type_of(rocsparse_datatype type)
{
    return type == rocsparse_datatype_f32_r   ? RSBG_FLOAT
           : type == rocsparse_datatype_f64_r ? RSBG_DOUBLE
           : type == rocsparse_datatype_f32_c ? RSBG_FLOAT_COMPLEX
                                              : RSBG_DOUBLE_COMPLEX;
}

static rocsparse_status describe(rocsparse_spmat_descr *out, struct call call, bool is_ours)
{
    const rocsparse_status status =
        is_ours ? standin_create(out, sizeof(struct matrix)) : rocsparse_status_not_implemented;
    call.op = rocsparse_operation_none;
    call.r = call.c = call.vectors = call.ldx = 1;
    if (status == rocsparse_status_success)
        *(struct matrix *)*out = (struct matrix){.call = call};
    return status;
}

static bool are_ours(rocsparse_indextype rows, rocsparse_indextype columns,
                     rocsparse_index_base base)
{
    return rows == rocsparse_indextype_i32 && columns == rows && base == rocsparse_index_base_zero;
}

rocsparse_status
rocsparse_create_csr_descr(rocsparse_spmat_descr *descr, int64_t rows, int64_t cols, int64_t nnz,
                           void *csr_row_ptr, void *csr_col_ind, void *csr_val,
                           rocsparse_indextype row_ptr_type, rocsparse_indextype col_ind_type,
                           rocsparse_index_base idx_base, rocsparse_datatype data_type)
{
    return describe(descr,
                    (struct call){type_of(data_type), .layout = ROW_STARTS, (int)rows, (int)cols,
                                  (int)nnz, .keeps_nan = true, .adds_atomically = true,
                                  .rows = csr_row_ptr, csr_col_ind, csr_val},
                    are_ours(row_ptr_type, col_ind_type, idx_base));
}

#if HAVE_ROCSPARSE_SELL
rocsparse_status rocsparse_create_sell_descr(
    rocsparse_spmat_descr *descr, int64_t rows, int64_t cols, int64_t nnz, int64_t sell_slice_size,
    int64_t sell_colval_size, void *sell_slice_offsets, void *sell_col_ind, void *sell_val,
    rocsparse_indextype sell_slice_offsets_type, rocsparse_indextype sell_col_ind_type,
    rocsparse_index_base idx_base, rocsparse_datatype data_type)
{
    if (nnz > sell_colval_size || sell_slice_size > rows)
        return rocsparse_status_invalid_size;
    return describe(descr,
                    (struct call){type_of(data_type), .layout = SLICED_ELL, (int)rows, (int)cols,
                                  (int)sell_colval_size, .slice = (int)sell_slice_size,
                                  .rows = sell_slice_offsets, sell_col_ind, sell_val},
                    are_ours(sell_slice_offsets_type, sell_col_ind_type, idx_base));
}
#endif

rocsparse_status rocsparse_create_dnvec_descr(rocsparse_dnvec_descr *descr, int64_t size,
                                              void *values,
                                              __attribute__((unused)) rocsparse_datatype data_type)
{
    const rocsparse_status status = standin_create(descr, sizeof(struct vector));
    if (status == rocsparse_status_success)
        *(struct vector *)*descr = (struct vector){size, values};
    return status;
}

rocsparse_status rocsparse_dnvec_set_values(rocsparse_dnvec_descr descr, void *values)
{
    ((struct vector *)descr)->values = values;
    return rocsparse_status_success;
}

rocsparse_status rocsparse_destroy_spmat_descr(rocsparse_const_spmat_descr descr)
{
    return standin_destroy(descr);
}

rocsparse_status rocsparse_destroy_dnvec_descr(rocsparse_const_dnvec_descr descr)
{
    return standin_destroy(descr);
}

static rocsparse_status in_stages(rocsparse_handle handle, rocsparse_operation trans,
                                  const void *alpha, rocsparse_const_spmat_descr mat,
                                  rocsparse_const_dnvec_descr x, const void *beta,
                                  rocsparse_dnvec_descr y, rocsparse_datatype compute_type,
                                  rocsparse_spmv_alg alg, rocsparse_spmv_stage stage,
                                  size_t *buffer_size, void *temp_buffer)
{
    struct matrix *matrix = (struct matrix *)mat;
    const struct vector *from = (const struct vector *)x, *to = (const struct vector *)y;
    struct call call = matrix->call;
    if (trans != call.op || type_of(compute_type) != call.type || from->length != call.n ||
        to->length != call.m || stage > matrix->reached + 1 ||
        (matrix->reached && alg != matrix->algorithm))
        return rocsparse_status_invalid_value;
    matrix->reached = stage;
    matrix->algorithm = alg;
    if (stage == rocsparse_spmv_stage_buffer_size)
        *buffer_size = BUFFER_BYTES;
    else if (!standin_on_device(temp_buffer, BUFFER_BYTES))
        return rocsparse_status_invalid_pointer;
    call.handle = handle;
    call.descriptor = (rocsparse_mat_descr)matrix;
    call.alpha = alpha;
    call.beta = beta;
    call.x = from->values;
    call.y = to->values;
    return stage == rocsparse_spmv_stage_compute ? standin_multiply(call)
                                                 : rocsparse_status_success;
}

#if HAVE_ROCSPARSE_V2

struct settings {
    int of[rocsparse_spmv_input_compute_datatype + 1];
};

rocsparse_status rocsparse_create_spmv_descr(rocsparse_spmv_descr *descr)
{
    return standin_create(descr, sizeof(struct settings)); /* all -1 */
}

rocsparse_status rocsparse_destroy_spmv_descr(rocsparse_spmv_descr descr)
{
    return standin_destroy(descr);
}

rocsparse_status rocsparse_spmv_set_input(rocsparse_handle handle, rocsparse_spmv_descr descr,
                                          rocsparse_spmv_input input, const void *in,
                                          size_t size_in_bytes, rocsparse_error *error)
{
    if (!handle || error || size_in_bytes != sizeof(int))
        return rocsparse_status_invalid_value;
    ((struct settings *)descr)->of[input] = *(const int *)in;
    return rocsparse_status_success;
}

static rocsparse_status by_settings(rocsparse_handle handle, rocsparse_spmv_descr descr,
                                    const void *alpha, rocsparse_const_spmat_descr mat,
                                    rocsparse_const_dnvec_descr x, const void *beta,
                                    rocsparse_const_dnvec_descr y, rocsparse_spmv_stage stage,
                                    size_t *bytes, void *buffer)
{
    const int *set = ((const struct settings *)descr)->of;
    if (set[rocsparse_spmv_input_alg] < 0 ||
        set[rocsparse_spmv_input_scalar_datatype] != set[rocsparse_spmv_input_compute_datatype])
        return rocsparse_status_invalid_value;
    return in_stages(handle, (rocsparse_operation)set[rocsparse_spmv_input_operation], alpha, mat,
                     x, beta, (rocsparse_dnvec_descr)y,
                     (rocsparse_datatype)set[rocsparse_spmv_input_compute_datatype],
                     (rocsparse_spmv_alg)set[rocsparse_spmv_input_alg], stage, bytes, buffer);
}

rocsparse_status rocsparse_v2_spmv_buffer_size(rocsparse_handle handle, rocsparse_spmv_descr descr,
                                               rocsparse_const_spmat_descr mat,
                                               rocsparse_const_dnvec_descr x,
                                               rocsparse_const_dnvec_descr y,
                                               rocsparse_v2_spmv_stage stage, size_t *bytes,
                                               __attribute__((unused)) rocsparse_error *error)
{
    *bytes = BUFFER_BYTES;
    return stage == rocsparse_v2_spmv_stage_compute
               ? rocsparse_status_success
               : by_settings(handle, descr, NULL, mat, x, NULL, y, rocsparse_spmv_stage_buffer_size,
                             bytes, NULL);
}

rocsparse_status rocsparse_v2_spmv(rocsparse_handle handle, rocsparse_spmv_descr descr,
                                   const void *alpha, rocsparse_const_spmat_descr mat,
                                   rocsparse_const_dnvec_descr x, const void *beta,
                                   rocsparse_dnvec_descr y, rocsparse_v2_spmv_stage stage,
                                   size_t bytes, void *buffer,
                                   __attribute__((unused)) rocsparse_error *error)
{
    return by_settings(handle, descr, alpha, mat, x, beta, y,
                       stage == rocsparse_v2_spmv_stage_compute ? rocsparse_spmv_stage_compute
                                                                : rocsparse_spmv_stage_preprocess,
                       &bytes, buffer);
}

#else

rocsparse_status rocsparse_spmv(rocsparse_handle handle, rocsparse_operation trans,
                                const void *alpha, rocsparse_const_spmat_descr mat,
                                rocsparse_const_dnvec_descr x, const void *beta,
                                rocsparse_dnvec_descr y, rocsparse_datatype compute_type,
                                rocsparse_spmv_alg alg, rocsparse_spmv_stage stage,
                                size_t *buffer_size, void *temp_buffer)
{
    return in_stages(handle, trans, alpha, mat, x, beta, y, compute_type, alg, stage, buffer_size,
                     temp_buffer);
}

#endif
