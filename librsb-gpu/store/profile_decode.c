/* From MessagePack to calibrations. Unknown keys are never asked for, and a model of an unknown
 * type, operation, regime or fit is left out; whatever is known must be right. */
#include "store/profile.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "store/messagepack.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Keeps the first failure. After it, fields read as zero and lists as empty. */
struct decoder {
    rsbg_status status;
    rsbg_error *error;
};

static const int64_t largest_integer = INT64_C(1) << 52; /* records hold it, and the next */

static bool require(struct decoder *decoder, bool condition, const char *key)
{
    if (!condition && decoder->status == RSBG_OK)
        decoder->status =
            FAIL(decoder->error, RSBG_ERROR_FORMAT, "its field \"%s\" is missing or wrong", key);
    return decoder->status == RSBG_OK;
}

static msgpack_object field(struct decoder *decoder, const msgpack_object *map, const char *key,
                            msgpack_object_type type)
{
    const msgpack_object *found = messagepack_get(map, key);
    bool right = found && found->type == type;
    return require(decoder, right, key) && right ? *found : (msgpack_object){.via.array = {0}};
}

static int64_t integer_field(struct decoder *decoder, const msgpack_object *map, const char *key,
                             int64_t most)
{
    uint64_t value = field(decoder, map, key, MSGPACK_OBJECT_POSITIVE_INTEGER).via.u64;
    return require(decoder, value <= (uint64_t)most, key) ? (int64_t)value : 0;
}

static double real_field(struct decoder *decoder, const msgpack_object *map, const char *key)
{
    double value = field(decoder, map, key, MSGPACK_OBJECT_FLOAT64).via.f64;
    return require(decoder, isfinite(value), key) ? value : 0;
}

/* `text` must be all zero. */
static void text_field(struct decoder *decoder, const msgpack_object *map, const char *key,
                       char *text, size_t size)
{
    msgpack_object_str found = field(decoder, map, key, MSGPACK_OBJECT_STR).via.str;
    if (require(decoder, found.size < size, key) && found.size > 0)
        memcpy(text, found.ptr, found.size);
}

/* The index of its value among `names`; `count` if it is none of them. */
static int name_field(struct decoder *decoder, const msgpack_object *map, const char *key,
                      const char *const *names, int count)
{
    msgpack_object found = field(decoder, map, key, MSGPACK_OBJECT_STR);
    int index = 0;
    while (index < count && !messagepack_is_text(&found, names[index]))
        index++;
    return index;
}

typedef void item_decoder(struct decoder *decoder, const msgpack_object *item, void *owner);

static void list_field(struct decoder *decoder, const msgpack_object *map, const char *key,
                       item_decoder *decode_item, void *owner)
{
    msgpack_object_array list = field(decoder, map, key, MSGPACK_OBJECT_ARRAY).via.array;
    for (uint32_t i = 0; i < list.size && decoder->status == RSBG_OK; i++)
        decode_item(decoder, &list.ptr[i], owner);
}

static void decode_sample(struct decoder *decoder, const msgpack_object *map, void *owner)
{
    struct curve *curve = owner;
    struct sample sample = {0};
    sample.width = real_field(decoder, map, "width");
    sample.mflops = real_field(decoder, map, "mflops");
    sample.spread = real_field(decoder, map, "spread");
    if (!require(decoder, sample_is_sound(sample), "samples"))
        return;
    if (reserve(&curve->samples, &curve->sample_capacity, curve->sample_count + 1, sizeof sample))
        curve->samples[curve->sample_count++] = sample;
    else
        decoder->status = OUT_OF_MEMORY(decoder->error, "a model's samples");
}

/* Says whether this release knows what the curve is of. */
static bool decode_names(struct decoder *decoder, const msgpack_object *map, struct curve *curve)
{
    int type = name_field(decoder, map, "type", type_names, TYPE_COUNT);
    curve->key.type = (rsbg_type)type;
    curve->key.operation =
        (enum operation)name_field(decoder, map, "op", operation_names, OPERATION_COUNT);
    curve->key.regime = (enum regime)name_field(decoder, map, "regime", regime_names, REGIME_COUNT);
    curve->fit = (enum fit)name_field(decoder, map, "fit", fit_names, FIT_COUNT);
    return type < TYPE_COUNT && curve->key.operation < OPERATION_COUNT &&
           curve->key.regime < REGIME_COUNT && curve->fit < FIT_COUNT;
}

