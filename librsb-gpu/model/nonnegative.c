/* Non-negative least squares, by Lawson and Hanson's active set method. GSL solves the
 * unconstrained steps on views of our memory, so it has no allocation to abort on. */
#include "model/curve.h"

#include "base/error.h"
#include "base/memory.h"

#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>

/* On columns of unit length this changes nothing, except that a dependent column, or one with too
 * few observations, no longer makes the system singular. */
static const double ridge = 1e-7;

struct term {
    double length; /* of its column */
    double weight; /* of its column scaled to unit length */
    double trial;
    bool active; /* not held at zero */
};

struct solver {
    const double *matrix, *target;
    size_t observations, count;
    struct term *terms;
    double *scratch;
};

static double scaled(const struct solver *solver, size_t row, size_t term)
{
    double length = solver->terms[term].length;
    return length > 0 ? solver->matrix[row * solver->count + term] / length : 0;
}

/* The best weights, of either sign, for the active terms; zero for the others. */
static void solve_trial(struct solver *solver)
{
    size_t n = solver->count, m = solver->observations + n;
    gsl_matrix_view system = gsl_matrix_view_array(solver->scratch, m, n);
    gsl_vector_view target = gsl_vector_view_array(solver->scratch + m * n, m);
    gsl_vector_view residual = gsl_vector_view_array(target.vector.data + m, m);
    gsl_vector_view tau = gsl_vector_view_array(residual.vector.data + m, n);
    gsl_vector_view solution = gsl_vector_view_array(tau.vector.data + n, n);

    gsl_matrix_set_zero(&system.matrix);
    gsl_vector_set_zero(&target.vector);
    for (size_t i = 0; i < solver->observations; i++) {
        gsl_vector_set(&target.vector, i, solver->target[i]);
        for (size_t j = 0; j < n; j++)
            if (solver->terms[j].active)
                gsl_matrix_set(&system.matrix, i, j, scaled(solver, i, j));
    }
    for (size_t j = 0; j < n; j++)
        gsl_matrix_set(&system.matrix, m - n + j, j, solver->terms[j].active ? ridge : 1);

    gsl_linalg_QR_decomp(&system.matrix, &tau.vector);
    gsl_linalg_QR_lssolve(&system.matrix, &tau.vector, &target.vector, &solution.vector,
                          &residual.vector);
    for (size_t j = 0; j < n; j++)
        solver->terms[j].trial = solver->terms[j].active ? gsl_vector_get(&solution.vector, j) : 0;
}

/* Moves towards the trial, until a weight reaches zero. Says whether it got all the way. */
static bool advance(struct solver *solver)
{
    struct term *blocking = NULL;
    double step = 1;
    for (struct term *term = solver->terms; term < solver->terms + solver->count; term++)
        if (term->trial < 0 && term->weight / (term->weight - term->trial) <= step) {
            step = term->weight / (term->weight - term->trial);
            blocking = term;
        }
    for (struct term *term = solver->terms; term < solver->terms + solver->count; term++)
        term->weight = fmax(0, term->weight + step * (term->trial - term->weight));
    if (blocking)
        *blocking = (struct term){.length = blocking->length};
    return !blocking;
}

/* The term held at zero whose release would lower the error fastest; NULL at the optimum. */
static struct term *steepest_term(const struct solver *solver)
{
    double *residual = solver->scratch, steepest = 0;
    for (size_t i = 0; i < solver->observations; i++) {
        residual[i] = solver->target[i];
        steepest = fmax(steepest, 1e-12 * fabs(residual[i]));
        for (size_t j = 0; j < solver->count; j++)
            residual[i] -= scaled(solver, i, j) * solver->terms[j].weight;
    }
    struct term *best = NULL;
    for (size_t j = 0; j < solver->count; j++) {
        double slope = 0;
        for (size_t i = 0; i < solver->observations; i++)
            slope += scaled(solver, i, j) * residual[i];
        if (!solver->terms[j].active && slope > steepest) {
            steepest = slope;
            best = &solver->terms[j];
        }
    }
    return best;
}

static void solve(struct solver *solver, double *weights)
{
    for (size_t j = 0; j < solver->count; j++)
        for (size_t i = 0; i < solver->observations; i++)
            solver->terms[j].length =
                hypot(solver->terms[j].length, solver->matrix[i * solver->count + j]);

    /* Rounding can make the method cycle near the optimum; hence the limit. */
    for (size_t round = 0; round < 4 * solver->count; round++) {
        struct term *term = steepest_term(solver);
        if (!term)
            break;
        term->active = true;
        do
            solve_trial(solver);
        while (!advance(solver));
    }
    for (size_t j = 0; j < solver->count; j++)
        weights[j] =
            solver->terms[j].active ? solver->terms[j].weight / solver->terms[j].length : 0;
}

static bool all_finite(const double *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

rsbg_status fit_nonnegative(double *weights, const double *matrix, const double *target,
                            int observations, int terms, rsbg_error *error)
{
    if (observations < 0 || terms < 1)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "cannot fit %d terms to %d observations", terms,
                    observations);
    if (!all_finite(matrix, (int64_t)observations * terms) || !all_finite(target, observations))
        return FAIL(error, RSBG_ERROR_NUMERIC, "cannot fit to numbers that are not finite");

    int64_t rows = (int64_t)observations + terms;
    struct solver solver = {matrix,
                            target,
                            (size_t)observations,
                            (size_t)terms,
                            allocate_zeroed(terms, sizeof(struct term)),
                            allocate((rows + 2) * (terms + 2), sizeof(double))};
    bool allocated = solver.terms && solver.scratch;
    if (allocated)
        solve(&solver, weights);
    free(solver.terms);
    free(solver.scratch);
    return allocated ? RSBG_OK : OUT_OF_MEMORY(error, "a fit");
}
