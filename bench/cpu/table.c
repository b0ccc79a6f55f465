#include "table.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum figure {
    MICROSECONDS,
    GFLOPS,
    OVER_BEST,
    OVER_MKL,
    OVER_LIBRSB,
    OVER_CSR,
    SETUP,
    UPDATE,
    ENTRY_BYTES,
    SIZE,
    PEAK,
    BANDWIDTH,
    PREDICTED,
    FIRST_OTHER
};

static const struct column {
    const char *title;
    int decimals;
    const char *meaning;
} columns[] = {
    [MICROSECONDS] = {"us", 1, "microseconds for one product with the predicted plan"},
    [GFLOPS] = {"GFLOP/s", 2, "counting both triangles, and no padding"},
    [OVER_BEST] = {"best", 2,
                   "its speed, or with calls=N that of its total, over the best peer's,"},
    [OVER_MKL] = {"MKL", 2, "MKL's best form's,"},
    [OVER_LIBRSB] = {"librsb", 2, "librsb's,"},
    [OVER_CSR] = {"CSR", 2, "and the CSR loop's"},
    [SETUP] = {"set-up", 1, "from CSR arrays to a ready plan, in CSR products"},
    [UPDATE] = {"update", 1, "new values for matrix and plan, in CSR products"},
    [ENTRY_BYTES] = {"B/entry", 2, "the plan's bytes for each entry"},
    [SIZE] = {"size", 2, "the plan's bytes over those of CSR"},
    [PEAK] = {"peak", 2, "the most memory that set-up adds at once, over the plan's bytes"},
    [BANDWIDTH] = {"bw %", 0,
                   "bytes of plan and vectors a second, over a loop that only reads them"},
    [PREDICTED] = {"pred", 2, "predicted over measured time"},
    [FIRST_OTHER] = {"", 2, ""},
};

static int figure_count(const struct table *table)
{
    return FIRST_OTHER + table->other_count;
}

static double best_seconds(const struct race *race, enum role first, enum role last)
{
    const struct contender *best = race_best(race, first, last);
    return best ? best->seconds : NAN;
}

static double lead_over(const struct race *race, enum role first, enum role last)
{
    const struct contender *best = race_best(race, first, last);
    return best ? race_score(race, best) / race_score(race, race->contenders) : NAN;
}

static double named_score(const struct race *race, const char *name)
{
    for (int i = 0; i < race->count; i++)
        if (strncmp(race->contenders[i].name, name, NAME_SIZE - 1) == 0)
            return race_score(race, &race->contenders[i]);
    return NAN;
}

static double flops(const struct task *task)
{
    return (is_complex(task->type) ? 8.0 : 2.0) * csr_entries(&task->whole) * task->vectors;
}

static void compute(double *figures, const struct table *table, const struct race *race)
{
    const struct csr *a = &race->task->whole;
    const struct contender *plan = race_best(race, ROLE_PLAN, ROLE_PLAN);
    const struct contender *stream = race_best(race, ROLE_STREAM, ROLE_STREAM);
    double csr = best_seconds(race, ROLE_CSR, ROLE_CSR);
    double moved = plan->bytes + task_vector_bytes(race->task);

    figures[MICROSECONDS] = 1e6 * plan->seconds;
    figures[GFLOPS] = 1e-9 * flops(race->task) / plan->seconds;
    figures[OVER_BEST] = lead_over(race, ROLE_CSR, ROLE_TUNED_LIBRSB);
    figures[OVER_MKL] = lead_over(race, ROLE_MKL, ROLE_MKL);
    figures[OVER_LIBRSB] = lead_over(race, ROLE_LIBRSB, ROLE_TUNED_LIBRSB);
    figures[OVER_CSR] = lead_over(race, ROLE_CSR, ROLE_CSR);
    figures[SETUP] = contender_setup(plan) / csr;
    figures[UPDATE] = best_seconds(race, ROLE_UPDATE, ROLE_UPDATE) / csr;
    figures[ENTRY_BYTES] = plan->bytes / csr_entries(a);
    figures[SIZE] = plan->bytes / csr_bytes(a);
    figures[PEAK] = plan->peak_bytes / plan->bytes;
    figures[BANDWIDTH] = 100 * (moved / plan->seconds) / (stream->bytes / stream->seconds);
    figures[PREDICTED] = plan->predicted_seconds / plan->seconds;
    for (int i = 0; i < table->other_count; i++)
        figures[FIRST_OTHER + i] = race_score(race, plan) / named_score(race, table->others[i]);
}

