/* The lower or upper part of a square matrix, ready to be solved with. */
#ifndef RSBG_SOLVE_TRIANGLE_H
#define RSBG_SOLVE_TRIANGLE_H

#include "solve/sweep.h"

struct rsbg_triangle {
    rsbg_type type;
    int32_t rows;
    uint64_t pattern_hash;
    bool unit_diagonal, plain_only;
    int threads;
    void *reciprocals; /* of the pivots, by row: room to check new ones before anything changes */
    struct sweep plain, transposed; /* both are built at once, since no solve may allocate */
};

struct triangle_form {
    bool upper, unit_diagonal;
    bool plain_only; /* the transpose will never be asked for */
};

/* A pivot that is absent, zero, or without a finite reciprocal is an RSBG_ERROR_NUMERIC. */
rsbg_status triangle_create(rsbg_triangle **out, const rsbg_matrix *matrix,
                            struct triangle_form form, int threads, rsbg_error *error);
/* The caller has checked pattern and type. After a failure the old values stay. */
rsbg_status triangle_update(rsbg_triangle *triangle, const rsbg_matrix *matrix, rsbg_error *error);
void triangle_destroy(rsbg_triangle *triangle);

/* op(T) y = x, in the words of a product. */
static inline void triangle_solve(rsbg_triangle *triangle, const struct product *system)
{
    sweep_solve(system->op == RSBG_NO_TRANS ? &triangle->plain : &triangle->transposed, system);
}

/* What a solve with that part of `pattern` waits for. The graph's pattern is the caller's. */
rsbg_status triangle_dependencies(struct dependencies *graph, const struct pattern *pattern,
                                  bool upper, bool transposed, int threads, rsbg_error *error);

#endif
