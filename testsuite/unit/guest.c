/* The library as a guest in a host program's threads, seen through the public header alone. */
#include "unit.h"

#include <glob.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { N = 6000, VECTORS = 3, GUESTS = 4 };

static const double ONE = 1, ZERO = 0;

static const char *const recipes[] = {
    "mesh:rows=6000,block=3,symmetry=symmetric,values=integers",
    "power-law:rows=6000,values=integers",
    "stencil:rows=6000,values=integers",
};

/* ---- Counting allocations, by standing in front of the C library ---- */

static atomic_long allocations;

#ifndef __SANITIZE_ADDRESS__
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

RSBG_API void *malloc(size_t size)
{
    allocations++;
    return libc_malloc(size);
}

RSBG_API void *calloc(size_t nmemb, size_t size)
{
    allocations++;
    return libc_calloc(nmemb, size);
}

RSBG_API void *memalign(size_t alignment, size_t size);
RSBG_API void *memalign(size_t alignment, size_t size)
{
    allocations++;
    return libc_memalign(alignment, size);
}

RSBG_API int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    *memptr = memalign(alignment, size);
    return *memptr == NULL;
}
#endif

/* ---- A matrix of small integers, whose products are exact ---- */

struct problem {
    rsbg_matrix *matrix;
    double x[N], expected[2][N]; /* plain and transposed */
};

static void multiply_exported(struct problem *p)
{
    size_t entries = (size_t)rsbg_matrix_entries(p->matrix);
    int32_t start[N + 1], *columns = calloc(entries, sizeof *columns);
    double *values = calloc(entries, sizeof *values);
    assert_ok(rsbg_matrix_export(p->matrix, start, columns, values, 0, NULL));
    for (int i = 0; i < N; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++) {
            p->expected[RSBG_NO_TRANS][i] += values[k] * p->x[columns[k]];
            p->expected[RSBG_TRANS][columns[k]] += values[k] * p->x[i];
        }
    free(columns);
    free(values);
}

static void for_each_problem(void (*try)(const struct problem *))
{
    for (size_t r = 0; r < sizeof recipes / sizeof *recipes; r++) {
        struct problem p = {0};
        assert_ok(rsbg_matrix_generate(&p.matrix, recipes[r], NULL, NULL));
        assert_int_equal(rsbg_matrix_rows(p.matrix), N);
        for (int i = 0; i < N; i++)
            p.x[i] = i % 7 - 3;
        multiply_exported(&p);
        try(&p);
        rsbg_matrix_free(p.matrix);
    }
}

/* These two assert nothing, since cmocka's assertions belong to the main thread. */
static rsbg_plan *plan_for(const rsbg_matrix *matrix, const char *threads, const char *variant)
{
    rsbg_options *options;
    rsbg_plan *plan = NULL;
    if (!rsbg_options_create(&options, NULL) &&
        !rsbg_options_set(options, "threads", threads, NULL) &&
        !rsbg_options_set(options, "variant", variant, NULL))
        rsbg_plan_create(&plan, matrix, NULL, options, NULL);
    rsbg_options_free(options);
    return plan;
}

static bool is_right(rsbg_plan *plan, const struct problem *p)
{
    double y[N];
    for (rsbg_transpose op = RSBG_NO_TRANS; op <= RSBG_TRANS; op++) {
        for (int i = 0; i < N; i++)
            y[i] = NAN;
        if (rsbg_spmv(plan, op, &ONE, p->x, &ZERO, y, NULL) != RSBG_OK)
            return false;
        for (int i = 0; i < N; i++)
            if (y[i] != p->expected[op][i])
                return false;
    }
    return true;
}

static bool plans_and_is_right(const struct problem *p)
{
    rsbg_plan *plan = plan_for(p->matrix, "3", "any");
    bool right = is_right(plan, p);
    rsbg_plan_free(plan);
    return right;
}

/* ---- Inside the caller's threads ---- */

static void inside_a_region(const struct problem *p)
{
    rsbg_plan *plan = plan_for(p->matrix, "3", "any");
    atomic_int right = 0;
#pragma omp parallel num_threads(GUESTS)
    {
#pragma omp single
        right += is_right(plan, p);
#pragma omp single
        for (int task = 0; task < 5; task++) {
#pragma omp task
            right += plans_and_is_right(p);
        }
#pragma omp for schedule(static, 1)
        for (int i = 0; i < GUESTS + 1; i++) /* so not all threads call equally often */
            right += plans_and_is_right(p);
    }
    assert_int_equal(right, 1 + 5 + GUESTS + 1);
    rsbg_plan_free(plan);
}

TEST(works_in_single_in_tasks_and_in_uneven_loops)
{
    for_each_problem(inside_a_region);
}

TEST(works_there_with_nested_teams_too)
{
    int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(2);
    for_each_problem(inside_a_region);
    omp_set_max_active_levels(levels);
}

static void *guest_thread(void *problem)
{
    return plans_and_is_right(problem) ? problem : NULL;
}

