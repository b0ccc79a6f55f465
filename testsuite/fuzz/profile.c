/* The profile decoder, from the front and from behind the checksum. Whatever it accepts must be
 * usable, must survive a new fit, and must read back as it was written. */
#include "store/profile.h"

#include "base/record.h"
#include "cpu/model/rates.h"
#include "store/messagepack.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { HEADER_SIZE = 16, CHECKSUM_SIZE = 8 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void use(const struct calibration *calibration)
{
    for (int64_t i = 0; i < calibration->curve_count; i++) {
        const struct curve *curve = calibration_curve(calibration, &calibration->curves[i].key);
        assert(curve || calibration->curves[i].fit == FIT_NONE);
        for (int exponent = -3; curve && exponent < 9; exponent++) {
            double rate = curve_mflops(curve, pow(10, exponent));
            assert(rate > 0 && isfinite(rate));
        }
    }
    if (calibration->bandwidth_count)
        assert(isfinite(calibration_bandwidth(calibration, 1e6).all_threads));
}

static struct buffer packed(const rsbg_profile *profile)
{
    struct buffer buffer = {0};
    rsbg_record *record = record_create();
    profile_describe_nested(record, profile);
    messagepack_append(&buffer, record);
    record_destroy(record);
    return buffer;
}

static void check_round_trip(const rsbg_profile *profile)
{
    struct buffer first = packed(profile);
    rsbg_profile *copy = profile_create();
    assert(profile_decode(copy, first.bytes, (size_t)first.size, NULL) == RSBG_OK);
    struct buffer second = packed(copy);
    assert(first.size == second.size && !memcmp(first.bytes, second.bytes, (size_t)first.size));
    free(first.bytes);
    free(second.bytes);
    profile_destroy(copy);
}

static void check_accepted(rsbg_profile *profile)
{
    check_round_trip(profile);
    for (int64_t i = 0; i < profile->count; i++) {
        char mismatch[2 * DESCRIPTION_SIZE];
        assert(profile_find(profile, &profile->calibrations[i].identity, mismatch));
        use(&profile->calibrations[i]);
        assert(calibration_fit(&profile->calibrations[i], counted_mflops, NULL) == RSBG_OK);
        use(&profile->calibrations[i]);
    }
    check_round_trip(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    rsbg_error error = {0};
    rsbg_profile *profile = profile_create();
    rsbg_status status = profile_parse(profile, bytes, size, &error);
    if (status != RSBG_OK && size >= HEADER_SIZE + CHECKSUM_SIZE)
        status = profile_decode(profile, bytes + HEADER_SIZE, size - HEADER_SIZE - CHECKSUM_SIZE,
                                &error);
    if (status == RSBG_OK)
        check_accepted(profile);
    else
        assert(error.status == status && error.message[0]);
    profile_destroy(profile);
    return 0;
}
