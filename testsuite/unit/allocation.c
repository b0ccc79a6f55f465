/* Fails the n-th allocation, for every n, and expects an error and no leak. The linker routes the
 * library's allocations through this file; those inside other libraries are not its own to fail. */
#include "storage.h"

#include "base/arithmetic.h"
#include "generate/generate.h"
#include "machine/team.h"
#include "measure/gauge.h"

#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>
#include <time.h>

/* ---- Allocations ---- */

static atomic_long allocations_before_failure = -1, live_blocks;
static atomic_bool failure_struck;

static bool must_fail(void)
{
    bool strikes = atomic_fetch_sub(&allocations_before_failure, 1) == 0;
    if (strikes)
        failure_struck = true;
    return strikes;
}

#define INTERCEPT(type, name, ...)                                                                 \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    type wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                     \
    type wrapped_##name(__VA_ARGS__)

INTERCEPT(int, posix_memalign, void **out, size_t alignment, size_t size)
{
    int failure = must_fail() ? ENOMEM : real_posix_memalign(out, alignment, size);
    live_blocks += !failure;
    return failure;
}

INTERCEPT(void *, calloc, size_t count, size_t size)
{
    void *block = must_fail() ? NULL : real_calloc(count, size);
    live_blocks += block != NULL;
    return block;
}

INTERCEPT(void *, realloc, void *old, size_t size)
{
    bool is_new = !old;
    void *block = must_fail() ? NULL : real_realloc(old, size);
    live_blocks += is_new && block;
    return block;
}

INTERCEPT(void, free, void *block)
{
    live_blocks -= block != NULL;
    real_free(block);
}

/* ---- A small world ----
 *
 * The work is done once for each of its allocations, so it has to be short and the same each time:
 * whenever the clock is read it moves on by more than a batch, and training's samples are tiny. */

static atomic_long milliseconds;

INTERCEPT(int, clock_gettime, clockid_t clock, struct timespec *now)
{
    (void)clock;
    long ticks = atomic_fetch_add(&milliseconds, 5);
    *now = (struct timespec){ticks / 1000, ticks % 1000 * 1000000};
    return 0;
}

INTERCEPT(rsbg_status, machine_detect, struct machine *machine, rsbg_error *error)
{
    static struct machine detected;
    rsbg_status status = detected.cores ? RSBG_OK : real_machine_detect(&detected, error);
    *machine = detected;
    machine->l1 = machine->l2 = machine->llc = 16 << 10;
    return status;
}

INTERCEPT(int64_t, machine_beyond_caches, const struct machine *machine)
{
    return 4 * machine->llc;
}

INTERCEPT(rsbg_status, matrix_generate, rsbg_matrix **out, const struct recipe *recipe, int threads,
          rsbg_error *error)
{
    struct recipe small = *recipe;
    small.rows = (int32_t)min64(recipe->rows, 120);
    return real_matrix_generate(out, &small, threads, error);
}

INTERCEPT(struct gauge, gauge_create, const struct calibration *known, double patience)
{
    (void)patience;
    return real_gauge_create(known, 0);
}

INTERCEPT(double, machine_waiting, int threads, double seconds)
{
    (void)threads, (void)seconds;
    return 0;
}

/* Threads that wait read the clock. */
INTERCEPT(void, team_run, const struct job *job)
{
    for (int step = 0; step < job->steps; step++)
        for (int share = 0; share < job->shares; share++)
            job->work(job->context, step, share);
}

/* ---- Tasks ---- */

struct task {
    const char *settings[8]; /* keys and values */
    rsbg_options *options;
    rsbg_matrix *matrix;
    rsbg_profile *profile;
    rsbg_plan *plan;
    rsbg_triangle *triangle;
    rsbg_record *record;
    rsbg_error error;
    bool warned;
};

/* Says whether all went well. */
typedef bool work(struct task *task);

/* Tuning goes on without a variant that did not fit, and says so. */
static int note_warning(const rsbg_record *event, void *task)
{
    const char *warning = rsbg_record_text(event, "warning");
    if (warning && strstr(warning, "out of memory"))
        ((struct task *)task)->warned = true;
    return 0;
}

static bool set_options(struct task *task)
{
    if (rsbg_options_create(&task->options, &task->error))
        return false;
    rsbg_options_set_progress(task->options, note_warning, task);
    assert_ok(rsbg_options_set(task->options, "threads", "2", NULL));
    for (const char **setting = task->settings; *setting; setting += 2)
        assert_ok(rsbg_options_set(task->options, setting[0], setting[1], NULL));
    return true;
}

static void release(struct task *task)
{
    rsbg_record_free(task->record);
    rsbg_triangle_free(task->triangle);
    rsbg_plan_free(task->plan);
    rsbg_profile_free(task->profile);
    rsbg_matrix_free(task->matrix);
    rsbg_options_free(task->options);
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;
    while (folder && readdir(folder))
        count++;
    assert_true(folder && closedir(folder) == 0);
    return count;
}

