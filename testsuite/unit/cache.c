#include "storage.h"

#include "store/cache.h"
#include "store/database.h"

#include <signal.h>
#include <sys/stat.h>

static int warnings;
static char last_warning[sizeof(rsbg_error)];

static int note_warning(const rsbg_record *event, void *context)
{
    (void)context;
    snprintf(last_warning, sizeof last_warning, "%s", rsbg_record_text(event, "warning"));
    warnings++;
    return 0;
}

static const rsbg_options options = {.cache = "cache", .progress = note_warning};

/* What testsuite/formats/format-1.sqlite holds. */
static const struct cache_key key = {&test_cpu,    0x8000000000000001U, "plain",
                                     "blocks-3x3", .threads = 2,        .type = RSBG_DOUBLE};
static const struct measurement result = {false, 2.5e-5, 0.01, 7, 8000, 3.2e10, 1.25, 8e5, 1e-3, 0};

static struct cache_key on_threads(int threads)
{
    struct cache_key other = key;
    other.threads = threads;
    return other;
}

/* One whole run, which measures what it misses. */
static enum cache_answer run_with(const rsbg_options *settings, struct cache_key wanted)
{
    struct cache cache;
    struct measurement found;
    warnings = 0;
    cache_open(&cache, settings);
    enum cache_answer answer = cache_look_up(&cache, &wanted, &found);
    if (answer == CACHE_MISS) {
        cache_begin(&cache, &wanted);
        cache_store(&cache, &wanted, &result);
    }
    cache_finish(&cache);
    cache_close(&cache);
    return answer;
}

static enum cache_answer run(struct cache_key wanted)
{
    return run_with(&options, wanted);
}

static double described(const char *list, const char *column)
{
    rsbg_record *record;
    assert_ok(rsbg_cache_describe(&record, options.cache, NULL));
    const rsbg_record *rows = rsbg_record_get(record, list);
    double value = column ? rsbg_record_number(rsbg_record_at(rows, 0), column)
                          : (double)rsbg_record_count(rows);
    rsbg_record_free(record);
    return value;
}

static void tamper(const char *script)
{
    sqlite3 *database;
    assert_ok(database_open(&database, options.cache, NULL));
    assert_ok(database_run(database, script, NULL, NULL, NULL, NULL));
    sqlite3_close(database);
}

static void assert_knows_the_result(void)
{
    struct cache cache;
    struct measurement found;
    cache_open(&cache, &options);
    assert_int_equal(cache_look_up(&cache, &key, &found), CACHE_HIT);
    cache_close(&cache);
    assert_true(!found.wrong && found.seconds == result.seconds && found.spread == result.spread);
    assert_true(found.trials == result.trials && found.mflops == result.mflops);
    assert_true(found.bandwidth == result.bandwidth && found.fill == result.fill);
    assert_true(found.bytes == result.bytes && found.build_seconds == result.build_seconds);
}

TEST(remembers_and_counts_uses)
{
    assert_int_equal(run(key), CACHE_MISS);
    assert_int_equal(warnings, 0);
    assert_knows_the_result();
    assert_knows_the_result();
    assert_int_equal(described("measurements", "uses"), 3);
}

TEST(loads_format_1)
{
    copy_released("format-1.sqlite", options.cache);
    assert_knows_the_result();
    assert_int_equal(run(on_threads(1)), CACHE_MISS);
    assert_int_equal(run(on_threads(1)), CACHE_HIT);
}

TEST(tells_every_part_of_the_key_apart)
{
    struct identity devices[] = {test_cpu, test_cpu, test_cpu, test_cpu, test_cpu, test_cpu};
    struct cache_key keys[13];
    for (int i = 0; i < 13; i++) {
        keys[i] = key;
        keys[i].identity = i < 6 ? &devices[i] : &test_cpu;
    }
    devices[0].kind[0] = devices[1].model[0] = devices[2].software[0] = '\'';
    devices[3].fingerprint++;
    devices[4].threads++;
    devices[5].kernel_version++;
    keys[6].training = true;
    keys[7].pattern++;
    keys[8].type = RSBG_FLOAT;
    keys[9].operation = "transposed";
    keys[10].variant = "'); DROP TABLE measurements; --";
    keys[11].threads++;
    for (int i = 0; i < 26; i++)
        assert_int_equal(run(keys[i % 13]), i < 13 ? CACHE_MISS : CACHE_HIT);
}

