/* Profiles: what they hold, how they merge, and which files they refuse. */
#include "storage.h"

#include "base/hash.h"
#include "store/profile.h"

#include <endian.h>
#include <math.h>

static rsbg_profile *released_profile(void)
{
    rsbg_profile *profile;
    copy_released("format-1.profile", "released");
    assert_ok(rsbg_profile_load(&profile, "released", NULL));
    return profile;
}

static struct curve_key blocks(int r, int c)
{
    return (struct curve_key){"blocks", r, c, RSBG_DOUBLE, OPERATION_PLAIN, REGIME_CACHE};
}

static rsbg_profile *profile_of(struct identity identity, int r, double mflops, int64_t time)
{
    struct sample sample = {8, .mflops = mflops};
    struct curve curve = {blocks(r, r),        mflops,
                          .fit = FIT_CONSTANT, .measured_at = time,
                          .samples = &sample,  .sample_count = 1};
    struct calibration calibration = {identity, time, .curves = &curve, .curve_count = 1};
    rsbg_profile *profile;
    assert_ok(rsbg_profile_create(&profile, NULL));
    assert_ok(profile_add(profile, &calibration, NULL));
    return profile;
}

static void absorb(rsbg_profile *profile, rsbg_profile *other)
{
    assert_ok(rsbg_profile_merge(profile, other, NULL));
    rsbg_profile_free(other);
}

static double alpha_of(const rsbg_profile *profile, int r)
{
    struct curve_key key = blocks(r, r);
    const struct curve *curve = calibration_curve(&profile->calibrations[0], &key);
    return curve ? round(curve->alpha) : 0;
}

static const char *refusal_of(const void *bytes, size_t size)
{
    static rsbg_error error;
    rsbg_profile *profile;
    write_whole("refused", bytes, size);
    assert_int_equal(rsbg_profile_load(&profile, "refused", &error), RSBG_ERROR_FORMAT);
    assert_null(profile);
    assert_mentions(error.message, "refused");
    return error.message;
}

/* Mends the length and the checksum of an edited file. */
static void seal(struct content *content)
{
    uint32_t length = htobe32((uint32_t)content->size - 24);
    memcpy(content->bytes + 12, &length, sizeof length);
    uint64_t checksum = htobe64(hash_bytes(content->bytes, content->size - 8, 0));
    memcpy(content->bytes + content->size - 8, &checksum, sizeof checksum);
}

/* The released file, with the first `old` replaced, and sealed. */
static struct content *edited(const char *old, const char *replacement)
{
    static struct content content;
    copy_released("format-1.profile", "released");
    read_whole(&content, "released");
    size_t old_size = strlen(old), new_size = strlen(replacement);
    char *at = memmem(content.bytes, content.size, old, old_size);
    assert_non_null(at);
    memmove(at + new_size, at + old_size, content.size - (size_t)(at - content.bytes) - old_size);
    mempcpy(at, replacement, new_size);
    content.size += new_size - old_size;
    seal(&content);
    return &content;
}

static rsbg_profile *loaded_from(const struct content *content)
{
    rsbg_profile *profile;
    write_whole("edited", content->bytes, content->size);
    assert_ok(rsbg_profile_load(&profile, "edited", NULL));
    return profile;
}

TEST(loads_format_1)
{
    rsbg_profile *profile = released_profile();
    assert_int_equal(profile->count, 2);
    assert_int_equal(profile->revision, 1);
    const struct calibration *cpu = &profile->calibrations[0];
    assert_memory_equal(&cpu->identity, &test_cpu, sizeof test_cpu);
    assert_int_equal(cpu->curve_count, 4);
    assert_true(alpha_of(profile, 1) == 4000 && alpha_of(profile, 3) == 9000);
    assert_true(calibration_constant(cpu, "fork_seconds", 0) == 1.5e-6);
    assert_true(calibration_bandwidth(cpu, 1e12).all_threads == 3.5e10);
    assert_int_equal(cpu->bandwidths_measured_at, 1750000000);
    assert_int_equal(profile->calibrations[1].curves[0].key.type, RSBG_DOUBLE_COMPLEX);
    rsbg_profile_free(profile);
}

