/* The efforts, the cache and the journal, on fake devices. */
#include "fake.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static rsbg_record *measure(const char *effort)
{
    rsbg_record *result;
    fake_option("effort", effort);
    assert_ok(rsbg_measure(&result, fake.matrix, NULL, fake.options, NULL));
    return result;
}

/* Returns how many variants were timed. */
static int assert_winner(const char *effort, const char *name)
{
    rsbg_record *result = measure(effort);
    const rsbg_record *list = rsbg_record_get(result, "candidates");
    assert_text(rsbg_record_at(list, 0), "name", name);
    for (int64_t i = 1; i < rsbg_record_count(list); i++)
        assert_true(rsbg_record_number(rsbg_record_at(list, i - 1), "seconds") <=
                    rsbg_record_number(rsbg_record_at(list, i), "seconds"));
    int timed = (int)rsbg_record_number(result, "timed");
    assert_number(result, "cached", timed == 0);
    rsbg_record_free(result);
    return timed;
}

static void assert_skipped(const rsbg_record *result, const char *name, const char *cause)
{
    assert_null(find_named(result, "candidates", name));
    assert_text(find_named(result, "skipped", name), "cause", cause);
}

TEST(more_effort_times_more_and_finds_better)
{
    assert_int_equal(assert_winner("predict", "2x2"), 2);
    assert_int_equal(assert_winner("measure", "2x4"), 7);
    assert_in_range(assert_winner("search", "6x7"), 20, FAKE_VARIANTS - 15);
    assert_int_equal(assert_winner("exhaustive", "6x7"), FAKE_VARIANTS);
    assert_in_range(fake.most_live_engines, 1, 10);
}

TEST(rounds_drop_the_slower_half_but_never_csr)
{
    rsbg_record *result = measure("measure");
    assert_number(find_named(result, "candidates", "3x2"), "trials", 15);
    assert_number(find_named(result, "candidates", "1x2"), "trials", 5);
    assert_number(rsbg_record_get(result, "baseline"), "trials", 15);
    assert_number(find_named(result, "candidates", "3x2"), "speedup", 10 / 6.9);
    assert_number(find_named(result, "candidates", "3x2"), "mflops", 2 * 90 / 6.9);
    assert_number(find_named(result, "candidates", "3x2"), "raw_mflops", 1.05 * 2 * 90 / 6.9);
    assert_int_equal(fake.builds, 7);
    rsbg_record_free(result);
}

/* The cores are slowed by half from the middle of the fourth turn on. */
TEST(a_disturbance_does_not_decide_a_race)
{
    const struct stopwatch slow = {.trials = 7, .seconds = {12, 12, 12, 12, 18, 18, 18}};
    const struct stopwatch fast = {.trials = 7, .seconds = {10, 10, 10, 15, 15, 15, 15}};
    assert_true(stopwatch_read(&slow).seconds < stopwatch_read(&fast).seconds);
    struct turns turns = {0};
    turns_add(&turns, &slow);
    turns_add(&turns, &fast);
    const double slow_seconds = turns_read(&turns, &slow).seconds;
    assert_true(fabs(slow_seconds / turns_read(&turns, &fast).seconds - 1.2) < 1e-12);
    assert_true(12 < slow_seconds && slow_seconds < 18);
}

TEST(the_choices_to_be_judged_race_with_the_best)
{
    rsbg_record *result = measure("exhaustive");
    assert_text(rsbg_record_get(result, "classic"), "name", "8x8");
    assert_number(rsbg_record_get(result, "classic"), "finalist", 1);
    assert_number(find_named(result, "candidates", "2x2"), "finalist", 1);
    assert_number(find_named(result, "candidates", "1x1"), "finalist", 0);
    rsbg_record_free(result);
}

