/* The life of a host process: its threads, forks and small stacks. It is built twice, once with
 * HOST_OPENMP, which gives it parallel regions of its own. */
#include "unit.h"

#include <glob.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 30000, SECONDS_TO_A_HANG = 120 };

static const char RECIPE[] = "mesh:rows=30000,block=3,symmetry=symmetric";
static const double ONE = 1, ZERO = 0;

static double x[N];

/* All that a solver would make, on three threads. */
struct solver {
    rsbg_options *options;
    rsbg_matrix *matrix;
    rsbg_plan *plan;
    rsbg_triangle *triangle;
    double product[N], solution[N];
};

static bool compute(struct solver *s)
{
    return !rsbg_plan_update(s->plan, s->matrix, NULL) &&
           !rsbg_spmv(s->plan, RSBG_NO_TRANS, &ONE, x, &ZERO, s->product, NULL) &&
           !rsbg_spsv(s->triangle, RSBG_NO_TRANS, x, s->solution, NULL);
}

static bool solver_create(struct solver *s)
{
    return !rsbg_options_create(&s->options, NULL) &&
           !rsbg_options_set(s->options, "threads", "3", NULL) &&
           !rsbg_matrix_generate(&s->matrix, RECIPE, s->options, NULL) &&
           !rsbg_plan_create(&s->plan, s->matrix, NULL, s->options, NULL) &&
           !rsbg_triangle_create(&s->triangle, s->matrix, RSBG_UNIT_DIAGONAL, s->options, NULL) &&
           compute(s);
}

static void solver_destroy(struct solver *s)
{
    rsbg_triangle_free(s->triangle);
    rsbg_plan_free(s->plan);
    rsbg_matrix_free(s->matrix);
    rsbg_options_free(s->options);
}

static struct solver first, second;

static bool same_bits(const void *a, const void *b)
{
    return memcmp(a, b, sizeof x) == 0;
}

static bool agrees_with_first(const struct solver *s)
{
    return same_bits(s->product, first.product) && same_bits(s->solution, first.solution);
}

/* ---- Threads ---- */

static size_t threads_named_otherwise(const char *name)
{
    glob_t names;
    assert_int_equal(glob("/proc/self/task/*/comm", 0, NULL, &names), 0);
    size_t count = 0;
    for (size_t i = 0; i < names.gl_pathc; i++) {
        char line[32] = "";
        FILE *file = fopen(names.gl_pathv[i], "r");
        count += file && fgets(line, sizeof line, file) && strcmp(line, name) != 0;
        if (file)
            fclose(file);
    }
    globfree(&names);
    return count;
}

/* Ours, and those of an emulator or of the BLAS that GSL may bring. */
static size_t threads_at_the_start;

static int set_up(__attribute__((unused)) void **state)
{
    threads_at_the_start = threads_named_otherwise("");
    for (int i = 0; i < N; i++)
        x[i] = i % 7 - 3;
    return !solver_create(&first);
}

static int tear_down(__attribute__((unused)) void **state)
{
    solver_destroy(&first);
    return 0;
}

#ifdef HOST_OPENMP
TEST(the_team_suits_the_host)
{
    assert_true(threads_named_otherwise("rsbg\n") > threads_at_the_start);
    int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
    threads++;
    assert_int_equal(threads, 3);
}
#else
TEST(the_team_suits_the_host)
{
    assert_int_equal(threads_named_otherwise("rsbg\n"), threads_at_the_start);
    assert_true(threads_named_otherwise("") >= threads_at_the_start + 2);
}
#endif

TEST(the_bits_repeat)
{
    second = first;
    for (int call = 0; call < 30; call++)
        assert_true(compute(&second) && agrees_with_first(&second));
}

/* ---- Forks ---- */

/* It crashes if the child of a fork starts one. */
static bool is_under_qemu(void)
{
    return getenv("QEMU_LD_PREFIX");
}

static bool old_and_new_plans_work(void)
{
    second = first;
    memset(second.product, 0, sizeof second.product);
    memset(second.solution, 0, sizeof second.solution);
    return compute(&second) && agrees_with_first(&second) && solver_create(&second) &&
           agrees_with_first(&second);
}