static void print_figures(const struct table *table, const char *matrix, const char *scenario,
                          const double *figures)
{
    printf("%-18s %-14s", matrix, scenario);
    for (int i = 0; i < figure_count(table); i++)
        if (isnan(figures[i]))
            printf(" %7s", "-");
        else
            printf(" %7.*f", columns[i < FIRST_OTHER ? i : FIRST_OTHER].decimals, figures[i]);
}

void table_print_header(const struct table *table)
{
    printf("librsb-gpu %s, %d threads\n\n", rsbg_version(), omp_get_max_threads());
    for (int i = 0; i < FIRST_OTHER; i++)
        printf("%9s  %s\n", columns[i].title, columns[i].meaning);
    for (int i = 0; i < table->other_count; i++)
        printf("  also %2d  speed with %s over the plan's\n", i + 1, table->others[i]);
    printf("\n%-18s %-14s", "matrix", "case");
    for (int i = 0; i < FIRST_OTHER; i++)
        printf(" %7s", columns[i].title);
    for (int i = 0; i < table->other_count; i++)
        printf(" also %2d", i + 1);
    printf("  variant; best peer\n");
}

static void print_contender(const struct contender *contender, const struct race *race)
{
    double entries = csr_entries(&race->task->whole);
    printf("    %-28s %10.1f us +-%2.0f%%", contender->name, 1e6 * contender->seconds,
           50 * contender->spread);
    if (contender->role == ROLE_STREAM)
        printf(" %7.1f GB/s", 1e-9 * contender->bytes / contender->seconds);
    else if (contender->role != ROLE_UPDATE)
        printf(" %7.2f GFLOP/s", 1e-9 * flops(race->task) / contender->seconds);
    if (contender->create)
        printf("  set-up %6.1f (%.2f ns/entry)",
               contender_setup(contender) / best_seconds(race, ROLE_CSR, ROLE_CSR),
               1e9 * contender_setup(contender) / entries);
    if (contender->variant[0])
        printf("  %s, %d threads, %.2f B/entry, predicted %.1f us", contender->variant,
               contender->threads, contender->bytes / entries, 1e6 * contender->predicted_seconds);
    putchar('\n');
}

static void accumulate(struct statistic *statistic, double figure)
{
    if (!(figure > 0))
        return;
    statistic->log_sum += log(figure);
    statistic->least = statistic->count ? fmin(statistic->least, figure) : figure;
    statistic->most = fmax(statistic->most, figure);
    statistic->count++;
}

void table_print_race(const struct table *table, const char *matrix, const char *scenario,
                      const struct race *race, struct summary *summary)
{
    double figures[MAX_FIGURES] = {0};
    compute(figures, table, race);
    for (int i = 0; i < figure_count(table); i++)
        accumulate(&summary->figures[i], figures[i]);
    print_figures(table, matrix, scenario, figures);
    printf("  %s; %s\n", race_best(race, ROLE_PLAN, ROLE_PLAN)->variant,
           race_best(race, ROLE_CSR, ROLE_TUNED_LIBRSB)->name);
    for (int i = 0; table->details && i < race->count; i++)
        print_contender(&race->contenders[i], race);
    fflush(stdout);
}

void table_print_summary(const struct table *table, const char *scenario,
                         const struct summary *summary)
{
    double mean[MAX_FIGURES] = {0}, least[MAX_FIGURES] = {0}, most[MAX_FIGURES] = {0};
    for (int i = 0; i < figure_count(table); i++) {
        const struct statistic *s = &summary->figures[i];
        mean[i] = s->count ? exp(s->log_sum / s->count) : NAN;
        least[i] = s->count ? s->least : NAN;
        most[i] = s->count ? s->most : NAN;
    }
    putchar('\n');
    print_figures(table, "geometric mean", scenario, mean);
    printf("  of %d matrices\n", summary->figures[MICROSECONDS].count);
    print_figures(table, "least", scenario, least);
    putchar('\n');
    print_figures(table, "most", scenario, most);
    putchar('\n');
}
