#include "gpu/module/rocsparse_spmv.h"

#define CHECK(call)                                                                                \
    do {                                                                                           \
        const rocsparse_status code = (call);                                                      \
        if (code != rocsparse_status_success)                                                      \
            return code;                                                                           \
    } while (0)

static rocsparse_status provide_buffer(struct spmv *spmv)
{
    if (spmv->buffer)
        (void)hipFree(spmv->buffer);
    spmv->buffer = NULL;
    return provide_array(&spmv->buffer, (int64_t)spmv->bytes, 1, NULL) == RSBG_OK
               ? rocsparse_status_success
               : rocsparse_status_memory_error;
}

#if HAVE_ROCSPARSE_V2 /* from ROCm 7, whose first function has no sliced ELL */

#define SET(input, value)                                                                          \
    rocsparse_spmv_set_input(handle, spmv->settings, rocsparse_spmv_input_##input, &(value),       \
                             sizeof(value), NULL)

static rocsparse_status make_room(struct spmv *spmv, rocsparse_handle handle,
                                  rocsparse_v2_spmv_stage stage)
{
    CHECK(rocsparse_v2_spmv_buffer_size(handle, spmv->settings, spmv->matrix, spmv->x, spmv->y,
                                        stage, &spmv->bytes, NULL));
    return provide_buffer(spmv);
}

static rocsparse_status run(struct spmv *spmv, rocsparse_handle handle,
                            const struct library_product *p, bool analyses)
{
    return rocsparse_v2_spmv(
        handle, spmv->settings, p->alpha, spmv->matrix, spmv->x, p->beta, spmv->y,
        analyses ? rocsparse_v2_spmv_stage_analysis : rocsparse_v2_spmv_stage_compute, spmv->bytes,
        spmv->bytes ? spmv->buffer : NULL, NULL);
}

static rocsparse_status analyse(struct spmv *spmv, rocsparse_handle handle,
                                const struct library_product *sample)
{
    const rocsparse_operation plain = rocsparse_operation_none;
    CHECK(rocsparse_create_spmv_descr(&spmv->settings));
    CHECK(SET(alg, spmv->algorithm));
    CHECK(SET(operation, plain));
    CHECK(SET(scalar_datatype, spmv->type));
    CHECK(SET(compute_datatype, spmv->type));
    CHECK(make_room(spmv, handle, rocsparse_v2_spmv_stage_analysis));
    CHECK(run(spmv, handle, sample, true));
    return make_room(spmv, handle, rocsparse_v2_spmv_stage_compute);
}

#else

static rocsparse_status run_stage(struct spmv *spmv, rocsparse_handle handle,
                                  const struct library_product *p, rocsparse_spmv_stage stage)
{
    return rocsparse_spmv(handle, rocsparse_operation_none, p->alpha, spmv->matrix, spmv->x,
                          p->beta, spmv->y, spmv->type, spmv->algorithm, stage, &spmv->bytes,
                          spmv->buffer);
}

static rocsparse_status run(struct spmv *spmv, rocsparse_handle handle,
                            const struct library_product *p, bool analyses)
{
    return run_stage(spmv, handle, p,
                     analyses ? rocsparse_spmv_stage_preprocess : rocsparse_spmv_stage_compute);
}

static rocsparse_status analyse(struct spmv *spmv, rocsparse_handle handle,
                                const struct library_product *sample)
{
    CHECK(run_stage(spmv, handle, sample, rocsparse_spmv_stage_buffer_size));
    CHECK(provide_buffer(spmv));
    return run(spmv, handle, sample, true);
}

#endif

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
    return analyse(spmv, handle, sample);
}

rocsparse_status spmv_multiply(struct spmv *spmv, rocsparse_handle handle,
                               const struct library_product *product)
{
    CHECK(rocsparse_dnvec_set_values(spmv->x, product->x));
    CHECK(rocsparse_dnvec_set_values(spmv->y, product->y));
    return run(spmv, handle, product, false);
}

void spmv_destroy(const struct spmv *spmv)
{
#if HAVE_ROCSPARSE_V2
    if (spmv->settings)
        rocsparse_destroy_spmv_descr(spmv->settings);
#endif
    if (spmv->matrix)
        rocsparse_destroy_spmat_descr(spmv->matrix);
    if (spmv->x)
        rocsparse_destroy_dnvec_descr(spmv->x);
    if (spmv->y)
        rocsparse_destroy_dnvec_descr(spmv->y);
    if (spmv->buffer)
        (void)hipFree(spmv->buffer);
}
