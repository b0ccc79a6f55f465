/* Newton's method for Bratu's problem, -laplace(u) = lambda exp(u) on the unit square with u = 0
 * around it. Each step solves with the Jacobian by conjugate gradients, preconditioned with
 * symmetric Gauss-Seidel. The Jacobian keeps its pattern, so it is planned once and then updated.
 *
 *     cc newton.c $(pkg-config --cflags --libs rsb-gpu) -lm */
#include <rsb-gpu.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 63, N = SIDE * SIDE, MAX_ENTRIES = 3 * N, MAX_STEPS = 20 };

static const double LAMBDA_H2 = 6.0 / ((SIDE + 1) * (SIDE + 1)); /* lambda times the step squared */
static const double ONE = 1, ZERO = 0;

static rsbg_error error;

static void check(rsbg_status status)
{
    if (status == RSBG_OK)
        return;
    fprintf(stderr, "newton: %s\n", error.message);
    exit(EXIT_FAILURE);
}

/* ---- The problem ---- */

/* The Jacobian's lower triangle, as triplets in the order of assembly. */
static struct {
    int32_t rows[MAX_ENTRIES], cols[MAX_ENTRIES];
    double values[MAX_ENTRIES];
    int count;
} triplets;

static void add(int row, int col, double value)
{
    triplets.rows[triplets.count] = row;
    triplets.cols[triplets.count] = col;
    triplets.values[triplets.count++] = value;
}

static void assemble(const double *u)
{
    triplets.count = 0;
    for (int i = 0; i < N; i++) {
        add(i, i, 4 - LAMBDA_H2 * exp(u[i]));
        if (i % SIDE > 0)
            add(i, i - 1, -1);
        if (i >= SIDE)
            add(i, i - SIDE, -1);
    }
}

/* r = lambda h^2 exp(u) - L u, where the Laplacian L is the Jacobian less its diagonal term. */
static void residual(rsbg_plan *jacobian, const double *u, double *r)
{
    const double minus_one = -1;
    for (int i = 0; i < N; i++)
        r[i] = LAMBDA_H2 * exp(u[i]) * (1 - u[i]);
    check(rsbg_spmv(jacobian, RSBG_NO_TRANS, &minus_one, u, &ONE, r, &error));
}

/* ---- The linear solver ---- */

struct solver {
    rsbg_matrix *matrix;
    rsbg_plan *plan;
    rsbg_triangle *lower;
    double diagonal[N];
};

static void solver_create(struct solver *s)
{
    rsbg_profile *profile;
    rsbg_options *options;
    check(rsbg_profile_load(&profile, NULL, &error));
    check(rsbg_options_create(&options, &error));
    check(rsbg_options_set(options, "updates", "yes", &error));
    check(rsbg_matrix_from_arrays(&s->matrix, RSBG_COO, RSBG_DOUBLE, N, N, triplets.count,
                                  triplets.rows, triplets.cols, triplets.values, RSBG_SYMMETRIC,
                                  options, &error));
    check(rsbg_plan_create(&s->plan, s->matrix, profile, options, &error));
    check(rsbg_triangle_create(&s->lower, s->matrix, 0, options, &error));
    check(rsbg_matrix_diagonal(s->matrix, s->diagonal, &error));
    rsbg_options_free(options);
    rsbg_profile_free(profile);
}

static void solver_update(struct solver *s)
{
    check(rsbg_matrix_set_values(s->matrix, triplets.values, &error));
    check(rsbg_plan_update(s->plan, s->matrix, &error));
    check(rsbg_triangle_update(s->lower, s->matrix, &error));
    check(rsbg_matrix_diagonal(s->matrix, s->diagonal, &error));
}

static void solver_free(struct solver *s)
{
    rsbg_triangle_free(s->lower);
    rsbg_plan_free(s->plan);
    rsbg_matrix_free(s->matrix);
}

static double dot(const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += x[i] * y[i];
    return sum;
}

/* z = T^-T D T^-1 r, where T is the lower triangle and D the diagonal. */
static void precondition(const struct solver *s, const double *r, double *z)
{
    check(rsbg_spsv(s->lower, RSBG_NO_TRANS, r, z, &error));
    for (int i = 0; i < N; i++)
        z[i] *= s->diagonal[i];
    check(rsbg_spsv(s->lower, RSBG_TRANS, z, z, &error));
}

/* Adds the solution of A d = r to x, using r up. Returns the number of iterations. */
static int solve(const struct solver *s, double *r, double *x)
{
    static double z[N], p[N], q[N];
    double goal = 1e-12 * dot(r, r), rho_before = INFINITY;
    int iterations = 0;
    for (; iterations < N && dot(r, r) > goal; iterations++) {
        precondition(s, r, z);
        double rho = dot(r, z);
        for (int i = 0; i < N; i++)
            p[i] = z[i] + rho / rho_before * p[i];
        check(rsbg_spmv(s->plan, RSBG_NO_TRANS, &ONE, p, &ZERO, q, &error));
        double length = rho / dot(p, q);
        for (int i = 0; i < N; i++) {
            x[i] += length * p[i];
            r[i] -= length * q[i];
        }
        rho_before = rho;
    }
    return iterations;
}

int main(void)
{
    static double u[N], r[N];
    static struct solver solver;
    assemble(u);
    solver_create(&solver);
    int step = 0;
    for (; step < MAX_STEPS; step++) {
        residual(solver.plan, u, r);
        double norm = sqrt(dot(r, r));
        if (norm < 1e-11)
            break;
        printf("step %d: residual %.1e, %d iterations\n", step + 1, norm, solve(&solver, r, u));
        assemble(u);
        solver_update(&solver);
    }
    solver_free(&solver);
    printf("after %d steps, u = %.3f in the centre\n", step, u[N / 2]);
    return step < MAX_STEPS ? EXIT_SUCCESS : EXIT_FAILURE;
}
