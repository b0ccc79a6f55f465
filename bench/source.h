/* The matrices that benchmarks are given. */
#ifndef BENCH_SOURCE_H
#define BENCH_SOURCE_H

#include <rsb-gpu.h>

#include <stdbool.h>

struct source_rules {
    bool keeps_ones; /* else a matrix of ones, as a pattern file is, gets random values */
    bool undeclared; /* the library is not told of a symmetry */
};

/* A benchmark has nothing to save, so where something fails it says why and exits. */
void require(rsbg_status status, const rsbg_error *error);

/* A file, or a recipe of `rsbg generate`. */
rsbg_matrix *read_or_generate(const char *source, const rsbg_options *options,
                              struct source_rules rules);

/* 0, RSBG_SYMMETRIC, RSBG_HERMITIAN or RSBG_SKEW */
unsigned symmetry_flag(const rsbg_matrix *matrix);

#endif
