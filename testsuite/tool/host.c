/* host FILE: a program in its user's locale. It copies a matrix to standard output through the
 * library, and then prints its norm as that locale writes numbers. */
#include <rsb-gpu.h>

#include <err.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 2 || !setlocale(LC_ALL, ""))
        errx(EXIT_FAILURE, "a file and a locale are needed");
    rsbg_options *options = NULL;
    rsbg_matrix *matrix = NULL, *generated = NULL;
    rsbg_error error;
    double norm;
    if (rsbg_options_create(&options, &error) ||
        rsbg_options_set(options, "cutoff", "1.5", &error) ||
        rsbg_matrix_generate(&generated, "mesh:rows=90,eliminated=0.25", options, &error) ||
        rsbg_matrix_read(&matrix, argv[1], options, &error) ||
        rsbg_matrix_write(matrix, "-", &error) ||
        rsbg_matrix_norm(matrix, RSBG_NORM_ONE, &norm, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    printf("norm %g\n", norm);
    rsbg_matrix_free(generated);
    rsbg_matrix_free(matrix);
    rsbg_options_free(options);
    return EXIT_SUCCESS;
}