TEST(a_search_changes_family_and_threads_but_obeys_pins)
{
    fake_option("r", "4");
    assert_winner("search", "4x7");
    fake_option("r", "any");
    fake_variant("slices")->seconds = 4e-6;
    fake_variant("slices")->one_thread_seconds = 3e-6;
    rsbg_record *result = measure("search");
    assert_text(result, "winner", "slices");
    assert_number(find_named(result, "candidates", "slices"), "threads", 1);
    rsbg_record_free(result);
    fake_option("threads", "2");
    result = measure("search");
    assert_number(find_named(result, "candidates", "slices"), "threads", 2);
    rsbg_record_free(result);
}

TEST(what_cannot_serve_is_left_out_with_its_reason)
{
    fake_variant("6x7")->error = 1e-9;
    fake_variant("6x6")->predicted.bytes = FAKE_MEMORY;
    fake_variant("6x8")->build_status = RSBG_ERROR_MEMORY;
    fake_variant("5x7")->build_status = RSBG_ERROR_UNAVAILABLE;
    fake_option("cutoff", "3");
    rsbg_record *result = measure("exhaustive");
    assert_text(result, "winner", "7x7");
    assert_skipped(result, "6x7", "wrong");
    assert_skipped(result, "6x6", "too large");
    assert_skipped(result, "6x8", "too large");
    assert_skipped(result, "5x7", "unsupported");
    assert_skipped(result, "atomics", "cutoff");
    assert_non_null(strstr(fake.warnings, "dropped 6x7"));
    assert_int_equal(fake_variant("6x6")->builds + fake_variant("atomics")->builds, 0);
    rsbg_record_free(result);

    fake_option("variant", "6x7");
    assert_int_equal(rsbg_measure(&result, fake.matrix, NULL, fake.options, NULL),
                     RSBG_ERROR_NUMERIC);
}

TEST(engines_that_do_not_fit_together_take_turns_at_the_memory)
{
    for (int i = 0; i < FAKE_VARIANTS; i++)
        fake.variants[i].predicted.bytes = FAKE_MEMORY / 5.0;
    assert_winner("exhaustive", "6x7");
    assert_int_equal(fake.most_live_engines, 2);
}

TEST(a_timing_that_was_cut_short_is_taken_again_when_there_is_time)
{
    fake_option("cache", fake.cache);
    fake_option("time-limit", "1e-9");
    fake_variant("2x2")->seconds = 1e-6;
    assert_int_equal(assert_winner("measure", "2x2"), 1);
    fake_option("time-limit", "none");
    fake_variant("2x2")->seconds = 9e-6;
    assert_int_equal(assert_winner("measure", "2x4"), 7);
}

TEST(the_shortest_time_limit_still_gives_a_right_plan)
{
    rsbg_plan *plan;
    rsbg_record *description;
    fake_variant("2x2")->error = NAN;
    fake_option("effort", "exhaustive");
    fake_option("time-limit", "1e-9");
    assert_ok(rsbg_plan_create(&plan, fake.matrix, NULL, fake.options, NULL));
    assert_int_equal(fake.builds, 2);
    assert_ok(rsbg_plan_describe(&description, plan, NULL));
    assert_text(description, "variant", "2x1");
    assert_number(description, "measured_seconds", 7.4e-6);
    assert_number(description, "built_for_threads", FAKE_THREADS);
    rsbg_record_free(description);
    rsbg_plan_free(plan);
}

TEST(the_cache_remembers_each_problem_apart)
{
    fake_option("cache", fake.cache);
    assert_int_equal(assert_winner("measure", "2x4"), 7);
    assert_int_equal(assert_winner("measure", "2x4"), 0);
    assert_int_not_equal(assert_winner("search", "6x7"), 0);
    fake.builds = 0;
    assert_int_equal(assert_winner("search", "6x7"), 0);
    assert_int_equal(assert_winner("measure", "6x7"), 0);
    assert_int_equal(fake.builds, 0);
    fake_option("op", "transposed");
    assert_int_equal(assert_winner("measure", "2x4"), 7);
    fake_option("vectors", "4");
    assert_int_equal(assert_winner("measure", "2x4"), 7);
    fake.matrix->pattern_hash = matrix_hash(fake.matrix) + 1;
    assert_int_equal(assert_winner("measure", "2x4"), 7);
}

