/* The algorithms that only rocSPARSE's generic functions have, for plain products with one vector.
 */
#ifndef RSBG_GPU_MODULE_ROCSPARSE_SPMV_H
#define RSBG_GPU_MODULE_ROCSPARSE_SPMV_H

#include "gpu/module/vendor.h"

#define ROCSPARSE_LEVEL1_H /* skips a part that is not valid C in ROCm 6.0 to 6.3 */
#include <rocsparse/rocsparse.h>

/* configure says which the installed version has. */
enum {
    SPMV_EXTRAS = HAVE_ROCSPARSE_LRB << EXTRA_LRB | HAVE_ROCSPARSE_NNZSPLIT << EXTRA_NNZSPLIT |
                  HAVE_ROCSPARSE_SELL << EXTRA_SELL
};

struct spmv {
    rocsparse_spmat_descr matrix;
    rocsparse_dnvec_descr x, y;
    rocsparse_datatype type;
    rocsparse_spmv_alg algorithm;
    size_t bytes;
    void *buffer;
#if HAVE_ROCSPARSE_V2
    rocsparse_spmv_descr settings;
#endif
};

#if HAVE_ROCSPARSE_LRB
/* It starts as zeros, and is destroyed after a failure too. */
rocsparse_status spmv_prepare(struct spmv *spmv, rocsparse_handle handle,
                              const struct library_matrix *a, const struct library_product *sample);
rocsparse_status spmv_multiply(struct spmv *spmv, rocsparse_handle handle,
                               const struct library_product *product);
void spmv_destroy(const struct spmv *spmv);
#else
#define spmv_prepare(...) rocsparse_status_not_implemented
#define spmv_multiply(...) rocsparse_status_not_implemented
#define spmv_destroy(...)
#endif

#endif
