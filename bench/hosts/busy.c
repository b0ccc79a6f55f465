/* busy-bench RECIPE...: products and solves with the default threads and with one, on an idle
 * machine and beside a busy process. Times are means, so that a rare long wait counts in full.
 *
 * Built with HOST_OPENMP, it has a parallel region of its own, and so lends its threads. */
#include <rsb-gpu.h>

#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TURNS = 5 };
static const double turn_seconds = 0.1;

static rsbg_error error;

static void require(rsbg_status status)
{
    if (status != RSBG_OK) {
        fprintf(stderr, "busy-bench: %s\n", error.message);
        exit(1);
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

struct contender {
    rsbg_plan *plan;
    rsbg_triangle *triangle;
    double *x, *y;
};

static double *ones(int64_t count)
{
    double *vector = malloc((size_t)count * sizeof *vector);
    if (!vector)
        abort();
#ifdef HOST_OPENMP
#pragma omp parallel for
#endif
    for (int64_t i = 0; i < count; i++)
        vector[i] = 1;
    return vector;
}

/* The values are scaled down, so that a solve with a unit diagonal stays finite. */
static rsbg_matrix *matrix_from(const char *recipe)
{
    rsbg_matrix *matrix;
    require(rsbg_matrix_generate(&matrix, recipe, NULL, &error));
    int64_t rows = rsbg_matrix_rows(matrix);
    double *factors = ones(rows);
    for (int64_t i = 0; i < rows; i++)
        factors[i] = sqrt((double)rows / (double)rsbg_matrix_entries(matrix)) / 2;
    require(rsbg_matrix_scale(matrix, factors, factors, &error));
    free(factors);
    return matrix;
}

static struct contender contender_for(const rsbg_matrix *matrix, const char *threads)
{
    struct contender c = {.x = ones(rsbg_matrix_rows(matrix)), .y = ones(rsbg_matrix_rows(matrix))};
    rsbg_options *options;
    require(rsbg_options_create(&options, &error));
    require(rsbg_options_set(options, "threads", threads, &error));
    require(rsbg_plan_create(&c.plan, matrix, NULL, options, &error));
    require(rsbg_triangle_create(&c.triangle, matrix, RSBG_UNIT_DIAGONAL, options, &error));
    rsbg_options_free(options);
    return c;
}

static void contender_destroy(struct contender c)
{
    rsbg_plan_free(c.plan);
    rsbg_triangle_free(c.triangle);
    free(c.x);
    free(c.y);
}

static double time_turn(struct contender c, bool solve)
{
    const double one = 1, zero = 0, start = now();
    int64_t calls = 0;
    for (; now() - start < turn_seconds; calls++)
        require(solve ? rsbg_spsv(c.triangle, RSBG_NO_TRANS, c.x, c.y, &error)
                      : rsbg_spmv(c.plan, RSBG_NO_TRANS, &one, c.x, &zero, c.y, &error));
    return (now() - start) / (double)calls;
}

/* Prints both times, and returns the ratio of the first to the second. */
static double compare(struct contender all, struct contender one, bool solve)
{
    double of_all = 0, of_one = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        of_all += time_turn(all, solve) / TURNS;
        of_one += time_turn(one, solve) / TURNS;
    }
    printf(" %9.1f %9.1f %6.2f", 1e6 * of_all, 1e6 * of_one, of_all / of_one);
    return of_all / of_one;
}

static pid_t start_busy_process(void)
{
    pid_t child = fork();
    if (child < 0)
        abort();
    if (child == 0)
        for (prctl(PR_SET_PDEATHSIG, SIGKILL);;)
            continue;
    return child;
}

/* Returns the worse ratio beside the busy process. */
static double run_recipe(const char *recipe)
{
    rsbg_matrix *matrix = matrix_from(recipe);
    struct contender all = contender_for(matrix, "auto"), one = contender_for(matrix, "1");
    double worst = 0;
    for (int solve = 0; solve < 2; solve++) {
        printf("%-36s %-7s", recipe, solve ? "solve" : "product");
        compare(all, one, solve);
        pid_t busy = start_busy_process();
        worst = fmax(worst, compare(all, one, solve));
        kill(busy, SIGKILL);
        waitpid(busy, NULL, 0);
        printf("\n");
        fflush(stdout);
    }
    contender_destroy(all);
    contender_destroy(one);
    rsbg_matrix_free(matrix);
    return worst;
}

int main(int argc, char **argv)
{
    printf("%44s %26s %26s\n%-44s", "", "idle", "beside a busy process", "microseconds");
    for (int column = 0; column < 2; column++)
        printf(" %9s %9s %6s", "threads", "one", "ratio");
    printf("\n");
    double worst = 0;
    for (int i = 1; i < argc; i++)
        worst = fmax(worst, run_recipe(argv[i]));
    printf("The worst ratio beside a busy process is %.2f\n", worst);
    return 0;
}