static void decode_curve(struct decoder *decoder, const msgpack_object *map, void *calibration)
{
    struct curve curve = {0};
    if (!decode_names(decoder, map, &curve))
        return;
    text_field(decoder, map, "kernel", curve.key.kernel, sizeof curve.key.kernel);
    curve.key.r = (int)integer_field(decoder, map, "r", INT16_MAX);
    curve.key.c = (int)integer_field(decoder, map, "c", INT16_MAX);
    curve.alpha = real_field(decoder, map, "alpha");
    curve.beta = real_field(decoder, map, "beta");
    curve.gamma = real_field(decoder, map, "gamma");
    curve.residual = real_field(decoder, map, "residual");
    if (messagepack_get(map, "partial"))
        curve.partial = field(decoder, map, "partial", MSGPACK_OBJECT_BOOLEAN).via.boolean;
    curve.measured_at = integer_field(decoder, map, "measured_at", largest_integer);
    list_field(decoder, map, "samples", decode_sample, &curve);
    require(decoder, curve.sample_count > 0, "samples");
    require(decoder, curve.residual >= 0, "residual");
    if (require(decoder, curve.fit == FIT_NONE || curve_is_sound(&curve), "alpha"))
        decoder->status = calibration_merge_curve(calibration, &curve, decoder->error);
    free(curve.samples);
}

static void decode_constant(struct decoder *decoder, const msgpack_object *map, void *calibration)
{
    struct constant constant = {0};
    text_field(decoder, map, "name", constant.name, sizeof constant.name);
    constant.value = real_field(decoder, map, "value");
    constant.measured_at = integer_field(decoder, map, "measured_at", largest_integer);
    if (decoder->status == RSBG_OK)
        decoder->status = calibration_merge_constant(calibration, &constant, decoder->error);
}

static void decode_bandwidth(struct decoder *decoder, const msgpack_object *map, void *calibration)
{
    struct bandwidth point;
    point.bytes = real_field(decoder, map, "bytes");
    point.one_thread = real_field(decoder, map, "one_thread");
    point.all_threads = real_field(decoder, map, "all_threads");
    if (decoder->status == RSBG_OK)
        decoder->status = calibration_add_bandwidth(calibration, point, decoder->error);
}

static void decode_identity(struct decoder *decoder, const msgpack_object *map,
                            struct identity *identity)
{
    char fingerprint[17] = "";
    text_field(decoder, map, "device", identity->kind, sizeof identity->kind);
    text_field(decoder, map, "model", identity->model, sizeof identity->model);
    text_field(decoder, map, "software", identity->software, sizeof identity->software);
    text_field(decoder, map, "fingerprint", fingerprint, sizeof fingerprint);
    require(decoder, strspn(fingerprint, "0123456789abcdef") == 16, "fingerprint");
    identity->fingerprint = strtoull(fingerprint, NULL, 16);
    identity->threads = (int)integer_field(decoder, map, "threads", MAX_THREADS);
    identity->kernel_version = (int)integer_field(decoder, map, "kernel_version", INT_MAX);
}

static void decode_device(struct decoder *decoder, const msgpack_object *map, void *profile)
{
    struct calibration calibration = {0};
    decode_identity(decoder, map, &calibration.identity);
    list_field(decoder, map, "constants", decode_constant, &calibration);
    list_field(decoder, map, "bandwidths", decode_bandwidth, &calibration);
    list_field(decoder, map, "models", decode_curve, &calibration);
    calibration.measured_at = integer_field(decoder, map, "measured_at", largest_integer);
    calibration.bandwidths_measured_at =
        integer_field(decoder, map, "bandwidths_measured_at", largest_integer);
    if (decoder->status == RSBG_OK)
        decoder->status = profile_add(profile, &calibration, decoder->error);
    calibration_destroy(&calibration);
}

rsbg_status profile_decode(rsbg_profile *profile, const void *bytes, size_t size, rsbg_error *error)
{
    msgpack_unpacked root;
    struct decoder decoder = {messagepack_parse(&root, bytes, size, error), error};
    profile->revision = integer_field(&decoder, &root.data, "revision", largest_integer);
    list_field(&decoder, &root.data, "devices", decode_device, profile);
    msgpack_unpacked_destroy(&root);
    return decoder.status;
}
