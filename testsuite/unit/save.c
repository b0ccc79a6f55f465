/* Saving a profile under kills, full disks and other writers. The linker routes the system calls
 * of a save through this file. */
#include "storage.h"

#include "store/profile.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

static int calls_before_fault = -1;
static bool fault_is_kill;

static bool fault_strikes(void)
{
    if (calls_before_fault < 0 || calls_before_fault-- > 0)
        return false;
    if (fault_is_kill)
        raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

#define FALLIBLE(type, name, parameters, arguments)                                                \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type fallible_##name parameters __asm__("__wrap_" #name);                                      \
    type fallible_##name parameters                                                                \
    {                                                                                              \
        return fault_strikes() ? -1 : real_##name arguments;                                       \
    }

/* Short writes put many points of failure inside the file. */
FALLIBLE(ssize_t, write, (int file, const void *bytes, size_t size),
         (file, bytes, size < 100 ? size : 100))
FALLIBLE(int, flock, (int file, int operation), (file, operation))
FALLIBLE(int, fsync, (int file), (file))
FALLIBLE(int, rename, (const char *from, const char *to), (from, to))

/* Adds the model of a block shape of its own to the file "profile". */
static rsbg_status save_model(int r, rsbg_error *error)
{
    struct calibration calibration = {.identity = test_cpu};
    struct curve_key key = {"new", .r = r, .c = 1};
    rsbg_profile *profile = profile_create();
    calibration_add_sample(&calibration, &key, (struct sample){8, .mflops = 1000}, NULL);
    profile_add(profile, &calibration, NULL);
    rsbg_status status = rsbg_profile_save(profile, "profile", error);
    calibration_destroy(&calibration);
    profile_destroy(profile);
    return status;
}

static void assert_saved(int64_t models, int64_t revision)
{
    rsbg_profile *profile;
    assert_ok(rsbg_profile_load(&profile, "profile", NULL));
    assert_int_equal(profile->calibrations[0].curve_count, models);
    assert_int_equal(profile->revision, revision);
    rsbg_profile_free(profile);
}

static const struct content *put_old_profile(void)
{
    static struct content old;
    copy_released("format-1.profile", "profile");
    read_whole(&old, "profile");
    return &old;
}

static int save_until_killed(int calls)
{
    fault_is_kill = true;
    calls_before_fault = calls;
    return (int)save_model(1, NULL);
}

TEST(a_kill_at_any_point_leaves_the_old_profile_or_the_new)
{
    int outcome = -SIGKILL, calls = 0;
    for (; outcome == -SIGKILL; calls++) {
        const struct content *old = put_old_profile();
        outcome = outcome_of(spawn(save_until_killed, calls));
        bool renamed = calls > 0 && access("profile.saving", F_OK) != 0;
        if (!renamed)
            assert_file_holds("profile", old);
        assert_ok(save_model(2, NULL));
        assert_saved(5 + renamed, 2 + renamed);
        assert_int_not_equal(access("profile.saving", F_OK), 0);
    }
    assert_int_equal(outcome, 0);
    assert_true(calls > 20);
}

TEST(a_full_disk_at_any_point_is_reported_and_leaves_the_old_profile)
{
    const struct content *old = put_old_profile();
    rsbg_error error;
    int calls = 0;
    for (; calls_before_fault = calls, save_model(1, &error) != RSBG_OK; calls++) {
        assert_int_equal(error.status, RSBG_ERROR_IO);
        assert_mentions(error.message, strerror(ENOSPC));
        assert_file_holds("profile", old);
        assert_true(calls == 0 || access("profile.saving", F_OK) != 0);
    }
    assert_true(calls > 20);
    assert_saved(5, 2);
}

static int save_within(int bytes)
{
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)bytes, (rlim_t)bytes});
    return (int)save_model(1, NULL);
}

TEST(so_is_a_limit_that_the_kernel_enforces)
{
    const struct content *old = put_old_profile();
    for (int bytes = 0; bytes < (int)old->size; bytes += 333) {
        assert_int_equal(outcome_of(spawn(save_within, bytes)), RSBG_ERROR_IO);
        assert_file_holds("profile", old);
    }
}

static int save_twice(int number)
{
    return save_model(number, NULL) != RSBG_OK || save_model(16 + number, NULL) != RSBG_OK;
}

TEST(sixteen_writers_lose_nothing)
{
    run_sixteen_at_once(save_twice);
    assert_saved(32, 32);
}

TEST(replaces_nothing_but_a_profile_or_an_empty_file)
{
    static const struct content notes = {6, "notes\n"};
    rsbg_error error;
    write_whole("profile", notes.bytes, notes.size);
    assert_int_equal(save_model(1, &error), RSBG_ERROR_FORMAT);
    assert_mentions(error.message, "not a profile");
    assert_file_holds("profile", &notes);

    write_whole("profile", "", 0);
    assert_ok(save_model(1, NULL));
    assert_int_equal(chmod("profile", 0444), 0);
    assert_int_equal(save_model(2, NULL), RSBG_ERROR_IO);
    assert_saved(1, 1);

    assert_true(unlink("profile") == 0 && mkfifo("profile", 0600) == 0);
    assert_int_equal(save_model(1, &error), RSBG_ERROR_IO);
    assert_mentions(error.message, "not a regular file");
}

TEST(keeps_links_and_permissions)
{
    struct stat file;
    copy_released("format-1.profile", "target");
    assert_true(chmod("target", 0640) == 0 && symlink("target", "profile") == 0);
    assert_ok(save_model(1, NULL));
    assert_saved(5, 2);
    assert_true(lstat("profile", &file) == 0 && S_ISLNK(file.st_mode));
    assert_true(stat("target", &file) == 0 && (file.st_mode & 0777) == 0640);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(a_kill_at_any_point_leaves_the_old_profile_or_the_new),
        IN_EMPTY_FOLDER(a_full_disk_at_any_point_is_reported_and_leaves_the_old_profile),
        IN_EMPTY_FOLDER(so_is_a_limit_that_the_kernel_enforces),
        IN_EMPTY_FOLDER(sixteen_writers_lose_nothing),
        IN_EMPTY_FOLDER(replaces_nothing_but_a_profile_or_an_empty_file),
        IN_EMPTY_FOLDER(keeps_links_and_permissions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
