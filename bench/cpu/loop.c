/* A plain OpenMP CSR loop, its rows balanced by entries. It is given op(A) ready made. */
#include "contenders.h"
#include "support.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* As in Fortran, a complex product is four multiplications, with no care for infinities. */
#ifndef __clang__
#pragma GCC optimize("cx-limited-range")
#else /* Clang warns that it vectorizes no complex products */
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

#define SCALAR float
#define NAME float_rows
#include "loop-rows.h"

#define SCALAR double
#define NAME double_rows
#include "loop-rows.h"

#define SCALAR float complex
#define NAME float_complex_rows
#include "loop-rows.h"

#define SCALAR double complex
#define NAME double_complex_rows
#include "loop-rows.h"

static bool multiply(void *state, const struct task *task)
{
    static void (*const rows[])(const struct task *, int32_t, int32_t) = {
        float_rows, double_rows, float_complex_rows, double_complex_rows};
    const int32_t *first_row = state;
    int parts = omp_get_max_threads();
#pragma omp parallel for schedule(static)
    for (int part = 0; part < parts; part++)
        rows[task->type](task, first_row[part], first_row[part + 1]);
    return true;
}

void enter_csr_loop(struct race *race)
{
    const struct csr *a = &race->task->applied;
    int parts = omp_get_max_threads();
    int32_t *first_row = new_array(parts + 1, sizeof *first_row);
    for (int32_t part = 1, row = 0; part < parts; part++) {
        while (a->start[row] < (int64_t)csr_entries(a) * part / parts)
            row++;
        first_row[part] = row;
    }
    first_row[parts] = a->rows;
    struct contender contender = {
        .name = "CSR", .role = ROLE_CSR, .state = first_row, .run = multiply, .destroy = free};
    race_enter(race, contender);
}
