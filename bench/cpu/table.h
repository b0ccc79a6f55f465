/* The results: a line for each race as it ends, and for each scenario the means over matrices. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "race.h"

enum { MAX_OTHER_PLANS = 80, MAX_FIGURES = 16 + MAX_OTHER_PLANS };

struct table {
    const char *others[MAX_OTHER_PLANS]; /* the options, and so the names, of our other plans */
    int other_count;
    bool details; /* a line for each contender too */
};

struct summary {
    struct statistic {
        double log_sum, least, most;
        int count;
    } figures[MAX_FIGURES];
};

void table_print_header(const struct table *table);
void table_print_race(const struct table *table, const char *matrix, const char *scenario,
                      const struct race *race, struct summary *summary);
void table_print_summary(const struct table *table, const char *scenario,
                         const struct summary *summary);

#endif
