/* This library's solve, and the textbook's. */
#include "solvers.h"

#include "../cpu/support.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static bool solve(void *state, const struct task *task)
{
    return rsbg_spsm(state, task->op, task->order, task->vectors, task->x, task->ldx, task->y,
                     task->ldy, NULL) == RSBG_OK;
}

static void destroy(void *state)
{
    rsbg_triangle_free(state);
}

static void predict(struct contender *ours, const rsbg_matrix *matrix, const struct task *task,
                    const rsbg_profile *profile, rsbg_options *options)
{
    char vectors[16];
    rsbg_record *prediction;
    rsbg_error error;
    snprintf(vectors, sizeof vectors, "%d", task->vectors);
    require(rsbg_options_set(options, "vectors", vectors, &error), &error);
    require(rsbg_options_set(options, "op", task->op ? "transposed" : "plain", &error), &error);
    require(rsbg_triangle_predict(&prediction, matrix, 0, profile, options, &error), &error);
    ours->predicted_seconds = rsbg_record_number(prediction, "seconds");
    ours->threads = (int)rsbg_record_number(prediction, "threads");
    rsbg_record_free(prediction);
}

void enter_triangle(struct race *race, enum role role, const char *threads,
                    const rsbg_profile *profile)
{
    const struct csr *t = &race->task->whole;
    struct contender ours = {"librsb-gpu", role, .run = solve, .destroy = destroy};
    rsbg_options *options;
    rsbg_matrix *matrix;
    rsbg_triangle *triangle;
    rsbg_error error;
    require(rsbg_options_create(&options, &error), &error);
    require(rsbg_options_set(options, "threads", threads, &error), &error);
    double start = omp_get_wtime();
    require(rsbg_matrix_from_csr(&matrix, t->type, t->rows, t->cols, t->start, t->columns,
                                 t->values, 0, &error),
            &error);
    require(rsbg_triangle_create(&triangle, matrix, 0, options, &error), &error);
    ours.first_seconds = omp_get_wtime() - start;
    ours.state = triangle;
    if (role == ROLE_PLAN)
        predict(&ours, matrix, race->task, profile, options);
    race_enter(race, ours);
    rsbg_matrix_free(matrix);
    rsbg_options_free(options);
}

static void substitute(const struct csr *t, bool upper, const double *b, double *x, int64_t step)
{
    const double *values = t->values;
    for (int32_t n = 0; n < t->rows; n++) {
        int32_t i = upper ? t->rows - 1 - n : n;
        double sum = b[i * step];
        for (int32_t k = t->start[i] + upper; k < t->start[i + 1] - !upper; k++)
            sum -= values[k] * x[t->columns[k] * step];
        x[i * step] = sum / values[upper ? t->start[i] : t->start[i + 1] - 1];
    }
}

/* It is given op(T) ready made, and a thread for each vector. */
static bool substitute_all(__attribute__((unused)) void *state, const struct task *task)
{
    bool by_rows = task->order == RSBG_ROW_MAJOR;
#pragma omp parallel for if (task->vectors > 1)
    for (int v = 0; v < task->vectors; v++)
        substitute(&task->applied, task->op != RSBG_NO_TRANS,
                   (double *)task->x + v * (by_rows ? 1 : task->ldx),
                   (double *)task->y + v * (by_rows ? 1 : task->ldy), by_rows ? task->ldx : 1);
    return true;
}

void enter_substitution(struct race *race)
{
    race_enter(race, (struct contender){"CSR", ROLE_CSR, NULL, substitute_all, .destroy = free});
}
