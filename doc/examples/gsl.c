/* A gsl_spmatrix in any of its three formats, handed over as it lies.
 *
 *     cc gsl.c $(pkg-config --cflags --libs rsb-gpu gsl) */
#include <rsb-gpu.h>

#include <gsl/gsl_spblas.h>
#include <gsl/gsl_spmatrix.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 300, COLS = 200 };

/* GSL keeps the index of each entry in `i`; `p` holds the starts, or in COO the columns. */
static rsbg_status matrix_from_gsl(rsbg_matrix **out, const gsl_spmatrix *a, rsbg_error *error)
{
    rsbg_format format = GSL_SPMATRIX_ISCSR(a)   ? RSBG_CSR
                         : GSL_SPMATRIX_ISCSC(a) ? RSBG_CSC
                                                 : RSBG_COO;
    const int *rows = format == RSBG_CSR ? a->p : a->i, *cols = format == RSBG_CSR ? a->i : a->p;
    return rsbg_matrix_from_arrays(out, format, RSBG_DOUBLE, (int64_t)a->size1, (int64_t)a->size2,
                                   (int64_t)a->nz, rows, cols, a->data, 0, NULL, error);
}

static int agrees_with_gsl(const gsl_spmatrix *a, const gsl_vector *x)
{
    const double one = 1, zero = 0;
    gsl_vector *ours = gsl_vector_calloc(ROWS), *theirs = gsl_vector_calloc(ROWS);
    rsbg_matrix *matrix = NULL;
    rsbg_plan *plan = NULL;
    rsbg_error error;
    if (matrix_from_gsl(&matrix, a, &error) ||
        rsbg_plan_create(&plan, matrix, NULL, NULL, &error) ||
        rsbg_spmv(plan, RSBG_NO_TRANS, &one, x->data, &zero, ours->data, &error))
        fprintf(stderr, "%s\n", error.message);
    gsl_spblas_dgemv(CblasNoTrans, one, a, x, zero, theirs);
    int agrees = gsl_vector_equal(ours, theirs); /* whole numbers add up exactly */
    printf("%s: %s\n", gsl_spmatrix_type(a), agrees ? "the same product as GSL's" : "they differ");
    rsbg_plan_free(plan);
    rsbg_matrix_free(matrix);
    gsl_vector_free(ours);
    gsl_vector_free(theirs);
    return agrees;
}

int main(void)
{
    gsl_spmatrix *triplets = gsl_spmatrix_alloc(ROWS, COLS);
    gsl_vector *x = gsl_vector_alloc(COLS);
    for (size_t j = 0; j < COLS; j++) {
        gsl_vector_set(x, j, (double)j + 1);
        for (size_t k = 1; k <= 5; k++)
            gsl_spmatrix_set(triplets, (j * k + k * k) % ROWS, j, (double)k);
    }
    int agreed = 0;
    for (int format = GSL_SPMATRIX_COO; format <= GSL_SPMATRIX_CSR; format++) {
        gsl_spmatrix *a = gsl_spmatrix_compress(triplets, format);
        agreed += agrees_with_gsl(a, x);
        gsl_spmatrix_free(a);
    }
    gsl_spmatrix_free(triplets);
    gsl_vector_free(x);
    return agreed == 3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
