/* Triangular solves beside MKL, librsb and a CSR loop, in double precision.
 *
 * T is the lower triangle of each square, real matrix, under a diagonal that dominates its rows and
 * columns, so that no solution overflows or vanishes. */
#include "config.h"

#include "../cpu/support.h"
#include "solvers.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_ENTRIES = 20000, EXIT_USAGE = 2 };

static const double SECONDS_EACH = 0.03;

static const struct scenario scenarios[] = {
    {"plain", .vectors = 1},
    {"transposed", .op = RSBG_TRANS, .vectors = 1},
    {"8-rows", .order = RSBG_ROW_MAJOR, .vectors = 8},
    {"8-columns", .order = RSBG_COL_MAJOR, .vectors = 8},
};

static struct csr dominant_triangle(const struct csr *a)
{
    struct csr t = csr_create(RSBG_DOUBLE, a->rows, a->rows, csr_entries(a) + a->rows);
    double *values = t.values, *weights = new_array(a->rows, sizeof *weights);
    int32_t at = 0;
    for (int32_t i = 0; i < a->rows; i++) {
        for (int32_t k = a->start[i]; k < a->start[i + 1] && a->columns[k] < i; k++, at++) {
            t.columns[at] = a->columns[k];
            values[at] = ((const double *)a->values)[k];
            weights[i] += fabs(values[at]);
            weights[a->columns[k]] += fabs(values[at]);
        }
        t.columns[at] = i;
        t.start[i + 1] = ++at;
    }
    for (int32_t i = 0; i < a->rows; i++)
        values[t.start[i + 1] - 1] = 1 + 2 * weights[i];
    free(weights);
    return t;
}

/* A product's task, read backwards: its result is the right-hand side, and its x the answer. */
static struct task solving_task(const struct csr *t, const struct scenario *scenario)
{
    struct task task = task_create(t, 0, scenario);
    for (int64_t i = 0; i < t->rows; i++) {
        for (int v = 0; v < task.vectors; v++) {
            double *b = (double *)task.x + (task.order ? i * task.ldx + v : i + v * task.ldx);
            double answer = *b;
            *b = creal(task.expected[i * task.vectors + v]);
            task.expected[i * task.vectors + v] = answer;
        }
        task.tolerance[i] = 1e-11;
    }
    return task;
}

static void enter_all(struct race *race, const rsbg_profile *profile)
{
    enter_triangle(race, ROLE_PLAN, "auto", profile);
    enter_triangle(race, ROLE_OTHER, "1", profile);
    enter_substitution(race);
#ifdef HAVE_MKL
    enter_mkl_solves(race);
#endif
#ifdef HAVE_LIBRSB
    enter_librsb_solves(race);
#endif
}

/* Times over ours: the predicted one, our own on one thread, the loop's, MKL's and librsb's. */
enum { RATIOS = 5 };

struct summary {
    double log_sums[RATIOS], least[RATIOS], most[RATIOS];
    int count;
};

static void print_race(const char *name, const struct race *race, struct summary *summary)
{
    static const enum role roles[RATIOS] = {ROLE_PLAN, ROLE_OTHER, ROLE_CSR, ROLE_MKL, ROLE_LIBRSB};
    const struct contender *ours = race->contenders;
    printf("%-18.*s %9.1f %7d %7.0f", (int)strcspn(name, ".:"), name, 1e6 * ours->seconds,
           ours->threads, ours->first_seconds / ours->seconds);
    for (int i = 0; i < RATIOS; i++) {
        const struct contender *rival = race_best(race, roles[i], roles[i]);
        double seconds = rival == ours ? ours->predicted_seconds : rival ? rival->seconds : NAN;
        double ratio = seconds / ours->seconds;
        summary->log_sums[i] += log(ratio);
        summary->least[i] = summary->count ? fmin(summary->least[i], ratio) : ratio;
        summary->most[i] = summary->count ? fmax(summary->most[i], ratio) : ratio;
        printf(" %9.2f", ratio);
    }
    summary->count++;
    printf("\n");
    fflush(stdout);
}

static void run_matrix(const char *source, const struct scenario *scenario,
                       const rsbg_profile *profile, struct summary *summary)
{
    rsbg_matrix *matrix = read_or_generate(source, NULL, (struct source_rules){0});
    if (rsbg_matrix_type(matrix) == RSBG_DOUBLE && rsbg_matrix_entries(matrix) >= LEAST_ENTRIES &&
        rsbg_matrix_rows(matrix) == rsbg_matrix_cols(matrix)) {
        struct csr a = csr_export(matrix), t = dominant_triangle(&a);
        struct task task = solving_task(&t, scenario);
        struct race race = {.task = &task};
        csr_destroy(&a);
        csr_destroy(&t);
        enter_all(&race, profile);
        if (race.we_were_wrong)
            errx(EXIT_FAILURE, "no result for %s", source);
        race_run(&race, SECONDS_EACH);
        print_race(basename(source), &race, summary);
        race_destroy(&race);
        task_destroy(&task);
    }
    rsbg_matrix_free(matrix);
}

static void print_row(const char *name, const double ratios[RATIOS])
{
    printf("%-44s", name);
    for (int i = 0; i < RATIOS; i++)
        printf(" %9.2f", ratios[i]);
    printf("\n");
}

static void print_summary(const struct summary *summary)
{
    double means[RATIOS];
    for (int i = 0; i < RATIOS; i++)
        means[i] = exp(summary->log_sums[i] / summary->count);
    print_row("geometric mean", means);
    print_row("least", summary->least);
    print_row("most", summary->most);
}

static const struct scenario *scenario_named(const char *name)
{
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(name, scenarios[i].name) == 0)
            return &scenarios[i];
    errx(EXIT_USAGE, "the case is plain, transposed, 8-rows or 8-columns, not %s", name);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_USAGE, "usage: [RSBG_PROFILE=FILE] %s CASE FILE-OR-RECIPE...", argv[0]);
    const struct scenario *scenario = scenario_named(argv[1]);
    rsbg_profile *profile;
    rsbg_error error;
    require(rsbg_profile_load(&profile, NULL, &error), &error);
    printf("Case %s. Set-up is in solves; the last five columns are times over ours.\n", argv[1]);
    printf("%-18s %9s %7s %7s %9s %9s %9s %9s %9s\n", "matrix", "us", "threads", "set-up",
           "predicted", "1 thread", "loop", "MKL", "librsb");
    struct summary summary = {0};
    for (int i = 2; i < argc; i++)
        run_matrix(argv[i], scenario, profile, &summary);
    print_summary(&summary);
    rsbg_profile_free(profile);
    if (fclose(stdout) != 0)
        err(EXIT_FAILURE, "standard output");
    return EXIT_SUCCESS;
}
