#include "explain.h"

#include "ranking.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Terms below this share of the time are summed up in one line. */
static const double slight = 0.005;

static const rsbg_record *part_of(const rsbg_record *candidate, const char *key)
{
    return rsbg_record_get(rsbg_record_get(candidate, "calculation"), key);
}

static void print_curve(const rsbg_record *curve, const char *type)
{
    const double width = rsbg_record_number(curve, "width"),
                 at = rsbg_record_number(curve, "read_at");
    const double alpha = rsbg_record_number(curve, "alpha"),
                 beta = rsbg_record_number(curve, "beta"),
                 gamma = rsbg_record_number(curve, "gamma");
    printf("  in %-7s", rsbg_record_text(curve, "regime"));
    if (isnan(alpha)) {
        printf("no curve is trained; a count of cycles gives %.0f MFLOPS\n",
               rsbg_record_number(curve, "mflops"));
        return;
    }
    printf("%s %.0fx%.0f, %s: %.0f %c %.0f / (%.3g + %.3g) = %.0f MFLOPS\n",
           rsbg_record_text(curve, "kernel"), rsbg_record_number(curve, "r"),
           rsbg_record_number(curve, "c"), rsbg_record_text(curve, "op"), alpha,
           beta < 0 ? '-' : '+', fabs(beta), at, gamma, alpha + beta / (at + gamma));
    if (at != width)
        printf("%12sits samples end there; a count of cycles and bytes carries it to x\n", "");
    if (strcmp(rsbg_record_text(curve, "type"), type) != 0)
        printf("%12sit is of %s; that count carries it to %s\n", "",
               rsbg_record_text(curve, "type"), type);
}

/* A count is either of seconds, and has a plain factor, or of things that each take a time. */
static void print_term(const rsbg_record *term)
{
    const double count = rsbg_record_number(term, "count"),
                 weight = rsbg_record_number(term, "weight");
    printf("  %9s  %-14s%s", in_seconds(rsbg_record_number(term, "seconds")).text,
           rsbg_record_text(term, "name"), rsbg_record_text(term, "meaning"));
    if (weight > 1e-4)
        printf(": %s x %.2f", in_seconds(count).text, weight);
    else if (!isnan(count))
        printf(": %.0f a thread x %s", count, in_seconds(weight).text);
    putchar('\n');
}

static void print_terms(const rsbg_record *candidate)
{
    const rsbg_record *terms = part_of(candidate, "terms");
    const double total = rsbg_record_number(candidate, "seconds");
    double others = 0;
    for (int64_t i = 0; i < rsbg_record_count(terms); i++) {
        const double seconds = rsbg_record_number(rsbg_record_at(terms, i), "seconds");
        if (seconds >= slight * total)
            print_term(rsbg_record_at(terms, i));
        else
            others += seconds;
    }
    if (others > 0)
        printf("  %9s  the other terms\n", in_seconds(others).text);
    printf("= %9s  and nine times in ten from %s to %s\n", in_seconds(total).text,
           in_seconds(rsbg_record_number(candidate, "seconds_low")).text,
           in_seconds(rsbg_record_number(candidate, "seconds_high")).text);
}

static void print_calculation(const rsbg_record *ranking, const rsbg_record *candidate)
{
    const rsbg_record *curves = part_of(candidate, "curves");
    printf("\n%s: fill %.2f, %s", rsbg_record_text(candidate, "name"),
           rsbg_record_number(candidate, "fill"),
           in_units(rsbg_record_number(candidate, "bytes"), "B").text);
    if (rsbg_record_count(curves))
        printf(", x = %.3g stored values a row",
               rsbg_record_number(rsbg_record_at(curves, 0), "width"));
    printf(", %.0f%% from memory\n",
           100 * rsbg_record_number(rsbg_record_get(candidate, "calculation"), "memory_share"));
    for (int64_t i = 0; i < rsbg_record_count(curves); i++)
        print_curve(rsbg_record_at(curves, i), rsbg_record_text(ranking, "type"));
    putchar('\n');
    print_terms(candidate);
}

/* ---- The rival ---- */

