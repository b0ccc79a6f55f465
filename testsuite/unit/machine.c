/* Containers' quotas, from made-up control groups, and caches, from made-up topologies. */
#include "storage.h"

#include "machine/quota.h"
#include "measure/bandwidth.h"

#include <sys/stat.h>

static void put(const char *path, const char *text)
{
    char folder[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    write_whole(path, text, strlen(text));
}

TEST(the_tightest_ancestor_sets_the_quota)
{
    put("membership", "0::/pods/solver\n");
    put("root/pods/cpu.max", "350000 100000\n");
    put("root/pods/memory.max", "max\n");
    put("root/pods/solver/cpu.max", "max 100000\n");
    put("root/pods/solver/memory.max", "4096000\n");
    assert_int_equal(quota_cpus("membership", "root"), 3);
    assert_int_equal(quota_bytes("membership", "root"), 4096000);
}

TEST(half_a_core_of_version_one_is_one_thread)
{
    put("membership", "5:pids:/job\n4:cpu,cpuacct:/job\n");
    put("root/cpu,cpuacct/job/cpu.cfs_quota_us", "50000\n");
    put("root/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    assert_int_equal(quota_cpus("membership", "root"), 1);
    put("root/cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(quota_cpus("membership", "root"), INT32_MAX);
}

TEST(no_control_groups_set_no_limit)
{
    assert_int_equal(quota_cpus("membership", "root"), INT32_MAX);
    assert_int_equal(quota_bytes("membership", "root"), INT64_MAX);
}

static struct machine synthetic(const char *topology)
{
    struct machine machine;
    setenv("HWLOC_SYNTHETIC", topology, 1);
    assert_ok(machine_load(&machine, NULL));
    unsetenv("HWLOC_SYNTHETIC");
    return machine;
}

TEST(private_caches_count_for_a_core_and_the_last_for_all)
{
    struct machine two = synthetic("package:2 l3:1(size=8388608) l2:2(size=2097152) "
                                   "l1d:2(size=49152) core:1 pu:2");
    assert_int_equal(two.cores, 8);
    assert_int_equal(two.l1, 48 << 10);
    assert_int_equal(two.l2, 1 << 20);
    assert_int_equal(two.llc, 16 << 20);
    struct machine bare = synthetic("core:8 pu:1");
    assert_true(bare.l1 > 0 && bare.l2 > bare.l1 && bare.llc >= bare.l2);
    assert_int_not_equal(machine_fingerprint(&two), machine_fingerprint(&bare));
}

TEST(the_memory_is_known_without_sysfs)
{
    struct machine hidden, seen;
    setenv("HWLOC_COMPONENTS", "no_os,stop", 1);
    assert_ok(machine_load(&hidden, NULL));
    unsetenv("HWLOC_COMPONENTS");
    assert_ok(machine_load(&seen, NULL));
    assert_true(hidden.memory > 0 && hidden.memory == seen.memory);
}

TEST(more_cache_than_a_machine_declares_is_not_relied_on)
{
    const struct device device = {.threads = 2, .machine = {.l2 = 1 << 19, .llc = 8 << 20}};
    const struct bandwidth cached = {6e6, 45e9, 137e9}, lucky = {14e6, 27e9, 103e9},
                           usual = {14e6, 27e9, 34e9};
    assert_true(bandwidth_to_rely_on(cached, &device).all_threads == 137e9);
    assert_true(bandwidth_to_rely_on(lucky, &device).all_threads == 54e9);
    assert_true(bandwidth_to_rely_on(usual, &device).all_threads == 34e9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(the_tightest_ancestor_sets_the_quota),
        IN_EMPTY_FOLDER(half_a_core_of_version_one_is_one_thread),
        IN_EMPTY_FOLDER(no_control_groups_set_no_limit),
        cmocka_unit_test(private_caches_count_for_a_core_and_the_last_for_all),
        cmocka_unit_test(the_memory_is_known_without_sysfs),
        cmocka_unit_test(more_cache_than_a_machine_declares_is_not_relied_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