TEST(writes_what_it_read)
{
    static struct content original;
    rsbg_profile *profile = released_profile();
    read_whole(&original, "released");
    assert_ok(rsbg_profile_save(profile, "copy", NULL));
    assert_file_holds("copy", &original);
    assert_ok(rsbg_profile_save(profile, "copy", NULL));
    assert_int_equal(profile->revision, 2);
    assert_string_equal(profile->path, "copy");
    rsbg_profile_free(profile);
}

TEST(refuses_a_file_cut_or_changed_at_any_byte)
{
    static struct content file;
    copy_released("format-1.profile", "released");
    read_whole(&file, "released");
    for (size_t at = 0; at < file.size; at++) {
        assert_mentions(refusal_of(file.bytes, at), "cut short");
        unsigned char *byte = (unsigned char *)file.bytes + at, kept = *byte;
        *byte ^= (unsigned char)(1 << at % 8);
        assert_mentions(refusal_of(file.bytes, file.size), "damaged");
        *byte = kept;
    }
    assert_mentions(refusal_of(file.bytes, file.size + 1), "damaged");
}

TEST(refuses_a_newer_format_and_other_files)
{
    struct content *newer = edited("", "");
    newer->bytes[11] = 2;
    seal(newer);
    assert_mentions(refusal_of(newer->bytes, newer->size), "it has the newer format version 2");
    const char matrix[] = "%%MatrixMarket matrix coordinate real general\n0 0 0\n";
    assert_mentions(refusal_of(matrix, strlen(matrix)), "not a profile");
}