static void from_threads(const struct problem *p)
{
    pthread_t threads[GUESTS];
    void *results[GUESTS];
    for (int i = 0; i < GUESTS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, guest_thread, (void *)p), 0);
    for (int i = 0; i < GUESTS; i++)
        assert_int_equal(pthread_join(threads[i], &results[i]), 0);
    for (int i = 0; i < GUESTS; i++)
        assert_non_null(results[i]);
}

TEST(threads_share_a_matrix_and_have_a_plan_each)
{
    for_each_problem(from_threads);
}

static void with_a_smaller_team(const struct problem *p)
{
    rsbg_plan *plan = plan_for(p->matrix, "5", "any");
    for (int limit = 1; limit < 5; limit++) {
        bool right = false;
#pragma omp teams num_teams(1) thread_limit(limit) reduction(|| : right)
        right = is_right(plan, p) && plans_and_is_right(p);
        assert_true(right);
    }
    rsbg_plan_free(plan);
}

TEST(a_smaller_team_than_planned_is_right)
{
    for_each_problem(with_a_smaller_team);
}

static void leaving_no_trace(const struct problem *p)
{
    cpu_set_t before, after;
    int threads = omp_get_max_threads();
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    assert_true(plans_and_is_right(p));
    assert_int_equal(sched_getaffinity(0, sizeof after, &after), 0);
    assert_true(CPU_EQUAL(&before, &after));
    assert_int_equal(omp_get_max_threads(), threads);
}

TEST(thread_count_and_affinity_stay_as_they_were)
{
    for_each_problem(leaving_no_trace);
}

/* ---- Every variant ---- */

/* Each attempt has a fresh plan. */
static void for_each_variant(const struct problem *p,
                             bool (*holds)(rsbg_plan *, const struct problem *), int attempts)
{
    rsbg_record *ranking;
    assert_ok(rsbg_predict(&ranking, p->matrix, NULL, NULL, NULL));
    const rsbg_record *candidates = rsbg_record_get(ranking, "candidates");
    assert_true(rsbg_record_count(candidates) > 64);
    for (int64_t i = 0; i < rsbg_record_count(candidates); i++) {
        const char *name = rsbg_record_text(rsbg_record_at(candidates, i), "name");
        bool held = false;
        for (int n = 0; n < attempts && !held; n++) {
            rsbg_plan *plan = plan_for(p->matrix, "2", name);
            held = holds(plan, p);
            rsbg_plan_free(plan);
        }
        if (!held)
            fail_msg("not with %s", name);
    }
    rsbg_record_free(ranking);
}

static void all_overwrite(const struct problem *p)
{
    for_each_variant(p, is_right, 1);
}

TEST(beta_zero_overwrites_nan_in_every_variant)
{
    for_each_problem(all_overwrite);
}

static size_t count_threads(void)
{
    glob_t tasks;
    assert_int_equal(glob("/proc/self/task/*", 0, NULL, &tasks), 0);
    const size_t count = tasks.gl_pathc;
    globfree(&tasks);
    return count;
}

/* On a busy machine, the library may turn to threads of its own at any time. */
static void assert_no_allocation(long before, size_t threads)
{
    const long after = allocations;
    if (count_threads() == threads)
        assert_int_equal(after, before);
}

static bool allocates_nothing(rsbg_plan *plan, const struct problem *p)
{
    static double x[N * VECTORS], y[N * VECTORS];
    assert_ok(
        rsbg_spmv(plan, RSBG_NO_TRANS, &ONE, p->x, &ZERO, y, NULL)); /* OpenMP forms its team */
    long before = allocations;
    for (rsbg_transpose op = RSBG_NO_TRANS; op <= RSBG_CONJ_TRANS; op++) {
        assert_ok(rsbg_spmv(plan, op, &ONE, p->x, &ONE, y, NULL));
        assert_ok(rsbg_spmm(plan, op, RSBG_ROW_MAJOR, VECTORS, &ONE, x, VECTORS, &ZERO, y, VECTORS,
                            NULL));
        assert_ok(rsbg_spmm(plan, op, RSBG_COL_MAJOR, VECTORS, &ONE, x, N, &ZERO, y, N, NULL));
    }
    return allocations == before;
}

/* On a busy machine the library may turn from OpenMP to threads of its own, or back, at any time;
 * either allocates once. */
static void none_allocates(const struct problem *p)
{
    for_each_variant(p, allocates_nothing, 3);
}

TEST(no_variant_allocates_in_a_product)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* the sanitizer stands in front of malloc itself */
#endif
    for_each_problem(none_allocates);
    assert_true(allocations > 0);
}

static void list_team(pid_t ids[GUESTS])
{
#pragma omp parallel num_threads(GUESTS)
    ids[omp_get_thread_num()] = gettid();
}

