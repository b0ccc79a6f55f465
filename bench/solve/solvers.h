/* The contenders of a solve, op(T) Y = X, in double precision. T is the task's `whole`. */
#ifndef BENCH_SOLVERS_H
#define BENCH_SOLVERS_H

#include "../cpu/race.h"

/* `threads` is a value of that option. */
void enter_triangle(struct race *race, enum role role, const char *threads,
                    const rsbg_profile *profile);
void enter_substitution(struct race *race);

/* Each enters all of its ways, among them one that is given the transpose ready made. */
void enter_mkl_solves(struct race *race);
void enter_librsb_solves(struct race *race);

#endif