TEST(touches_no_file_but_the_one_named)
{
    assert_int_equal(run_with(&(rsbg_options){.progress = note_warning}, key), CACHE_MISS);
    assert_int_equal(described("measurements", NULL), 0);
    assert_int_not_equal(access(options.cache, F_OK), 0);
    static const rsbg_options odd = {.cache = "file:new/folders/a?mode=memory"};
    run_with(&odd, key);
    assert_int_equal(run_with(&odd, key), CACHE_HIT);
}

/* Goes through the keys of 1 to `last` threads, and dies at the first that it would measure. */
static int crash(int last)
{
    struct cache cache;
    struct measurement found;
    cache_open(&cache, &options);
    for (int threads = 1; threads <= last; threads++) {
        struct cache_key wanted = on_threads(threads);
        if (cache_look_up(&cache, &wanted, &found) == CACHE_MISS) {
            cache_begin(&cache, &wanted);
            raise(SIGKILL);
        }
    }
    cache_close(&cache);
    return 0;
}

TEST(skips_what_a_run_died_of_and_later_tries_again)
{
    assert_int_equal(outcome_of(spawn(crash, 1)), -SIGKILL);
    assert_int_equal(run(on_threads(1)), CACHE_CRASHED);
    assert_int_equal(warnings, 1);
    assert_mentions(last_warning, key.variant);

    assert_int_equal(outcome_of(spawn(crash, 1)), -SIGKILL);
    for (int i = 0; i < 4; i++)
        assert_int_equal(run(on_threads(1)), CACHE_CRASHED);
    assert_int_equal(described("crashes", "deaths"), 2);
    assert_int_equal(run(on_threads(1)), CACHE_MISS);
    assert_int_equal(run(on_threads(1)), CACHE_HIT);
    assert_int_equal(described("crashes", NULL), 0);
}

TEST(gets_past_several_variants_that_crash)
{
    for (int i = 0; i < 3; i++)
        assert_int_equal(outcome_of(spawn(crash, 3)), -SIGKILL);
    assert_int_equal(outcome_of(spawn(crash, 3)), 0);
}

TEST(takes_neither_a_live_run_nor_one_that_gave_up_for_a_crash)
{
    struct cache first, second;
    struct measurement found;
    cache_open(&first, &options);
    cache_begin(&first, &key);
    cache_open(&second, &options);
    assert_int_equal(cache_look_up(&second, &key, &found), CACHE_MISS);
    cache_close(&second);
    cache_close(&first);
    assert_int_equal(run(key), CACHE_MISS);
    assert_int_equal(warnings, 0);
}

TEST(a_fresh_run_takes_only_unfinished_work)
{
    static const rsbg_options fresh = {.cache = "cache", .fresh = true};
    struct cache cache;
    cache_open(&cache, &fresh);
    cache_store(&cache, &key, &result);
    cache_close(&cache);
    assert_int_equal(run_with(&fresh, key), CACHE_HIT);
    assert_int_equal(run_with(&fresh, key), CACHE_MISS);
}

TEST(forgets_a_complete_training)
{
    struct cache_key sample = key, other_type = key;
    sample.training = other_type.training = true;
    other_type.type = RSBG_FLOAT;
    run(key), run(sample), run(other_type);
    struct cache cache;
    cache_open(&cache, &options);
    cache_forget_training(&cache, &test_cpu, 1U << RSBG_DOUBLE);
    cache_close(&cache);
    assert_int_equal(run(sample), CACHE_MISS);
    assert_int_equal(run(other_type), CACHE_HIT);
    assert_int_equal(run(key), CACHE_HIT);
}

static int share_the_cache(int number)
{
    int trouble = 0;
    for (int i = 0; i < 8; i++)
        trouble += (run(on_threads(i % 2 ? i : 100 + 8 * number + i)) == CACHE_CRASHED) + warnings;
    return trouble;
}

