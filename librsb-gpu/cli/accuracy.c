#include "accuracy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A block shape contends if it takes at most this many times as long as the best one. */
static const double contending = 1.25;

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts `numbers`. NaN if there are none. */
static double median(double *numbers, size_t count)
{
    if (!count)
        return NAN;
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    return (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
}

/* ---- One matrix ---- */

static double seconds_of(const rsbg_record *candidate)
{
    return rsbg_record_number(candidate, "seconds");
}

static const rsbg_record *first_with(const rsbg_record *list, const char *key, double value)
{
    for (int64_t i = 0; i < rsbg_record_count(list); i++)
        if (rsbg_record_number(rsbg_record_at(list, i), key) == value)
            return rsbg_record_at(list, i);
    return NULL;
}

/* Only the finalists were timed in turns, and so can be compared closely. */
static const rsbg_record *find_best(const rsbg_record *list, const rsbg_record *choice)
{
    const rsbg_record *best = first_with(list, "finalist", 1);
    return best && rsbg_record_number(choice, "finalist") == 1 ? best : rsbg_record_at(list, 0);
}

static double time_error(const rsbg_record *candidate)
{
    return fabs(rsbg_record_number(candidate, "predicted_seconds") / seconds_of(candidate) - 1);
}

static bool is_covered(const rsbg_record *candidate)
{
    return rsbg_record_number(candidate, "predicted_low") <= seconds_of(candidate) &&
           seconds_of(candidate) <= rsbg_record_number(candidate, "predicted_high");
}

/* A smaller matrix, or stored transpose, is kept without blocks, and so without their fill. */
static bool holds_a_block(const rsbg_record *measured, const rsbg_record *candidate)
{
    bool transposed = strstr(rsbg_record_text(candidate, "name"), "-stored");
    double rows = rsbg_record_number(measured, transposed ? "cols" : "rows");
    double cols = rsbg_record_number(measured, transposed ? "rows" : "cols");
    return rows >= rsbg_record_number(candidate, "r") && cols >= rsbg_record_number(candidate, "c");
}

/* With both triangles stored or with one, each against the best of its own kind. */
static double worst_fill_error(const rsbg_record *measured)
{
    const rsbg_record *list = rsbg_record_get(measured, "candidates");
    double worst = NAN, best[2] = {NAN, NAN};
    for (int64_t i = 0; i < rsbg_record_count(list); i++) {
        const rsbg_record *candidate = rsbg_record_at(list, i);
        if (strcmp(rsbg_record_text(candidate, "family"), "blocks") != 0 ||
            !holds_a_block(measured, candidate))
            continue;
        double *fastest = &best[rsbg_record_number(candidate, "triangle") == 1];
        *fastest = fmin(*fastest, seconds_of(candidate));
        double ratio =
            rsbg_record_number(candidate, "predicted_fill") / rsbg_record_number(candidate, "fill");
        if (seconds_of(candidate) <= contending * *fastest)
            worst = fmax(worst, fabs(ratio - 1));
    }
    return worst;
}

static bool add_to_tally(struct tally *tally, const rsbg_record *list)
{
    size_t count = (size_t)rsbg_record_count(list);
    double *errors = reallocarray(tally->errors, tally->count + count, sizeof *errors);
    if (!errors)
        return false;
    tally->errors = errors;
    for (int64_t i = 0; i < rsbg_record_count(list); i++) {
        errors[tally->count++] = time_error(rsbg_record_at(list, i));
        tally->covered += is_covered(rsbg_record_at(list, i));
    }
    return true;
}

struct figure {
    const char *key;
    double value;
};

/* Releases `map` and gives NULL if memory runs out. */
static json_t *with_figures(json_t *map, const struct figure *figures)
{
    for (; figures->key; figures++)
        if (json_object_set_new(map, figures->key, json_of_number(figures->value)) != 0) {
            json_decref(map);
            return NULL;
        }
    return map;
}

json_t *accuracy_of(const rsbg_record *measured, double prediction_seconds, struct tally *tally)
{
    const rsbg_record *list = rsbg_record_get(measured, "candidates");
    const rsbg_record *choice = first_with(list, "predicted_rank", 1);
    const rsbg_record *best = find_best(list, choice);
    const rsbg_record *csr = rsbg_record_get(measured, "baseline");
    const rsbg_record *classic = rsbg_record_get(measured, "classic");
    const struct tally before = *tally;
    if (!add_to_tally(tally, list))
        return NULL;
    size_t count = tally->count - before.count;
    const struct figure figures[] = {
        {"seconds", seconds_of(choice)},
        {"best_seconds", seconds_of(best)},
        {"share", choice ? seconds_of(best) / seconds_of(choice) : 0},
        {"csr_share", seconds_of(best) / seconds_of(csr)},
        {"classic_share", seconds_of(best) / seconds_of(classic)},
        {"choice_error", time_error(choice)},
        {"time_error", median(tally->errors + before.count, count)},
        {"coverage", (double)(tally->covered - before.covered) / (double)count},
        {"fill_error", worst_fill_error(measured)},
        {"prediction_seconds", prediction_seconds},
        {"prediction_cost", prediction_seconds / seconds_of(csr)},
        {0},
    };
    json_t *names =
        json_pack("{s:I, s:s, s:s, s:s?, s:I, s:I}", "entries",
                  (json_int_t)rsbg_record_number(measured, "entries"), "predicted",
                  rsbg_record_text(measured, "predicted"), "best", rsbg_record_text(best, "name"),
                  "classic", rsbg_record_text(classic, "name"), "timed", (json_int_t)count,
                  "skipped", (json_int_t)rsbg_record_count(rsbg_record_get(measured, "skipped")));
    return with_figures(names, figures);
}

/* ---- All of them ---- */

/* Matrices that lack the figure are left out. */
static double geometric_mean(const json_t *matrices, const char *key)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < json_array_size(matrices); i++) {
        double value = json_figure(json_array_get(matrices, i), key);
        sum += isnan(value) ? 0 : log(value);
        count += !isnan(value);
    }
    return exp(sum / count);
}

