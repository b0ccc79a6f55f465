/* A CPU and a GPU whose predictions and clocks say what a test tells them to, so that ranking,
 * tuning and training can be tested exactly. The linker puts them in the real ones' place. */
#ifndef RSBG_TESTSUITE_FAKE_H
#define RSBG_TESTSUITE_FAKE_H

#include "unit.h"

#include "train/exercise.h"

#include <math.h>

enum { FAKE_VARIANTS = 68, FAKE_THREADS = 2, FAKE_MEMORY = 1 << 30 };

struct fake_variant {
    struct candidate predicted;
    double seconds, one_thread_seconds; /* by its clock */
    double jitter;                      /* every other batch takes this share longer */
    double error;                       /* added to the last element of y */
    rsbg_status build_status;
    bool crashes;
    int builds;
};

/* The model favours 2x2 at 8 us; in truth 6x7 is best, at 5 us; CSR takes 10 us on both counts. */
extern struct fake {
    struct fake_variant variants[FAKE_VARIANTS], on_gpu;
    bool has_gpu;
    bool busy; /* with other work, once there have been so many builds: */
    int busy_from_build;
    int builds, updates, live_engines, most_live_engines, open_gpus;
    struct product last_product;

    struct exercise *exercises; /* what training runs */
    int64_t exercise_count;
    int extra_passes;
    int disturbed_builds; /* the cores are calm once there have been more */

    rsbg_matrix *matrix;
    rsbg_options *options;
    int reports, cancel_at; /* of progress; 0 for never */
    char warnings[4096];
    char folder[64], cache[128];
} fake;

int fake_set_up(void **state);
int fake_tear_down(void **state);
#define FAKE_TEST(name) cmocka_unit_test_setup_teardown(name, fake_set_up, fake_tear_down)

struct fake_variant *fake_variant(const char *name);
void fake_option(const char *key, const char *value);

/* The map of this name in the list under `key`; NULL if there is none. */
const rsbg_record *find_named(const rsbg_record *record, const char *key, const char *name);

#define assert_text(record, key, text) assert_string_equal(rsbg_record_text(record, key), text)
#define assert_number(record, key, value)                                                          \
    assert_true(fabs(rsbg_record_number(record, key) - (value)) <= 1e-9 * fabs((double)(value)))

#endif