TEST(refuses_wrong_content_behind_a_good_checksum)
{
    const char *const cases[][3] = {
        {"gamma", "gamut", "\"gamma\""},
        {"alpha\xcb\x40", "alpha\xcb\xc0", "\"alpha\""},         /* negative */
        {"width\xcb\x40", "width\xcb\xc0", "\"samples\""},       /* negative */
        {"value\xcb\x3e\xb9", "value\xcb\x7f\xf9", "\"value\""}, /* NaN */
        {"threads\x02", "threads\xff", "\"threads\""},
        {"fedcba", "no hex", "\"fingerprint\""},
        {"devices\x92", "devices\xdd\xff\xff\xff\xff", "MessagePack"},
        {"devices\x92", "devices\x91", "MessagePack"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct content *content = edited(cases[i][0], cases[i][1]);
        assert_mentions(refusal_of(content->bytes, content->size), cases[i][2]);
    }
}

TEST(skips_what_a_later_release_added)
{
    rsbg_profile *profile = loaded_from(edited("\x82\xa8revision", "\x83\xa3new\x92\x01\x80"
                                                                   "\xa8revision"));
    assert_int_equal(profile->calibrations[0].curve_count, 4);
    rsbg_profile_free(profile);
    profile = loaded_from(edited("\xa5\x66loat", "\xa4half"));
    assert_int_equal(profile->calibrations[0].curve_count, 3);
    rsbg_profile_free(profile);
}

TEST(keeps_the_later_of_two_models)
{
    rsbg_profile *profile = profile_of(test_cpu, 1, 100, 20);
    absorb(profile, profile_of(test_cpu, 1, 50, 10));
    absorb(profile, profile_of(test_cpu, 2, 200, 10));
    assert_true(alpha_of(profile, 1) == 100 && alpha_of(profile, 2) == 200);
    absorb(profile, profile_of(test_cpu, 1, 150, 30));
    assert_ok(rsbg_profile_merge(profile, profile, NULL));
    assert_true(alpha_of(profile, 1) == 150 && profile->count == 1);
    rsbg_profile_free(profile);
}

TEST(keeps_a_complete_model_before_a_later_partial_one)
{
    rsbg_profile *complete = profile_of(test_cpu, 1, 100, 10);
    rsbg_profile *partial = profile_of(test_cpu, 1, 50, 20);
    partial->calibrations[0].curves[0].partial = true;
    assert_ok(rsbg_profile_save(partial, "profile", NULL));
    assert_ok(rsbg_profile_save(complete, "profile", NULL));
    assert_true(alpha_of(complete, 1) == 100);
    absorb(complete, partial);
    assert_true(alpha_of(complete, 1) == 100);
    rsbg_profile_free(complete);
}

TEST(finds_the_closest_device_and_says_how_it_differs)
{
    struct identity devices[] = {test_cpu, test_cpu, test_cpu, test_cpu, test_cpu, test_cpu};
    const char *said[] = {"another machine", "older kernels", "avx512, not avx2", "1, not 2"};
    char mismatch[2 * DESCRIPTION_SIZE];
    devices[0].fingerprint++;
    devices[1].kernel_version--;
    strcpy(devices[2].software, "avx512");
    devices[3].threads = 1;
    devices[4].threads = 16;

    rsbg_profile *profile = profile_create();
    for (int i = 0; i < 6; i++) {
        absorb(profile, profile_of(devices[i], 1, 100, 100 - i));
        assert_int_equal(profile_find(profile, &test_cpu, mismatch)->measured_at, 100 - i);
        assert_true(i < 4 ? strstr(mismatch, said[i]) != NULL : !mismatch[0]);
    }
    assert_null(profile_find(profile, &(struct identity){.kind = "gpu"}, mismatch));
    absorb(profile, released_profile());
    assert_non_null(profile_find(profile, &(struct identity){.kind = "gpu"}, mismatch));
    assert_mentions(mismatch, "not in use here");
    assert_null(profile_find(NULL, &test_cpu, mismatch));
    rsbg_profile_free(profile);
}

TEST(finds_its_default_file)
{
    rsbg_profile *profile, *saved = released_profile();
    setenv("HOME", "home", 1);
    const char *const places[][3] = {{"XDG_CACHE_HOME", "", "home/.cache/rsb-gpu/"},
                                     {"XDG_CACHE_HOME", "a/b", "a/b/rsb-gpu/"},
                                     {"RSBG_PROFILE", "chosen", "chosen"}};
    for (int i = 0; i < 3; i++) {
        setenv(places[i][0], places[i][1], 1);
        assert_ok(rsbg_profile_load(&profile, NULL, NULL));
        assert_true(profile->count == 0 && !profile->path);
        rsbg_profile_free(profile);
        assert_ok(rsbg_profile_save(saved, NULL, NULL));
        assert_ok(rsbg_profile_load(&profile, NULL, NULL));
        assert_int_equal(profile->count, 2);
        assert_mentions(profile->path, places[i][2]);
        rsbg_profile_free(profile);
    }
    assert_int_equal(rsbg_profile_load(&profile, "absent", NULL), RSBG_ERROR_IO);
    rsbg_profile_free(saved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(loads_format_1),
        IN_EMPTY_FOLDER(writes_what_it_read),
        IN_EMPTY_FOLDER(refuses_a_file_cut_or_changed_at_any_byte),
        IN_EMPTY_FOLDER(refuses_a_newer_format_and_other_files),
        IN_EMPTY_FOLDER(refuses_wrong_content_behind_a_good_checksum),
        IN_EMPTY_FOLDER(skips_what_a_later_release_added),
        IN_EMPTY_FOLDER(keeps_the_later_of_two_models),
        IN_EMPTY_FOLDER(keeps_a_complete_model_before_a_later_partial_one),
        IN_EMPTY_FOLDER(finds_the_closest_device_and_says_how_it_differs),
        IN_EMPTY_FOLDER(finds_its_default_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
