#include "gpu/module/rocsparse_spmv.h"

#define CHECK(call)                                                                                \
    do {                                                                                           \
        const rocsparse_status code = (call);                                                      \
        if (code != rocsparse_status_success)                                                      \
            return code;                                                                           \
    } while (0)

/* ROCm 7 has a second function beside this one, which 6 lacks. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static rocsparse_status run(struct spmv *spmv, rocsparse_handle handle,
                            const struct library_product *p, rocsparse_spmv_stage stage)
{
    return rocsparse_spmv(handle, rocsparse_operation_none, p->alpha, spmv->matrix, spmv->x,
                          p->beta, spmv->y, spmv->type, spmv->algorithm, stage, &spmv->bytes,
                          spmv->buffer);
}

static rocsparse_status describe_matrix(struct spmv *spmv, const struct library_matrix *a)
{
    const rocsparse_indextype index = rocsparse_indextype_i32;
    const rocsparse_index_base base = rocsparse_index_base_zero;
    spmv->algorithm = rocsparse_spmv_alg_csr_lrb;
#if HAVE_ROCSPARSE_NNZSPLIT
    if (a->extra == EXTRA_NNZSPLIT)
        spmv->algorithm = rocsparse_spmv_alg_csr_nnzsplit;
#endif
#if HAVE_ROCSPARSE_SELL
    if (a->extra == EXTRA_SELL) {
        spmv->algorithm = rocsparse_spmv_alg_sell;
        return rocsparse_create_sell_descr(&spmv->matrix, a->block_rows, a->block_cols, a->entries,
                                           SLICE_LANES, a->stored, a->rows, a->columns, a->values,
                                           index, index, base, spmv->type);
    }
#endif
    return rocsparse_create_csr_descr(&spmv->matrix, a->block_rows, a->block_cols, a->entries,
                                      a->rows, a->columns, a->values, index, index, base,
                                      spmv->type);
}

rocsparse_status spmv_prepare(struct spmv *spmv, rocsparse_handle handle,
                              const struct library_matrix *a, const struct library_product *sample)
{
    static const rocsparse_datatype types[] = {rocsparse_datatype_f32_r, rocsparse_datatype_f64_r,
                                               rocsparse_datatype_f32_c, rocsparse_datatype_f64_c};
    spmv->type = types[a->type];
    CHECK(describe_matrix(spmv, a));
    CHECK(rocsparse_create_dnvec_descr(&spmv->x, a->block_cols, sample->x, spmv->type));
    CHECK(rocsparse_create_dnvec_descr(&spmv->y, a->block_rows, sample->y, spmv->type));
    CHECK(run(spmv, handle, sample, rocsparse_spmv_stage_buffer_size));
    if (provide_array(&spmv->buffer, (int64_t)spmv->bytes, 1, NULL) != RSBG_OK)
        return rocsparse_status_memory_error;
    return run(spmv, handle, sample, rocsparse_spmv_stage_preprocess);
}

rocsparse_status spmv_multiply(struct spmv *spmv, rocsparse_handle handle,
                               const struct library_product *product)
{
    CHECK(rocsparse_dnvec_set_values(spmv->x, product->x));
    CHECK(rocsparse_dnvec_set_values(spmv->y, product->y));
    return run(spmv, handle, product, rocsparse_spmv_stage_compute);
}

void spmv_destroy(const struct spmv *spmv)
{
    if (spmv->matrix)
        rocsparse_destroy_spmat_descr(spmv->matrix);
    if (spmv->x)
        rocsparse_destroy_dnvec_descr(spmv->x);
    if (spmv->y)
        rocsparse_destroy_dnvec_descr(spmv->y);
    if (spmv->buffer)
        (void)hipFree(spmv->buffer);
}