/* Parts of a small matrix's set-up have work for only a few of them. */
TEST(a_set_up_ends_none_of_the_hosts_threads)
{
    const int usual = omp_get_max_threads();
    pid_t before[GUESTS] = {0}, after[GUESTS] = {0};
    rsbg_options *options;
    omp_set_num_threads(GUESTS);
    assert_ok(rsbg_options_create(&options, NULL));
    assert_ok(rsbg_options_set(options, "threads", "4", NULL));
    for (int round = 0; round < 2; round++) {
        rsbg_matrix *matrix;
        rsbg_plan *plan;
        list_team(before);
        assert_ok(rsbg_matrix_generate(&matrix, "stencil:rows=10000", options, NULL));
        assert_ok(rsbg_plan_create(&plan, matrix, NULL, options, NULL));
        list_team(after);
        rsbg_plan_free(plan);
        rsbg_matrix_free(matrix);
    }
    omp_set_num_threads(usual);
    rsbg_options_free(options);
    assert_memory_equal(before, after, sizeof before);
}

TEST(no_solve_allocates)
{
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    static double x[10 * N];
    rsbg_matrix *matrix;
    rsbg_triangle *triangle;
    assert_ok(rsbg_matrix_generate(&matrix, "power-law:rows=60000", NULL, NULL));
    assert_ok(rsbg_triangle_create(&triangle, matrix, RSBG_UNIT_DIAGONAL, NULL, NULL));
    assert_ok(rsbg_spsv(triangle, RSBG_NO_TRANS, x, x, NULL)); /* OpenMP makes its team */
    const size_t threads = count_threads();
    long before = allocations;
    for (int call = 0; call < 4; call++)
        assert_ok(rsbg_spsv(triangle, call % 2 ? RSBG_TRANS : RSBG_NO_TRANS, x, x, NULL));
    assert_no_allocation(before, threads);
    rsbg_triangle_free(triangle);
    rsbg_matrix_free(matrix);
}

/* ---- Empty matrices ---- */

static void scales_y(int64_t rows, int64_t cols, rsbg_transpose op)
{
    const int32_t start[4] = {0};
    const double x[3] = {NAN, NAN, NAN}, three = 3;
    double y[3] = {1, 2, 3}, cleared[3] = {NAN, NAN, NAN};
    rsbg_matrix *matrix;
    rsbg_plan *plan;
    assert_ok(rsbg_matrix_from_csr(&matrix, RSBG_DOUBLE, rows, cols, start, NULL, NULL, 0, NULL));
    assert_ok(rsbg_plan_create(&plan, matrix, NULL, NULL, NULL));
    rsbg_matrix_free(matrix);
    assert_ok(rsbg_spmv(plan, op, &ONE, x, &three, y, NULL));
    assert_ok(rsbg_spmv(plan, op, &ONE, x, &ZERO, cleared, NULL));
    for (int i = 0; i < 3; i++) {
        bool inside = i < (op == RSBG_NO_TRANS ? rows : cols);
        assert_true(y[i] == (inside ? 3 : 1) * (i + 1));
        assert_true(inside ? cleared[i] == 0 : isnan(cleared[i]));
    }
    rsbg_plan_free(plan);
}

TEST(empty_matrices_still_scale_y)
{
    for (int64_t rows = 0; rows <= 3; rows++)
        for (int64_t cols = 0; cols <= 3; cols++) {
            scales_y(rows, cols, RSBG_NO_TRANS);
            scales_y(rows, cols, RSBG_TRANS);
        }
}

/* ---- Padding ---- */

static void keeps_infinity_in_its_rows(const struct problem *p)
{
    static double x[N], y[N], column[N];
    rsbg_options *options;
    rsbg_plan *plan;
    assert_ok(rsbg_options_create(&options, NULL));
    assert_ok(rsbg_options_set(options, "padding", "no", NULL));
    assert_ok(rsbg_plan_create(&plan, p->matrix, NULL, options, NULL));
    x[N / 2] = 1;
    assert_ok(rsbg_spmv(plan, RSBG_NO_TRANS, &ONE, x, &ZERO, column, NULL));
    x[N / 2] = INFINITY;
    assert_ok(rsbg_spmv(plan, RSBG_NO_TRANS, &ONE, x, &ZERO, y, NULL));
    for (int i = 0; i < N; i++)
        assert_true(y[i] == (column[i] != 0 ? column[i] * INFINITY : 0));
    rsbg_plan_free(plan);
    rsbg_options_free(options);
}

TEST(without_padding_an_infinity_reaches_only_its_own_rows)
{
    for_each_problem(keeps_infinity_in_its_rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(works_in_single_in_tasks_and_in_uneven_loops),
        cmocka_unit_test(works_there_with_nested_teams_too),
        cmocka_unit_test(threads_share_a_matrix_and_have_a_plan_each),
        cmocka_unit_test(a_smaller_team_than_planned_is_right),
        cmocka_unit_test(thread_count_and_affinity_stay_as_they_were),
        cmocka_unit_test(beta_zero_overwrites_nan_in_every_variant),
        cmocka_unit_test(no_variant_allocates_in_a_product),
        cmocka_unit_test(a_set_up_ends_none_of_the_hosts_threads),
        cmocka_unit_test(no_solve_allocates),
        cmocka_unit_test(empty_matrices_still_scale_y),
        cmocka_unit_test(without_padding_an_infinity_reaches_only_its_own_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
