/* The GPU benchmark: for each matrix, one race between the predicted plan and the vendor's library.
 */
#include "setups.h"

#include "base/arithmetic.h"
#include "measure/bandwidth.h"

#include <argp.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEEP_ONES = 256, UNDECLARED };

enum figure {
    OURS,
    PEER,
    SPEEDUP,
    OF_BEST,
    PREDICTED,
    BANDWIDTH,
    FROM_DEVICE,
    FROM_HOST,
    COPY,
    UPDATE,
    TOTAL,
    LONG_TOTAL,
    FIGURE_COUNT
};

static const char *const columns[FIGURE_COUNT][2] = {
    {"us", "microseconds for one product with the predicted plan"},
    {"peer us", "and with the vendor's fastest variant"},
    {"speed-up", "the second over the first"},
    {"of best", "the plan's speed over that of the fastest variant that was timed"},
    {"pred", "predicted over measured time"},
    {"bw", "bytes of plan and vectors a second, over a kernel that only reads a gigabyte"},
    {"set-up", "from CSR arrays on the device to a ready plan, in the vendor's CSR products;"},
    {"host", "the same from arrays on the host,"},
    {"copy", "the runtime's own copy of those,"},
    {"update", "and new values from an array on the device"},
    {"200", "the vendor's least total for set-up and 200 products, over ours,"},
    {"2000", "and for 2000"}};

struct benchmark {
    rsbg_options *options;
    rsbg_profile *profile;
    struct rules rules;
    struct source_rules sources;
    bool details;
    char **matrices;

    double bandwidth;
    int count;
    double log_sums[FIGURE_COUNT], least[FIGURE_COUNT], most[FIGURE_COUNT];
};

static void print_figures(const char *name, const double *figures)
{
    printf("%-20.20s", name);
    for (int n = 0; n < FIGURE_COUNT; n++)
        if (isfinite(figures[n]))
            printf(" %8.2f", figures[n]);
        else
            printf(" %8s", "-");
}

static void print_header(struct benchmark *benchmark, const struct device *device)
{
    const int64_t bytes = min64(1 << 30, device->memory / 8);
    struct bandwidth read;
    rsbg_error error;
    require(measure_bandwidth(&read, device, bytes, (struct protocol){9, 1e-3}, &error), &error);
    benchmark->bandwidth = read.all_threads;
    printf("librsb-gpu %s on %s (%s), which reads %.0f GB/s\n\n", rsbg_version(),
           device->identity.model, device->identity.software, 1e-9 * benchmark->bandwidth);
    for (int n = 0; n < FIGURE_COUNT; n++)
        printf("%9s  %s\n", columns[n][0], columns[n][1]);
    printf("\n%-20s", "matrix");
    for (int n = 0; n < FIGURE_COUNT; n++)
        printf(" %8s", columns[n][0]);
    printf("  variant; the vendor's fastest; variants timed\n");
}

/* The vendor's CSR is given its analysis for nothing. */
static double lead_in_total(const struct race *race, const struct setups *setups, double calls)
{
    const struct runner *peer = race_best(race, true), *csr = race_baseline(race);
    if (!peer || !csr)
        return NAN;
    return fmin(calls * csr->seconds, setups->peer + calls * peer->seconds) /
           (setups->from_device + calls * race->runners->seconds);
}

static void print_race(struct benchmark *benchmark, const char *name, const struct race *race)
{
    const struct runner *plan = race->runners, *peer = race_best(race, true);
    const rsbg_matrix *matrix = race->ranking.matrix;
    const double vector_bytes = ((double)matrix->pattern.rows + matrix->pattern.cols) *
                                (double)type_size(matrix->type) *
                                fmax(1, benchmark->options->vectors);
    const double moved = plan->is_peer ? plan->candidate->traffic.least
                                       : (double)engine_bytes(plan->rig.engine) + vector_bytes;
    const double peer_seconds = peer ? peer->seconds : NAN;
    const double csr = race_baseline(race) ? race_baseline(race)->seconds : NAN;
    const struct setups setups = setups_time(race, benchmark->profile, benchmark->options);
    const double figures[FIGURE_COUNT] = {1e6 * plan->seconds,
                                          1e6 * peer_seconds,
                                          peer_seconds / plan->seconds,
                                          race_best(race, false)->seconds / plan->seconds,
                                          plan->candidate->seconds / plan->seconds,
                                          moved / plan->seconds / benchmark->bandwidth,
                                          setups.from_device / csr,
                                          setups.from_host / csr,
                                          setups.copy / csr,
                                          setups.update / csr,
                                          lead_in_total(race, &setups, 200),
                                          lead_in_total(race, &setups, 2000)};
    for (int n = 0; n < FIGURE_COUNT; n++) {
        benchmark->log_sums[n] += log(figures[n]);
        benchmark->least[n] = benchmark->count ? fmin(benchmark->least[n], figures[n]) : figures[n];
        benchmark->most[n] = fmax(benchmark->most[n], figures[n]);
    }
    benchmark->count++;
    print_figures(name, figures);
    printf("  %s; %s; %d\n", plan->candidate->name, peer ? peer->candidate->name : "none",
           race->count);
    for (const struct runner *r = plan; benchmark->details && r < plan + race->count; r++)
        printf("    %-24s %9.2f us, predicted %.2f (%.2f to %.2f); fill %.3f, predicted %.3f; "
               "built in %.1f ms\n",
               r->candidate->name, 1e6 * r->seconds, 1e6 * r->candidate->seconds,
               1e6 * r->candidate->interval.low, 1e6 * r->candidate->interval.high,
               engine_core(r->rig.engine)->fill, r->candidate->fill, 1e3 * r->build_seconds);
    fflush(stdout);
}

