/* The benchmark of predictions: several profiles are judged by the same timings, so that they
 * differ by their training, and not by the minute in which each was tried. */
#include "heat.h"

#include "../source.h"
#include "api/devices.h"
#include "base/arithmetic.h"
#include "plan/pace.h"

#include <argp.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_MODELS = 16, MAX_CONTENDERS = 12, TURNS = 9 };

/* A variant contends if it is predicted to take at most this many times as long as the first. */
static const double cutoff = 1.4;

struct series {
    double *items;
    int64_t count, capacity;
};

struct model {
    const char *name;
    rsbg_profile *profile;
    struct ranking ranking;
    const struct entrant *entrants[MAX_CONTENDERS]; /* for its first candidates */
    int contenders;
    struct series shares;                         /* one for each matrix */
    struct series errors, calm_errors, low, high; /* one for each contender */
    int covered;
};

struct benchmark {
    rsbg_options *options;
    struct model models[MAX_MODELS];
    int count;
    struct series csr_shares;
    bool details;
    char **matrices;
};

static void add(struct series *list, double number)
{
    if (!reserve(&list->items, &list->capacity, list->count + 1, sizeof *list->items))
        err(EXIT_FAILURE, "the figures");
    list->items[list->count++] = number;
}

static int compare(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(struct series list, double share)
{
    qsort(list.items, (size_t)list.count, sizeof *list.items, compare);
    return list.items[lround(share * (double)(list.count - 1))];
}

static double geometric_mean(struct series list)
{
    double sum = 0;
    for (int64_t n = 0; n < list.count; n++)
        sum += log(list.items[n]);
    return exp(sum / (double)list.count);
}

static double share_of(const struct heat *heat, const struct entrant *entrant)
{
    return heat_winner(heat)->timing.seconds / entrant->timing.seconds;
}

static void judge(struct model *model, const struct heat *heat, bool details)
{
    add(&model->shares, share_of(heat, model->entrants[0]));
    for (int n = 0; n < model->contenders; n++) {
        const struct candidate *c = &model->ranking.candidates.items[n];
        const struct timing timing = model->entrants[n]->timing;
        add(&model->errors, fabs(c->seconds / timing.seconds - 1));
        add(&model->calm_errors, fabs(c->seconds / timing.fastest - 1));
        add(&model->low, c->interval.low / c->seconds);
        add(&model->high, c->interval.high / c->seconds);
        model->covered += c->interval.low <= timing.seconds && timing.seconds <= c->interval.high;
        if (details)
            printf("    %s %s on %d: %.2f us, at least %.2f; predicted %.2f\n", model->name,
                   c->name, c->variant.threads, 1e6 * timing.seconds, 1e6 * timing.fastest,
                   1e6 * c->seconds);
    }
}

static void enter_contenders(struct heat *heat, struct model *model, const rsbg_matrix *matrix,
                             const rsbg_options *options)
{
    struct ranking *ranking = &model->ranking;
    rsbg_error error;
    require(
        ranking_create(ranking, NULL, matrix, model->profile, options, all_devices(false), &error),
        &error);
    require(ranking_take_pace(ranking, &error), &error);
    const struct candidate *first = ranking->candidates.items;
    int n = 0;
    for (;
         n < min64(ranking->allowed, MAX_CONTENDERS) && first[n].seconds <= cutoff * first->seconds;
         n++)
        model->entrants[n] = heat_enter(heat, ranking, &first[n]);
    model->contenders = n;
}

static void run_matrix(struct benchmark *benchmark, const char *source)
{
    static struct heat heat;
    struct model *const models = benchmark->models, *const end = models + benchmark->count;
    rsbg_matrix *matrix =
        read_or_generate(source, benchmark->options, (struct source_rules){.keeps_ones = true});
    heat_open(&heat, matrix, benchmark->options);
    for (struct model *model = models; model < end; model++)
        enter_contenders(&heat, model, matrix, benchmark->options);
    const struct entrant *csr =
        heat_enter(&heat, &models->ranking, ranking_baseline(&models->ranking));
    heat_run(&heat, TURNS);

    const struct entrant *winner = heat_winner(&heat);
    printf("%-24s %s, %.2f us, of %d timed; shares", basename(source), winner->candidate->name,
           1e6 * winner->timing.seconds, heat.count);
    for (struct model *model = models; model < end; model++)
        printf(" %.2f", share_of(&heat, model->entrants[0]));
    putchar('\n');
    for (struct model *model = models; model < end; model++)
        judge(model, &heat, benchmark->details);
    add(&benchmark->csr_shares, share_of(&heat, csr));
    fflush(stdout);

    heat_close(&heat);
    for (struct model *model = models; model < end; model++)
        ranking_destroy(&model->ranking);
    rsbg_matrix_free(matrix);
}

static void print_summary(const struct benchmark *benchmark)
{
    const struct model *models = benchmark->models;
    printf("\n%-24s share  least  error   calm  within  interval\n", "profile");
    for (const struct model *m = models; m < models + benchmark->count; m++)
        printf("%-24s %5.3f %6.2f %5.1f%% %5.1f%% %6.0f%%  %.2f to %.2f\n", m->name,
               geometric_mean(m->shares), quantile(m->shares, 0), 100 * quantile(m->errors, 0.5),
               100 * quantile(m->calm_errors, 0.5), 100.0 * m->covered / (double)m->errors.count,
               quantile(m->low, 0.5), quantile(m->high, 0.5));
    printf("%-24s %5.3f %6.2f\n", "always CSR", geometric_mean(benchmark->csr_shares),
           quantile(benchmark->csr_shares, 0));
}

static void add_model(struct benchmark *benchmark, const char *path)
{
    if (benchmark->count == MAX_MODELS)
        errx(EXIT_FAILURE, "too many profiles");
    struct model *model = &benchmark->models[benchmark->count++];
    rsbg_error error;
    model->name = path ? basename(path) : "none";
    if (path)
        require(rsbg_profile_load(&model->profile, path, &error), &error);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct benchmark *benchmark = state->input;
    rsbg_error error;
    const char *option = key == 'o' ? strsep(&text, "=") : NULL;
    if (option)
        require(rsbg_options_set(benchmark->options, option, text ? text : "", &error), &error);
    else if (key == 'p')
        add_model(benchmark, text);
    else if (key == 'd')
        benchmark->details = true;
    else if (key == ARGP_KEY_ARGS)
        benchmark->matrices = state->argv + state->next;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "no matrix was given");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int main(int argc, char **argv)
{
    static const struct argp_option flags[] = {
        {"option", 'o', "KEY=VALUE", 0, "A library option, such as device=gpu or threads=1", 0},
        {"profile", 'p', "FILE", 0, "One more profile to judge, beside the built-in model", 0},
        {"details", 'd', NULL, 0, "Print a line for each prediction", 0},
        {0}};
    static const struct argp argp = {
        flags, parse, "MATRIX...",
        .doc =
            "Times each variant that some profile favours, and sets all predictions beside those "
            "times. share: of the best speed, that the first choice reaches; error: of the "
            "times, the median; calm: the same against each one's fastest turn; "
            "within: their interval, whose median bounds follow."};
    static struct benchmark benchmark;
    rsbg_error error;
    require(rsbg_options_create(&benchmark.options, &error), &error);
    argp_err_exit_status = 2;
    argp_parse(&argp, argc, argv, 0, NULL, &benchmark);
    add_model(&benchmark, NULL);
    for (char **source = benchmark.matrices; *source; source++)
        run_matrix(&benchmark, *source);
    print_summary(&benchmark);
    return EXIT_SUCCESS;
}
