/* The command line. */
#ifndef BENCH_SETTINGS_H
#define BENCH_SETTINGS_H

#include "contenders.h"
#include "table.h"

enum { MAX_SCENARIOS = 16, MAX_PEERS = 3 };

struct settings {
    char **matrices;
    int matrix_count;
    double min_entries;
    bool real_only, keep_ones;

    struct scenario scenarios[MAX_SCENARIOS];
    int scenario_count;

    const char *profile;
    char options[1024];
    const struct peer *peers[MAX_PEERS]; /* some are NULL */
    bool update, copy;
    double seconds;

    struct table table;
};

/* Exits with status 2 on wrong usage. */
void settings_parse(struct settings *settings, int argc, char **argv);

#endif
