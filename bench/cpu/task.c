#include "task.h"

#include "support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static int64_t place(const struct task *task, int64_t ld, int64_t row, int vector)
{
    return task->order == RSBG_ROW_MAJOR ? row * ld + vector : row + vector * ld;
}

static void *new_vectors(const struct task *task, int32_t length, int64_t *ld)
{
    int64_t padded = ((int64_t)length / SLACK + 2) * SLACK;
    *ld = task->order == RSBG_ROW_MAJOR ? task->vectors : padded;
    return new_array(padded * task->vectors, scalar_size(task->type));
}

/* In [1/2, 1), and never the same twice in a long while. */
static double irregular(int64_t i)
{
    return 0.5 + (double)((uint32_t)i * 2654435761U) / 0x1p33;
}

static void fill_x(const struct task *task)
{
    for (int32_t j = 0; j < task->applied.cols; j++)
        for (int v = 0; v < task->vectors; v++) {
            int64_t at = place(task, task->ldx, j, v);
            scalar_set(task->type, task->x, at, irregular(2 * at) - I * irregular(2 * at + 1));
        }
}

static double magnitude(double complex z)
{
    return fabs(creal(z)) + fabs(cimag(z));
}

/* Whatever the order of summation, a row of n entries is off by less than n eps sum |a| |x|.
 * That is too lax for long rows, whose errors grow as sqrt(n). */
static void solve_row(const struct task *task, int32_t i)
{
    const struct csr *a = &task->applied;
    double complex *expected = task->expected + (int64_t)i * task->vectors;
    double size = 0;
    for (int32_t k = a->start[i]; k < a->start[i + 1]; k++) {
        double complex value = scalar_get(a->type, a->values, k);
        size += magnitude(value);
        for (int v = 0; v < task->vectors; v++)
            expected[v] +=
                value * scalar_get(a->type, task->x, place(task, task->ldx, a->columns[k], v));
    }
    double epsilon = is_single(a->type) ? FLT_EPSILON : DBL_EPSILON;
    double underflow = is_single(a->type) ? FLT_MIN : DBL_MIN;
    task->tolerance[i] = 8 * sqrt(a->start[i + 1] - a->start[i]) * (epsilon * size + underflow);
}

static void solve(struct task *task)
{
    int32_t rows = task->applied.rows;
    task->expected = new_array((int64_t)rows * task->vectors, sizeof *task->expected);
    task->tolerance = new_array(rows, sizeof *task->tolerance);
#pragma omp parallel for schedule(dynamic, 1024)
    for (int32_t i = 0; i < rows; i++)
        solve_row(task, i);
}

static rsbg_type scenario_type(const struct scenario *scenario, rsbg_type own)
{
    if (scenario->make_complex || is_complex(own))
        return scenario->single_precision ? RSBG_FLOAT_COMPLEX : RSBG_DOUBLE_COMPLEX;
    return scenario->single_precision ? RSBG_FLOAT : RSBG_DOUBLE;
}

struct task task_create(const struct csr *matrix, unsigned symmetry,
                        const struct scenario *scenario)
{
    struct task task = {.type = scenario_type(scenario, matrix->type),
                        .op = scenario->op,
                        .order = scenario->order,
                        .vectors = scenario->vectors,
                        .calls = scenario->calls,
                        .symmetry = symmetry};
    task.whole = csr_convert(matrix, task.type, false);
    task.stored = symmetry ? csr_convert(matrix, task.type, true) : task.whole;
    task.applied = task.op == RSBG_NO_TRANS
                       ? task.whole
                       : csr_transpose(&task.whole, task.op == RSBG_CONJ_TRANS);
    task.x = new_vectors(&task, task.applied.cols, &task.ldx);
    task.y = new_vectors(&task, task.applied.rows, &task.ldy);
    scalar_set(task.type, &task.one, 0, 1);
    fill_x(&task);
    solve(&task);
    return task;
}

void task_destroy(struct task *task)
{
    if (task->symmetry)
        csr_destroy(&task->stored);
    if (task->op != RSBG_NO_TRANS)
        csr_destroy(&task->applied);
    csr_destroy(&task->whole);
    free(task->x);
    free(task->y);
    free(task->expected);
    free(task->tolerance);
}

void task_spoil(const struct task *task)
{
#pragma omp parallel for schedule(static)
    for (int32_t i = 0; i < task->applied.rows; i++)
        for (int v = 0; v < task->vectors; v++)
            scalar_set(task->type, task->y, place(task, task->ldy, i, v), 1e30);
}

bool task_is_solved(const struct task *task, bool with_floats)
{
    const double slack = with_floats && !is_single(task->type) ? FLT_EPSILON / DBL_EPSILON / 8 : 1;
    bool solved = true;
#pragma omp parallel for schedule(static) reduction(&& : solved)
    for (int32_t i = 0; i < task->applied.rows; i++)
        for (int v = 0; v < task->vectors; v++) {
            double complex y = scalar_get(task->type, task->y, place(task, task->ldy, i, v));
            double complex expected = task->expected[(int64_t)i * task->vectors + v];
            solved = solved && magnitude(y - expected) <= slack * task->tolerance[i];
        }
    return solved;
}

double task_vector_bytes(const struct task *task)
{
    double length = (double)task->whole.rows + task->whole.cols;
    return length * task->vectors * (double)scalar_size(task->type);
}