static bool holds_in_a_child(bool (*claim)(void))
{
    pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_TO_A_HANG);
        _exit(!claim());
    }
    int status = 1;
    return waitpid(child, &status, 0) == child && status == 0;
}

static bool they_work_here_and_in_a_child(void)
{
    return old_and_new_plans_work() && holds_in_a_child(old_and_new_plans_work);
}

TEST(children_and_grandchildren_of_a_fork_get_the_same_bits)
{
    if (is_under_qemu())
        skip();
    assert_true(holds_in_a_child(they_work_here_and_in_a_child));
    second = first;
    assert_true(compute(&second) && agrees_with_first(&second));
}

/* ---- The stack ---- */

static bool succeeds(rsbg_status status, rsbg_record **record)
{
    rsbg_record_free(*record);
    *record = NULL;
    return status == RSBG_OK;
}

static bool files_work(struct solver *s)
{
    rsbg_matrix *matrix = NULL;
    rsbg_record *r = NULL;
    bool worked = !rsbg_matrix_write(s->matrix, "matrix.mtx.gz", NULL) &&
                  !rsbg_matrix_read(&matrix, "matrix.mtx.gz", s->options, NULL) &&
                  succeeds(rsbg_matrix_describe(&r, matrix, NULL), &r);
    rsbg_matrix_free(matrix);
    return worked;
}

static bool rankings_work(struct solver *s, rsbg_profile *profile)
{
    rsbg_record *r = NULL;
    return !rsbg_options_set(s->options, "device", "auto", NULL) &&
           !rsbg_options_set(s->options, "op", "transposed", NULL) &&
           !rsbg_options_set(s->options, "cache", "cache", NULL) &&
           succeeds(rsbg_predict(&r, s->matrix, profile, s->options, NULL), &r) &&
           succeeds(rsbg_measure(&r, s->matrix, profile, s->options, NULL), &r) &&
           succeeds(rsbg_triangle_predict(&r, s->matrix, 0, profile, s->options, NULL), &r) &&
           succeeds(rsbg_cache_describe(&r, "cache", NULL), &r);
}

/* It notes where its frame is: what lies above is the thread's local storage. */
static void *call_everything(void *frame)
{
    *(char **)frame = __builtin_frame_address(0);
    rsbg_profile *profile = NULL, *loaded = NULL;
    bool worked = solver_create(&second) && agrees_with_first(&second) && files_work(&second) &&
                  !rsbg_profile_create(&profile, NULL) &&
                  !rsbg_options_set(second.options, "time-limit", "0.3", NULL);
    rsbg_status trained = rsbg_profile_train(profile, second.options, NULL);
    worked = worked && (trained == RSBG_OK || trained == RSBG_ERROR_UNAVAILABLE) &&
             !rsbg_profile_save(profile, "profile", NULL) &&
             !rsbg_profile_load(&loaded, "profile", NULL) && rankings_work(&second, loaded);
    rsbg_profile_free(profile);
    rsbg_profile_free(loaded);
    solver_destroy(&second);
    return worked ? frame : NULL;
}

/* The stack is painted, and ample, so that the test can tell how much was used. */
TEST(every_call_fits_in_the_stack_that_the_manual_states)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* the sanitizer pads every frame */
#endif
    enum { STATED = 48 << 10, AMPLE = 1 << 20, PAINT = 0x5a };
    char *stack = mmap(NULL, AMPLE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const char *folder = getenv("TMPDIR");
    pthread_attr_t attributes;
    pthread_t thread;
    void *result;
    char *top;
    memset(stack, PAINT, AMPLE);
    assert_int_equal(chdir(folder ? folder : P_tmpdir), 0);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, AMPLE);
    assert_int_equal(pthread_create(&thread, &attributes, call_everything, &top), 0);
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_non_null(result);
    const char *deepest = stack;
    while (*deepest == PAINT)
        deepest++;
    print_message("# %td bytes of stack were used\n", top - deepest);
    assert_in_range(top - deepest, 1, STATED);
    munmap(stack, AMPLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_team_suits_the_host),
        cmocka_unit_test(the_bits_repeat),
        cmocka_unit_test(children_and_grandchildren_of_a_fork_get_the_same_bits),
        cmocka_unit_test(every_call_fits_in_the_stack_that_the_manual_states),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
