/* How well predictions held, in figures. */
#ifndef RSBG_CLI_ACCURACY_H
#define RSBG_CLI_ACCURACY_H

#include "print.h"

/* What has been seen of all matrices so far. */
struct tally {
    double *errors; /* of each timed variant's predicted time, relative */
    size_t count;
    size_t covered; /* of those variants, how many fell within their interval */
};

/* The figures of one exhaustive measurement, which is added to `tally`. NULL if memory ran out. */
json_t *accuracy_of(const rsbg_record *measured, double prediction_seconds, struct tally *tally);

/* The same keys over a list of those; the shares have their least beside their geometric mean. */
json_t *accuracy_summary(const json_t *matrices, struct tally *tally);

#endif
