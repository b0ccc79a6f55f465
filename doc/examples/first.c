/* y = A x, from CSR arrays.
 *
 *     cc first.c $(pkg-config --cflags --libs rsb-gpu) */
#include <rsb-gpu.h>

#include <stdio.h>

int main(void)
{
    const int32_t row_start[] = {0, 2, 3, 5}, columns[] = {0, 2, 1, 0, 2};
    const double values[] = {4, 1, 3, 2, 5}, x[] = {1, 2, 3}, alpha = 1, beta = 0;
    double y[3];

    rsbg_matrix *matrix = NULL;
    rsbg_profile *profile = NULL;
    rsbg_plan *plan = NULL;
    rsbg_error error;
    int failed =
        rsbg_matrix_from_csr(&matrix, RSBG_DOUBLE, 3, 3, row_start, columns, values, 0, &error) ||
        rsbg_profile_load(&profile, NULL, &error) || /* what `rsbg train` has measured, if any */
        rsbg_plan_create(&plan, matrix, profile, NULL, &error) ||
        rsbg_spmv(plan, RSBG_NO_TRANS, &alpha, x, &beta, y, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("y = %g %g %g\n", y[0], y[1], y[2]);

    rsbg_plan_free(plan);
    rsbg_profile_free(profile);
    rsbg_matrix_free(matrix);
    return failed;
}