/* Says whether there was an n-th allocation to fail. */
static bool attempt(work *perform, struct task task, long n)
{
    long blocks = live_blocks;
    int open_files = count_entries("/proc/self/fd");
    milliseconds = 0;
    failure_struck = false;
    allocations_before_failure = n;
    bool succeeded = set_options(&task) && perform(&task);
    allocations_before_failure = -1;
    release(&task);
    bool told = succeeded ? task.warned : task.error.status == RSBG_ERROR_MEMORY;
    if (failure_struck ? !told : !succeeded)
        fail_msg("allocation %ld: %s", n,
                 succeeded ? "its failure went untold" : task.error.message);
    if (!succeeded)
        assert_mentions(task.error.message, "memory");
    if (live_blocks != blocks || count_entries("/proc/self/fd") != open_files)
        fail_msg("allocation %ld: a leak after '%s'", n, task.error.message);
    return failure_struck;
}

static void fail_each_allocation(work *perform, struct task task)
{
    long n = 0;
    while (attempt(perform, task, n))
        n++;
    assert_true(n > 3);
}

static bool read_and_write(struct task *task)
{
    return !rsbg_matrix_read(&task->matrix, "matrix", task->options, &task->error) &&
           !rsbg_matrix_describe(&task->record, task->matrix, &task->error) &&
           !rsbg_matrix_write(task->matrix, "copy.mtx.gz", &task->error);
}

TEST(reading)
{
    const char *const files[] = {"coordinate real general\n3 3 4\n3 1 1\n1 2 2\n1 1 3\n1 2 4\n",
                                 "coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 2 3\n",
                                 "coordinate pattern symmetric\n2 2 3\n1 2\n2 1\n2 2\n",
                                 "array real skew-symmetric\n3 3\n1\n2\n3\n"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        char text[256];
        snprintf(text, sizeof text, "%%%%MatrixMarket matrix %s", files[i]);
        write_whole("matrix", text, strlen(text));
        fail_each_allocation(read_and_write, (struct task){.settings = {NULL}});
        assert_int_equal(rename("copy.mtx.gz", "matrix"), 0);
        fail_each_allocation(read_and_write, (struct task){.settings = {NULL}});
    }
}

static bool train(struct task *task)
{
    return !rsbg_profile_create(&task->profile, &task->error) &&
           !rsbg_profile_train(task->profile, task->options, &task->error);
}

TEST(training)
{
    if (fit_check_available(NULL) != RSBG_OK)
        skip();
    fail_each_allocation(train, (struct task){.settings = {"quick", "yes", "time-limit", "3"}});
}

static bool generate(struct task *task)
{
    return !rsbg_matrix_generate(&task->matrix, "mesh:rows=48,block=3,symmetry=symmetric",
                                 task->options, &task->error);
}

static bool plan(struct task *task)
{
    return generate(task) &&
           !rsbg_plan_create(&task->plan, task->matrix, NULL, task->options, &task->error) &&
           !rsbg_plan_update(task->plan, task->matrix, &task->error);
}

TEST(planning_each_family)
{
    struct task task = {0};
    assert_true(generate(&task));
    assert_ok(rsbg_predict(&task.record, task.matrix, NULL, NULL, NULL));
    const rsbg_record *candidates = rsbg_record_get(task.record, "candidates"), *candidate;
    for (int64_t i = 0; (candidate = rsbg_record_at(candidates, i)); i++) {
        const char *name = rsbg_record_text(candidate, "name");
        if (strcmp(rsbg_record_text(candidate, "family"), "blocks") != 0 || strstr(name, "3x3"))
            fail_each_allocation(plan, (struct task){.settings = {"variant", name}});
    }
    release(&task);
}

static bool tune(struct task *task)
{
    unlink("cache");
    return generate(task) &&
           !rsbg_plan_create(&task->plan, task->matrix, NULL, task->options, &task->error) &&
           !rsbg_plan_describe(&task->record, task->plan, &task->error);
}

TEST(tuning)
{
    fail_each_allocation(
        tune, (struct task){.settings = {"effort", "measure", "keep", "2", "cache", "cache"}});
}

static bool prepare_solves(struct task *task)
{
    return generate(task) &&
           !rsbg_triangle_create(&task->triangle, task->matrix, 0, task->options, &task->error) &&
           !rsbg_triangle_predict(&task->record, task->matrix, 0, NULL, task->options,
                                  &task->error) &&
           !rsbg_triangle_update(task->triangle, task->matrix, &task->error);
}

TEST(preparing_solves)
{
    fail_each_allocation(prepare_solves, (struct task){.settings = {NULL}});
}

static bool load_and_save(struct task *task)
{
    static struct content before;
    read_whole(&before, "profile");
    if (!rsbg_profile_load(&task->profile, "profile", &task->error) &&
        !rsbg_profile_describe(&task->record, task->profile, &task->error) &&
        !rsbg_profile_save(task->profile, "profile", &task->error))
        return true;
    assert_file_holds("profile", &before);
    assert_int_not_equal(access("profile.saving", F_OK), 0);
    return false;
}

static bool list_cache(struct task *task)
{
    return !rsbg_cache_describe(&task->record, "cache", &task->error);
}

TEST(loading_and_saving)
{
    copy_released("format-1.profile", "profile");
    copy_released("format-1.sqlite", "cache");
    fail_each_allocation(load_and_save, (struct task){.settings = {NULL}});
    fail_each_allocation(list_cache, (struct task){.settings = {NULL}});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(reading),
        IN_EMPTY_FOLDER(training),
        IN_EMPTY_FOLDER(planning_each_family),
        IN_EMPTY_FOLDER(tuning),
        IN_EMPTY_FOLDER(preparing_solves),
        IN_EMPTY_FOLDER(loading_and_saving),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
