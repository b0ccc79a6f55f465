#include "ranking.h"

#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_BLOCK = 8, FIGURE_WIDTH = 9, MOST_NAMES = 4 };

/* ---- Getting one ---- */

rsbg_status call_default(const struct call *call, const char *key, const char *value,
                         rsbg_error *error)
{
    return call_flag(call, key) ? RSBG_OK : rsbg_options_set(call->options, key, value, error);
}

static rsbg_status read_top(int64_t *top, const struct call *call, rsbg_error *error)
{
    const char *text = call_flag(call, "top");
    char *end;
    *top = !text ? 0 : INT64_MAX;
    if (!text || strcmp(text, "all") == 0)
        return RSBG_OK;
    *top = strtoll(text, &end, 10);
    if (*end || *top < 1)
        return fail(error, RSBG_ERROR_ARGUMENT, "--top takes a count or 'all', not '%s'", text);
    return RSBG_OK;
}

static void print_problem(const char *name, const rsbg_record *ranking)
{
    printf("Matrix  %s: %.0f x %.0f, %.0f entries, %s\n", name, rsbg_record_number(ranking, "rows"),
           rsbg_record_number(ranking, "cols"), rsbg_record_number(ranking, "entries"),
           rsbg_record_text(ranking, "type"));
    double vectors = rsbg_record_number(ranking, "vectors");
    double calls = rsbg_record_number(ranking, "calls");
    printf("Work    %s products", rsbg_record_text(ranking, "op"));
    if (vectors > 1)
        printf(" with %.0f vectors", vectors);
    if (calls > 0)
        printf(", %.0f of them", calls);
    bool upload = rsbg_record_number(ranking, "upload") == 1;
    bool download = rsbg_record_number(ranking, "download") == 1;
    if (upload || download)
        printf(", each moving %s", !download ? "x" : upload ? "x and y" : "y");
    putchar('\n');
}

void print_site(const struct call *call, const rsbg_record *ranking)
{
    FILE *stream = prints_text(call) ? stdout : stderr;
    const rsbg_record *model = rsbg_record_get(ranking, "model");
    double threads = rsbg_record_number(ranking, "threads");
    if (call_flag(call, "json"))
        return;
    fprintf(stream, "Device  %s: %s, %s", rsbg_record_text(ranking, "device"),
            rsbg_record_text(ranking, "device_model"), rsbg_record_text(ranking, "software"));
    if (threads > 0)
        fprintf(stream, ", %.0f thread%s", threads, threads > 1 ? "s" : "");
    if (rsbg_record_get(ranking, "ranks"))
        fprintf(stream, " in each of %.0f ranks", rsbg_record_number(ranking, "ranks"));
    if (rsbg_record_number(ranking, "hypothetical") == 1)
        fputs("\n        not on this machine; known from the profile", stream);
    if (rsbg_record_text(ranking, "gpu_passed_over"))
        fprintf(stream, "\n        no GPU was considered: %s",
                rsbg_record_text(ranking, "gpu_passed_over"));

    const char *path = rsbg_record_text(model, "profile");
    if (strcmp(rsbg_record_text(model, "source"), "profile") == 0)
        fprintf(stream, "\nModel   the profile %s\n", path);
    else if (path)
        fprintf(stream, "\nModel   built-in, since the profile %s lacks this device\n", path);
    else
        fputs("\nModel   built-in, from cycles and bytes; 'rsbg train' fits one to this machine\n",
              stream);
    if (rsbg_record_get(model, "grade"))
        fprintf(stream, "        its grade is a median error of %.0f%%\n",
                100 * rsbg_record_number(model, "grade"));
    if (rsbg_record_text(model, "mismatch"))
        fprintf(stream, "        a what-if: %s\n", rsbg_record_text(model, "mismatch"));
    if (rsbg_record_get(model, "untrained_type"))
        fprintf(
            stream,
            "        it lacks models of this type; 'rsbg train --device %s --type %s' adds them\n",
            rsbg_record_text(ranking, "device"), rsbg_record_text(ranking, "type"));
    if (rsbg_record_get(model, "trained_while_busy"))
        fputs("        trained while the machine was busy\n", stream);
}

void print_heading(const struct call *call, const rsbg_record *ranking)
{
    print_problem(call->arguments[0], ranking);
    print_site(call, ranking);
}