TEST(a_fresh_run_resumes_when_cancelled_and_repeats_when_complete)
{
    rsbg_record *result;
    fake_option("cache", fake.cache);
    fake_option("fresh", "yes");
    assert_int_equal(assert_winner("exhaustive", "6x7"), FAKE_VARIANTS);
    fake.cancel_at = fake.reports + 7 * 10 + 1; /* a screening reports seven times */
    assert_int_equal(rsbg_measure(&result, fake.matrix, NULL, fake.options, NULL),
                     RSBG_ERROR_CANCELLED);
    assert_int_equal(assert_winner("exhaustive", "6x7"), FAKE_VARIANTS - 10);
    assert_int_equal(assert_winner("exhaustive", "6x7"), FAKE_VARIANTS);
    assert_string_equal(fake.warnings, "");
}

TEST(times_beside_other_work_are_warned_of_and_not_reused)
{
    fake_option("cache", fake.cache);
    fake.busy = true;
    for (int from = 0; from <= 5; from += 5) {
        fake.busy_from_build = fake.builds + from;
        fake.warnings[0] = '\0';
        assert_int_equal(assert_winner("measure", "2x4"), 7);
        assert_non_null(strstr(fake.warnings, "busy: a thread waited 50%"));
    }
    fake.warnings[0] = '\0';
    fake_option("contention", "ignore");
    assert_int_equal(assert_winner("measure", "2x4"), 7);
    assert_int_equal(assert_winner("measure", "2x4"), 0);
    assert_string_equal(fake.warnings, "");
}

TEST(a_variant_that_crashed_is_skipped_with_a_notice)
{
    fake_option("cache", fake.cache);
    pid_t child = fork();
    if (child == 0) {
        fake_variant("3x2")->crashes = true;
        measure("measure");
        _exit(EXIT_SUCCESS);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    rsbg_record *result = measure("measure");
    assert_skipped(result, "3x2", "crashed");
    assert_number(find_named(result, "candidates", "2x2"), "cached", 1);
    assert_non_null(strstr(fake.warnings, "3x2"));
    assert_int_equal(fake_variant("3x2")->builds, 0);
    rsbg_record_free(result);
}

TEST(transfers_are_counted_in_as_asked)
{
    const char *const transfers[] = {"none", "upload", "both"};
    fake.has_gpu = true;
    fake_option("device", "gpu");
    fake_option("cache", fake.cache);
    for (int counted = 0; counted <= 2; counted++) {
        fake_option("transfers", transfers[counted]);
        rsbg_record *result = measure("measure");
        assert_number(find_named(result, "candidates", "gpu-csr"), "seconds", 1e-6 * (1 + counted));
        rsbg_record_free(result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_TEST(more_effort_times_more_and_finds_better),
        FAKE_TEST(rounds_drop_the_slower_half_but_never_csr),
        FAKE_TEST(a_disturbance_does_not_decide_a_race),
        FAKE_TEST(the_choices_to_be_judged_race_with_the_best),
        FAKE_TEST(a_search_changes_family_and_threads_but_obeys_pins),
        FAKE_TEST(what_cannot_serve_is_left_out_with_its_reason),
        FAKE_TEST(engines_that_do_not_fit_together_take_turns_at_the_memory),
        FAKE_TEST(a_timing_that_was_cut_short_is_taken_again_when_there_is_time),
        FAKE_TEST(the_shortest_time_limit_still_gives_a_right_plan),
        FAKE_TEST(the_cache_remembers_each_problem_apart),
        FAKE_TEST(a_fresh_run_resumes_when_cancelled_and_repeats_when_complete),
        FAKE_TEST(times_beside_other_work_are_warned_of_and_not_reused),
        FAKE_TEST(a_variant_that_crashed_is_skipped_with_a_notice),
        FAKE_TEST(transfers_are_counted_in_as_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