TEST(sixteen_processes_share_an_empty_cache)
{
    run_sixteen_at_once(share_the_cache);
    assert_int_equal(described("measurements", NULL), 4 + 16 * 4);
}

static void assert_costs_one_warning(const char *cause)
{
    static struct content before;
    read_whole(&before, options.cache);
    assert_int_equal(run(on_threads(1)), CACHE_MISS);
    assert_int_equal(warnings, 1);
    assert_mentions(last_warning, cause);
    assert_file_holds(options.cache, &before);
}

TEST(a_damaged_or_foreign_file_costs_a_warning)
{
    write_whole(options.cache, "my notes\n", 9);
    assert_costs_one_warning("damaged");
    copy_released("format-1.sqlite", options.cache);
    assert_int_equal(truncate(options.cache, 5000), 0);
    assert_costs_one_warning("damaged");
    copy_released("format-1.sqlite", options.cache);
    tamper("PRAGMA user_version = 2");
    assert_costs_one_warning("newer format");
    assert_int_equal(unlink(options.cache), 0);
    tamper("CREATE TABLE addresses (name)");
    assert_costs_one_warning("other program");
}

TEST(damage_anywhere_costs_a_warning_at_most)
{
    static struct content file;
    int noticed = 0;
    for (size_t at = 0; at + 64 <= 16384; at += 64) {
        copy_released("format-1.sqlite", options.cache);
        read_whole(&file, options.cache);
        memset(file.bytes + at, 0xa5, 64);
        write_whole(options.cache, file.bytes, file.size);
        assert_int_not_equal(run(key), CACHE_CRASHED);
        assert_in_range(warnings, 0, 1);
        noticed += warnings;
    }
    assert_true(noticed > 4);
}

TEST(a_read_only_cache_warns_and_still_answers)
{
    copy_released("format-1.sqlite", options.cache);
    assert_int_equal(chmod(options.cache, 0444), 0);
    assert_costs_one_warning("read-only");
    assert_knows_the_result();
    assert_int_equal(rsbg_cache_prune(options.cache, 0, NULL, NULL), RSBG_ERROR_IO);
}

TEST(prunes_by_last_use)
{
    int64_t removed;
    run(on_threads(1)), run(on_threads(2)), run(on_threads(3));
    tamper("UPDATE measurements SET last_used = last_used - 10 * 86400");
    run(on_threads(1));
    assert_ok(rsbg_cache_prune(options.cache, 11, &removed, NULL));
    assert_int_equal(removed, 0);
    assert_ok(rsbg_cache_prune(options.cache, 9, &removed, NULL));
    assert_int_equal(removed, 2);
    assert_int_equal(described("measurements", "threads"), 1);
    assert_int_equal(rsbg_cache_prune(options.cache, -1, NULL, NULL), RSBG_ERROR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(remembers_and_counts_uses),
        IN_EMPTY_FOLDER(loads_format_1),
        IN_EMPTY_FOLDER(tells_every_part_of_the_key_apart),
        IN_EMPTY_FOLDER(touches_no_file_but_the_one_named),
        IN_EMPTY_FOLDER(skips_what_a_run_died_of_and_later_tries_again),
        IN_EMPTY_FOLDER(gets_past_several_variants_that_crash),
        IN_EMPTY_FOLDER(takes_neither_a_live_run_nor_one_that_gave_up_for_a_crash),
        IN_EMPTY_FOLDER(a_fresh_run_takes_only_unfinished_work),
        IN_EMPTY_FOLDER(forgets_a_complete_training),
        IN_EMPTY_FOLDER(sixteen_processes_share_an_empty_cache),
        IN_EMPTY_FOLDER(a_damaged_or_foreign_file_costs_a_warning),
        IN_EMPTY_FOLDER(damage_anywhere_costs_a_warning_at_most),
        IN_EMPTY_FOLDER(a_read_only_cache_warns_and_still_answers),
        IN_EMPTY_FOLDER(prunes_by_last_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