rsbg_status rank_and_print(const struct call *call, ranker *rank,
                           void (*show)(const rsbg_record *ranking, int64_t top), rsbg_error *error)
{
    rsbg_profile *profile = NULL;
    rsbg_matrix *matrix = NULL;
    rsbg_record *ranking = NULL;
    int64_t top;
    rsbg_status status = read_top(&top, call, error);
    if (status == RSBG_OK)
        status = call_profile(&profile, call, error);
    if (status == RSBG_OK)
        status = call_matrix(&matrix, call, 0, error);
    if (status == RSBG_OK)
        status = rank(&ranking, matrix, profile, call->options, error);
    progress_finish();
    if (status == RSBG_OK && prints_text(call)) {
        print_heading(call, ranking);
        show(ranking, top);
    } else if (status == RSBG_OK) {
        print_site(call, ranking);
        status = print_record(call, ranking, "candidates", error);
    }
    rsbg_record_free(ranking);
    rsbg_matrix_free(matrix);
    rsbg_profile_free(profile);
    return status;
}

/* ---- Tables ---- */

struct quantity styled(double number, enum style style)
{
    struct quantity cell = {"-"};
    if (style == AS_SECONDS || style == AS_BYTES)
        return style == AS_SECONDS ? in_seconds(number) : in_units(number, "B");
    if (isfinite(number))
        snprintf(cell.text, sizeof cell.text, "%.*f%s", style == AS_RATIO ? 2 : 0,
                 style == AS_PERCENT ? 100 * number : number, style == AS_PERCENT ? "%" : "");
    return cell;
}

/* With no `candidate`, the titles. */
static void print_row(const rsbg_record *candidate, char mark, int name_width,
                      const struct column *columns)
{
    printf("%c %-*s", mark, name_width,
           candidate ? rsbg_record_text(candidate, "name") : "variant");
    for (const struct column *column = columns; column->title; column++) {
        struct quantity cell = styled(rsbg_record_number(candidate, column->key), column->style);
        int width = (int)fmax((double)strlen(column->title), column->style >= AS_SECONDS ? 7 : 6);
        if (column->style == AS_TEXT)
            printf("  %s", candidate ? rsbg_record_text(candidate, column->key) : column->title);
        else
            printf("  %*s", width, candidate ? cell.text : column->title);
    }
    putchar('\n');
}

bool same_name(const rsbg_record *a, const rsbg_record *b)
{
    return a && b && strcmp(rsbg_record_text(a, "name"), rsbg_record_text(b, "name")) == 0;
}

const rsbg_record *answer_of(const rsbg_record *ranking)
{
    return rsbg_record_number(rsbg_record_get(ranking, "advice"), "keep_csr") == 1
               ? rsbg_record_get(ranking, "baseline")
               : rsbg_record_at(rsbg_record_get(ranking, "candidates"), 0);
}

static char mark_for(const rsbg_record *ranking, const rsbg_record *candidate)
{
    return same_name(candidate, answer_of(ranking)) ? '*' : ' ';
}

static int wider(int width, const rsbg_record *candidate)
{
    return candidate ? (int)fmax(width, (double)strlen(rsbg_record_text(candidate, "name")))
                     : width;
}

void print_candidates(const rsbg_record *ranking, const struct column *columns, int64_t top,
                      bool (*wanted)(const rsbg_record *ranking, const rsbg_record *candidate))
{
    const rsbg_record *list = rsbg_record_get(ranking, "candidates");
    const rsbg_record *csr = rsbg_record_get(ranking, "baseline");
    int name_width = wider((int)strlen("variant"), csr);
    for (int64_t i = 0; i < rsbg_record_count(list); i++)
        name_width = wider(name_width, rsbg_record_at(list, i));
    putchar('\n');
    print_row(NULL, ' ', name_width, columns);
    int64_t listed = 0, more = 0;
    for (int64_t i = 0; i < rsbg_record_count(list); i++) {
        const rsbg_record *candidate = rsbg_record_at(list, i);
        if (wanted && !wanted(ranking, candidate))
            continue;
        if (listed++ >= top) {
            more += !same_name(candidate, csr);
            continue;
        }
        print_row(candidate, mark_for(ranking, candidate), name_width, columns);
        csr = same_name(candidate, csr) ? NULL : csr;
    }
    if (csr)
        print_row(csr, mark_for(ranking, csr), name_width, columns);
    if (more)
        printf("  and %lld more (--top all)\n", (long long)more);
}

