/* What predict, bench, tune and validate share: getting a ranking, and showing it to people. */
#ifndef RSBG_CLI_RANKING_H
#define RSBG_CLI_RANKING_H

#include "print.h"

/* rsbg_predict or rsbg_measure. */
typedef rsbg_status ranker(rsbg_record **out, const rsbg_matrix *matrix,
                           const rsbg_profile *profile, const rsbg_options *options,
                           rsbg_error *error);

/* Ranks the call's matrix, and prints JSON, CSV, or a heading and then what `show` prints.
 * `show` is given the flag --top, or 0. */
rsbg_status rank_and_print(const struct call *call, ranker *rank,
                           void (*show)(const rsbg_record *ranking, int64_t top),
                           rsbg_error *error);

#define TOP_FLAG                                                                                   \
    {                                                                                              \
        "top", "N|all", .help = "Variants to list; JSON and CSV always hold all"                   \
    }

/* Gives an option another default than the library's. */
rsbg_status call_default(const struct call *call, const char *key, const char *value,
                         rsbg_error *error);

/* Which device it is for, and which model served. With CSV that goes to standard error. */
void print_site(const struct call *call, const rsbg_record *ranking);

/* The matrix and the work, and then the site. */
void print_heading(const struct call *call, const rsbg_record *ranking);

/* The one candidate that gets a star: the first, or CSR if that is to be kept. */
const rsbg_record *answer_of(const rsbg_record *ranking);

bool same_name(const rsbg_record *a, const rsbg_record *b);
const rsbg_record *find_named(const rsbg_record *list, const char *name);

enum style { AS_TEXT, AS_COUNT, AS_RATIO, AS_PERCENT, AS_SECONDS, AS_BYTES };

struct quantity styled(double number, enum style style);

struct column {
    const char *title, *key;
    enum style style;
};

/* The first `top` candidates that `wanted` accepts (NULL: all), and CSR; `columns` end with one
 * that has no title. */
void print_candidates(const rsbg_record *ranking, const struct column *columns, int64_t top,
                      bool (*wanted)(const rsbg_record *ranking, const rsbg_record *candidate));

/* The best variant of r x c blocks, of those that store as many triangles as the very best; 0
 * stands for any r or c. */
const rsbg_record *find_unrolling(const rsbg_record *ranking, int r, int c);

/* One figure of the 64 unrollings, with a star if the answer is among them. */
void print_grid(const rsbg_record *ranking, struct column figure);

/* For a measured ranking: what was left out and why, and then the winner against CSR. */
void print_verdict(const rsbg_record *ranking);

#endif
