/* variants DEVICE SYMMETRY NAME...: prints the name, family and shape of each of these variants
 * that can be asked for by name, is built under that name, and multiplies rightly. */
#include <rsb-gpu.h>

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ORDER = 24, REACH = 4 };

struct problem {
    rsbg_matrix *matrix;
    rsbg_profile *profile;
    rsbg_options *options;
    double x[ORDER], y[ORDER]; /* whole numbers, so y = A x in any order of summing */
};

static rsbg_status make_band(struct problem *problem, bool symmetric, rsbg_error *error)
{
    int32_t row_start[ORDER + 1] = {0}, columns[ORDER * ORDER], count = 0;
    double values[ORDER * ORDER];
    for (int i = 0; i < ORDER; i++)
        problem->x[i] = i + 1;
    for (int i = 0; i < ORDER; i++) {
        for (int j = i > REACH ? i - REACH : 0; j < ORDER && j <= (symmetric ? i : i + REACH);
             j++) {
            columns[count] = j;
            values[count] = 1 + i + 2 * j;
            problem->y[i] += values[count] * problem->x[j];
            problem->y[j] += symmetric && j < i ? values[count] * problem->x[i] : 0;
            count++;
        }
        row_start[i + 1] = count;
    }
    return rsbg_matrix_from_csr(&problem->matrix, RSBG_DOUBLE, ORDER, ORDER, row_start, columns,
                                values, symmetric ? RSBG_SYMMETRIC : 0, error);
}

static bool is_product(const struct problem *problem, const double *y)
{
    for (int i = 0; i < ORDER; i++)
        if (y[i] != problem->y[i])
            return false;
    return true;
}

/* The shape of `mixed` is that of whichever leaves the model prefers. */
static void print_variant(const rsbg_record *plan)
{
    const char *family = rsbg_record_text(plan, "family");
    printf("%s %s", rsbg_record_text(plan, "variant"), family);
    if (strcmp(family, "mixed") != 0)
        printf(" %.0fx%.0f", rsbg_record_number(plan, "r"), rsbg_record_number(plan, "c"));
    putchar('\n');
}

static void try_variant(const struct problem *problem, const char *name)
{
    const double one = 1, zero = 0;
    double y[ORDER] = {0};
    rsbg_plan *plan = NULL;
    rsbg_record *facts = NULL;
    rsbg_error error;
    if (rsbg_options_set(problem->options, "variant", name, &error) ||
        rsbg_plan_create(&plan, problem->matrix, problem->profile, problem->options, &error) ||
        rsbg_spmv(plan, RSBG_NO_TRANS, &one, problem->x, &zero, y, &error) ||
        rsbg_plan_describe(&facts, plan, &error))
        warnx("%s: %s", name, error.message);
    else if (!is_product(problem, y))
        warnx("%s: the product is wrong", name);
    else
        print_variant(facts);
    rsbg_record_free(facts);
    rsbg_plan_free(plan);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        errx(EXIT_FAILURE, "a device, a symmetry and names are needed");
    struct problem problem = {0};
    rsbg_error error;
    if (make_band(&problem, strcmp(argv[2], "symmetric") == 0, &error) ||
        rsbg_profile_create(&problem.profile, &error) ||
        rsbg_options_create(&problem.options, &error) ||
        rsbg_options_set(problem.options, "threads", "1", &error) ||
        rsbg_options_set(problem.options, "device", argv[1], &error))
        errx(EXIT_FAILURE, "%s", error.message);
    for (int i = 3; i < argc; i++)
        try_variant(&problem, argv[i]);
    rsbg_options_free(problem.options);
    rsbg_profile_free(problem.profile);
    rsbg_matrix_free(problem.matrix);
    return EXIT_SUCCESS;
}