const rsbg_record *find_unrolling(const rsbg_record *ranking, int r, int c)
{
    const rsbg_record *list = rsbg_record_get(ranking, "candidates"), *best = NULL;
    for (int64_t i = 0; i < rsbg_record_count(list); i++) {
        const rsbg_record *candidate = rsbg_record_at(list, i);
        if (strcmp(rsbg_record_text(candidate, "family"), "blocks") != 0)
            continue;
        best = best ? best : candidate;
        if ((!r || rsbg_record_number(candidate, "r") == r) &&
            (!c || rsbg_record_number(candidate, "c") == c) &&
            rsbg_record_number(candidate, "triangle") == rsbg_record_number(best, "triangle"))
            return candidate;
    }
    return NULL;
}

void print_grid(const rsbg_record *ranking, struct column figure)
{
    const bool triangle = rsbg_record_number(find_unrolling(ranking, 0, 0), "triangle") == 1;
    printf("\n%s, of r x c blocks%s\n r\\c", figure.title,
           triangle ? " in one triangle (-sym)" : "");
    for (int c = 1; c <= LARGEST_BLOCK; c++)
        printf("%*d", FIGURE_WIDTH, c);
    for (int r = 1; r <= LARGEST_BLOCK; r++) {
        printf("\n %d  ", r);
        for (int c = 1; c <= LARGEST_BLOCK; c++) {
            const rsbg_record *cell = find_unrolling(ranking, r, c);
            struct quantity value = styled(rsbg_record_number(cell, figure.key), figure.style);
            printf("%*c%s", FIGURE_WIDTH - (int)strlen(value.text), mark_for(ranking, cell),
                   value.text);
        }
    }
    putchar('\n');
}

/* ---- The verdict ---- */

const rsbg_record *find_named(const rsbg_record *list, const char *name)
{
    for (int64_t i = 0; i < rsbg_record_count(list); i++)
        if (strcmp(rsbg_record_text(rsbg_record_at(list, i), "name"), name) == 0)
            return rsbg_record_at(list, i);
    return NULL;
}

/* Of many with the same cause, only the first few are named. */
static void print_skipped(const rsbg_record *skipped, const char *cause)
{
    int64_t count = 0;
    for (int64_t i = 0; i < rsbg_record_count(skipped); i++) {
        const rsbg_record *variant = rsbg_record_at(skipped, i);
        if (strcmp(rsbg_record_text(variant, "cause"), cause) == 0 && count++ < MOST_NAMES)
            printf("Left out %s: %s.\n", rsbg_record_text(variant, "name"),
                   rsbg_record_text(variant, "reason"));
    }
    if (count > MOST_NAMES)
        printf("Left out %lld more (%s).\n", (long long)(count - MOST_NAMES), cause);
}

void print_verdict(const rsbg_record *ranking)
{
    static const char *const causes[] = {"wrong",       "crashed", "too large",
                                         "unsupported", "cutoff",  "time limit"};
    const rsbg_record *winner = rsbg_record_at(rsbg_record_get(ranking, "candidates"), 0);
    const char *name = rsbg_record_text(winner, "name");
    const char *predicted = rsbg_record_text(ranking, "predicted");
    double speedup = rsbg_record_number(winner, "speedup");
    putchar('\n');
    for (size_t i = 0; i < sizeof causes / sizeof causes[0]; i++)
        print_skipped(rsbg_record_get(ranking, "skipped"), causes[i]);
    printf("Best: %s, %s a product", name, in_seconds(rsbg_record_number(winner, "seconds")).text);
    if (isfinite(speedup))
        printf(", a measured speed-up of %.2f over CSR", speedup);
    if (strcmp(name, predicted) == 0) {
        puts(". It is the model's choice.");
        return;
    }
    printf(".\nThe model chose %s", predicted);
    double reached = rsbg_record_number(
        find_named(rsbg_record_get(ranking, "candidates"), predicted), "speedup");
    if (isfinite(reached))
        printf(", which has a measured speed-up of %.2f", reached);
    puts(".");
}