static double extreme(double (*pick)(double, double), const json_t *matrices, const char *key)
{
    double picked = NAN;
    for (size_t i = 0; i < json_array_size(matrices); i++)
        picked = pick(picked, json_figure(json_array_get(matrices, i), key));
    return picked;
}

static double median_of(const json_t *matrices, const char *key)
{
    double *values = calloc(json_array_size(matrices) + 1, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; values && i < json_array_size(matrices); i++) {
        values[count] = json_figure(json_array_get(matrices, i), key);
        count += isnan(values[count]) ? 0 : 1;
    }
    double middle = median(values, count);
    free(values);
    return middle;
}

json_t *accuracy_summary(const json_t *matrices, struct tally *tally)
{
    const struct figure figures[] = {
        {"share", geometric_mean(matrices, "share")},
        {"least_share", extreme(fmin, matrices, "share")},
        {"csr_share", geometric_mean(matrices, "csr_share")},
        {"least_csr_share", extreme(fmin, matrices, "csr_share")},
        {"classic_share", geometric_mean(matrices, "classic_share")},
        {"least_classic_share", extreme(fmin, matrices, "classic_share")},
        {"choice_error", median_of(matrices, "choice_error")},
        {"time_error", median(tally->errors, tally->count)},
        {"coverage", (double)tally->covered / (double)tally->count},
        {"claimed_coverage", 0.9},
        {"fill_error", extreme(fmax, matrices, "fill_error")},
        {"prediction_cost", geometric_mean(matrices, "prediction_cost")},
        {"most_prediction_cost", extreme(fmax, matrices, "prediction_cost")},
        {0},
    };
    return with_figures(json_pack("{s:I, s:I}", "matrices", (json_int_t)json_array_size(matrices),
                                  "timed", (json_int_t)tally->count),
                        figures);
}
