/* The product Y = op(A) X that every contender must compute, and its right answer. */
#ifndef BENCH_TASK_H
#define BENCH_TASK_H

#include "csr.h"

/* What is asked of each matrix. A complex matrix stays complex. */
struct scenario {
    const char *name;
    bool single_precision, make_complex;
    rsbg_transpose op;
    rsbg_order order;
    int vectors;
    int calls; /* that all contenders are told of; 0 for many */
};

struct task {
    rsbg_type type;
    rsbg_transpose op;
    rsbg_order order;
    int vectors, calls;

    unsigned symmetry;  /* 0, RSBG_SYMMETRIC, RSBG_HERMITIAN or RSBG_SKEW */
    struct csr whole;   /* A */
    struct csr stored;  /* its lower triangle if it has a symmetry, and otherwise `whole` */
    struct csr applied; /* op(A) */

    void *x, *y;
    int64_t ldx, ldy;
    double complex one, zero; /* room for a scalar of any type */

    double complex *expected;
    double *tolerance; /* for each row */
};

struct task task_create(const struct csr *matrix, unsigned symmetry,
                        const struct scenario *scenario);
void task_destroy(struct task *task);

double task_vector_bytes(const struct task *task);

/* Overwrites y, so that a contender cannot pass on the work of the one before. */
void task_spoil(const struct task *task);
bool task_is_solved(const struct task *task, bool with_floats);

#endif
