/* What all of the stand-in's rocSPARSE products come down to. */
#ifndef RSBG_TESTSUITE_STANDIN_CALL_H
#define RSBG_TESTSUITE_STANDIN_CALL_H

#include "base/scalar.h"
#include "standin.h"

#define ROCSPARSE_LEVEL1_H
#include <rocsparse/rocsparse.h>

enum layout { ROW_STARTS, ROW_INDICES, ELL, SLICED_ELL };

/* Y = alpha op(A) X + beta Y, in blocks; X is row-major and Y column-major. */
struct call {
    rsbg_type type;
    rocsparse_handle handle;
    rocsparse_mat_descr descriptor;
    rocsparse_operation op;
    enum layout layout;
    int m, n, blocks, r, c, vectors;
    int slice;
    bool row_major_blocks, keeps_nan, adds_atomically;
    const int *rows, *columns;
    const void *values, *alpha, *beta, *x;
    void *y;
    int ldx, ldy;
};

rocsparse_status standin_create(void *out, size_t bytes);
rocsparse_status standin_destroy(const void *object);
rocsparse_status standin_multiply(struct call a);

#endif