static double term_seconds(const rsbg_record *candidate, const char *name)
{
    return fmax(0, rsbg_record_number(find_named(part_of(candidate, "terms"), name), "seconds"));
}

static double first_rate(const rsbg_record *candidate)
{
    return rsbg_record_number(rsbg_record_at(part_of(candidate, "curves"), 0), "mflops");
}

/* By the term in which the slower one falls furthest behind. */
static void print_cause(const rsbg_record *slower, const rsbg_record *faster)
{
    const rsbg_record *terms = part_of(slower, "terms"), *worst = NULL;
    double most = 0;
    for (int64_t i = 0; i < rsbg_record_count(terms); i++) {
        const rsbg_record *term = rsbg_record_at(terms, i);
        const double lag = rsbg_record_number(term, "seconds") -
                           term_seconds(faster, rsbg_record_text(term, "name"));
        worst = lag > most ? term : worst;
        most = fmax(most, lag);
    }
    if (worst)
        printf("  %s more for %s\n", in_seconds(most).text, rsbg_record_text(worst, "meaning"));
    printf("  fill %.2f against %.2f, %s against %s", rsbg_record_number(slower, "fill"),
           rsbg_record_number(faster, "fill"),
           in_units(rsbg_record_number(slower, "bytes"), "B").text,
           in_units(rsbg_record_number(faster, "bytes"), "B").text);
    if (first_rate(slower) + first_rate(faster) > 0)
        printf(", %.0f MFLOPS in cache against %.0f", first_rate(slower), first_rate(faster));
    putchar('\n');
}

/* `all` is ranked with no variant pinned. */
static void print_rival(const rsbg_record *all, const rsbg_record *candidate)
{
    const rsbg_record *list = rsbg_record_get(all, "candidates");
    const bool first = same_name(rsbg_record_at(list, 0), candidate);
    const rsbg_record *winner = first ? candidate : rsbg_record_at(list, 0),
                      *loser = first ? rsbg_record_at(list, 1) : candidate;
    if (!loser)
        return;
    const double ratio =
        rsbg_record_number(loser, "seconds") / rsbg_record_number(winner, "seconds");
    printf("\n%s %s takes %.2f times as long as %s:\n", first ? "The runner-up" : "The variant",
           rsbg_record_text(loser, "name"), ratio, rsbg_record_text(winner, "name"));
    print_cause(loser, winner);
    if (rsbg_record_get(all, "calls") || rsbg_record_get(all, "reuse"))
        printf("  built in %s against %s, updated in %s against %s\n",
               in_seconds(rsbg_record_number(loser, "build_seconds")).text,
               in_seconds(rsbg_record_number(winner, "build_seconds")).text,
               in_seconds(rsbg_record_number(loser, "update_seconds")).text,
               in_seconds(rsbg_record_number(winner, "update_seconds")).text);
}

static rsbg_status explain(const struct call *call, const rsbg_matrix *matrix,
                           const rsbg_profile *profile, rsbg_error *error)
{
    rsbg_record *pinned, *all = NULL;
    rsbg_status status = rsbg_predict(&pinned, matrix, profile, call->options, error);
    if (status == RSBG_OK)
        status = rsbg_options_set(call->options, "variant", "any", error);
    if (status == RSBG_OK)
        status = rsbg_predict(&all, matrix, profile, call->options, error);
    if (status == RSBG_OK) {
        const rsbg_record *candidate = rsbg_record_at(rsbg_record_get(pinned, "candidates"), 0);
        print_heading(call, pinned);
        print_calculation(pinned, candidate);
        print_rival(all, candidate);
    }
    rsbg_record_free(pinned);
    rsbg_record_free(all);
    return status;
}

rsbg_status explain_prediction(const struct call *call, rsbg_error *error)
{
    rsbg_profile *profile = NULL;
    rsbg_matrix *matrix = NULL;
    rsbg_status status = call_profile(&profile, call, error);
    if (status == RSBG_OK)
        status = call_matrix(&matrix, call, 0, error);
    if (status == RSBG_OK)
        status = explain(call, matrix, profile, error);
    rsbg_matrix_free(matrix);
    rsbg_profile_free(profile);
    return status;
}