static void run_matrix(struct benchmark *benchmark, const char *source)
{
    static struct race race;
    rsbg_matrix *matrix = read_or_generate(source, benchmark->options, benchmark->sources);
    race_run(&race, matrix, benchmark->profile, benchmark->options, benchmark->rules);
    if (benchmark->count == 0)
        print_header(benchmark, &race.ranking.site.device);
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(basename(source), "."), basename(source));
    print_race(benchmark, name, &race);
    race_destroy(&race);
    rsbg_matrix_free(matrix);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct benchmark *benchmark = state->input;
    rsbg_error error;
    const char *option = key == 'o' ? strsep(&text, "=") : NULL;
    if (option)
        require(rsbg_options_set(benchmark->options, option, text ? text : "", &error), &error);
    else if (key == 'p')
        require(rsbg_profile_load(&benchmark->profile, text, &error), &error);
    else if (key == 'w')
        benchmark->rules.within = strtod(text, NULL);
    else if (key == 'f')
        benchmark->rules.peer_fill = strtod(text, NULL);
    else if (key == KEEP_ONES)
        benchmark->sources.keeps_ones = true;
    else if (key == UNDECLARED)
        benchmark->sources.undeclared = true;
    else if (key == 'd')
        benchmark->details = true;
    else if (key == ARGP_KEY_ARGS)
        benchmark->matrices = state->argv + state->next;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "no matrix was given");
    else if (key != 'u')
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int main(int argc, char **argv)
{
    static const struct argp_option flags[] = {
        {"option", 'o', "KEY=VALUE", 0,
         "A library option, such as type=float, op=transposed or vectors=8", 0},
        {"profile", 'p', "FILE", 0, "A trained profile (default: the built-in model)", 0},
        {"within", 'w', "FACTOR", 0,
         "Also time our variants that are predicted within this factor (default: 1.5)", 0},
        {"fill", 'f', "FILL", 0, "Leave out the vendor's variants with more fill (default: 2)", 0},
        {"update", 'u', NULL, OPTION_HIDDEN, "Has no effect: new values are always timed", 0},
        {"keep-ones", KEEP_ONES, NULL, 0,
         "Do not give random values to a matrix of ones, such as a pattern file", 0},
        {"undeclared", UNDECLARED, NULL, 0, "Do not tell the library of a symmetry", 0},
        {"details", 'd', NULL, 0, "Print a line for each variant", 0},
        {0}};
    static const struct argp argp = {
        flags, parse, "MATRIX...",
        .doc = "Times the predicted plan beside cuSPARSE or rocSPARSE. MATRIX is a Matrix Market "
               "file, or a recipe of `rsbg generate`."};
    struct benchmark benchmark = {.rules = {1.5, 2, 7}};
    rsbg_error error;
    require(rsbg_options_create(&benchmark.options, &error), &error);
    require(rsbg_options_set(benchmark.options, "device", "gpu", &error), &error);
    argp_err_exit_status = 2;
    argp_parse(&argp, argc, argv, 0, NULL, &benchmark);
    for (char **source = benchmark.matrices; *source; source++)
        run_matrix(&benchmark, *source);

    double means[FIGURE_COUNT];
    for (int n = 0; n < FIGURE_COUNT; n++)
        means[n] = exp(benchmark.log_sums[n] / benchmark.count);
    print_figures("geometric mean", means);
    printf("  of %d matrices\n", benchmark.count);
    print_figures("least", benchmark.least);
    putchar('\n');
    print_figures("most", benchmark.most);
    putchar('\n');
    rsbg_profile_free(benchmark.profile);
    rsbg_options_free(benchmark.options);
    return EXIT_SUCCESS;
}
