/* A profile as keyed values. The file is the nested form in MessagePack, so a key that is named
 * here has been released, and profile_decode.c must go on reading it. */
#include "store/profile.h"

#include "base/record.h"
#include "base/scalar.h"
#include "model/grade.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void describe_curve(rsbg_record *map, const struct curve *curve)
{
    record_add_text(map, "type", type_names[curve->key.type]);
    record_add_text(map, "op", operation_names[curve->key.operation]);
    record_add_text(map, "regime", regime_names[curve->key.regime]);
    record_add_text(map, "kernel", curve->key.kernel);
    record_add_integer(map, "r", curve->key.r);
    record_add_integer(map, "c", curve->key.c);
    record_add_real(map, "alpha", curve->alpha);
    record_add_real(map, "beta", curve->beta);
    record_add_real(map, "gamma", curve->gamma);
    record_add_text(map, "fit", fit_names[curve->fit]);
    record_add_real(map, "residual", curve->residual);
    if (curve->partial)
        record_add_boolean(map, "partial", true);
    record_add_integer(map, "measured_at", curve->measured_at);
    rsbg_record *samples = record_add_list(map, "samples");
    for (int64_t i = 0; i < curve->sample_count; i++) {
        rsbg_record *sample = record_add_map(samples, NULL);
        record_add_real(sample, "width", curve->samples[i].width);
        record_add_real(sample, "mflops", curve->samples[i].mflops);
        record_add_real(sample, "spread", curve->samples[i].spread);
    }
}

static void describe_identity(rsbg_record *map, const struct identity *identity)
{
    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, identity->fingerprint);
    record_add_text(map, "device", identity->kind);
    record_add_text(map, "model", identity->model);
    record_add_text(map, "software", identity->software);
    record_add_text(map, "fingerprint", fingerprint);
    record_add_integer(map, "threads", identity->threads);
    record_add_integer(map, "kernel_version", identity->kernel_version);
}

static rsbg_record *describe_device(rsbg_record *list, const struct calibration *calibration)
{
    rsbg_record *map = record_add_map(list, NULL);
    describe_identity(map, &calibration->identity);
    record_add_integer(map, "measured_at", calibration->measured_at);

    rsbg_record *constants = record_add_list(map, "constants");
    for (int64_t i = 0; i < calibration->constant_count; i++) {
        rsbg_record *constant = record_add_map(constants, NULL);
        record_add_text(constant, "name", calibration->constants[i].name);
        record_add_real(constant, "value", calibration->constants[i].value);
        record_add_integer(constant, "measured_at", calibration->constants[i].measured_at);
    }

    record_add_integer(map, "bandwidths_measured_at", calibration->bandwidths_measured_at);
    rsbg_record *bandwidths = record_add_list(map, "bandwidths");
    for (int64_t i = 0; i < calibration->bandwidth_count; i++) {
        rsbg_record *point = record_add_map(bandwidths, NULL);
        record_add_real(point, "bytes", calibration->bandwidths[i].bytes);
        record_add_real(point, "one_thread", calibration->bandwidths[i].one_thread);
        record_add_real(point, "all_threads", calibration->bandwidths[i].all_threads);
    }
    return map;
}

void profile_describe_nested(rsbg_record *map, const rsbg_profile *profile)
{
    record_add_integer(map, "revision", profile->revision);
    rsbg_record *devices = record_add_list(map, "devices");
    for (int64_t i = 0; i < profile->count; i++) {
        const struct calibration *calibration = &profile->calibrations[i];
        rsbg_record *models = record_add_list(describe_device(devices, calibration), "models");
        for (int64_t j = 0; j < calibration->curve_count; j++)
            describe_curve(record_add_map(models, NULL), &calibration->curves[j]);
    }
}

/* Threads and instruction set are a call's to choose, so they make no mismatch here. */
static void flag_foreign_cpu(rsbg_record *map, const struct identity *trained,
                             const struct identity *cpu)
{
    char mismatch[2 * DESCRIPTION_SIZE];
    struct identity wanted = *cpu;
    wanted.threads = trained->threads;
    memcpy(wanted.software, trained->software, sizeof wanted.software);
    identity_mismatch(mismatch, trained, &wanted);
    if (mismatch[0] && strcmp(trained->kind, cpu->kind) == 0)
        record_add_text(map, "mismatch", mismatch);
}

static void describe_grades(rsbg_record *list, const struct calibration *calibration)
{
    for (rsbg_type type = RSBG_FLOAT; type <= RSBG_DOUBLE_COMPLEX; type++) {
        const struct grade grade = grade_recall(calibration, type);
        if (!(grade.products > 0))
            continue;
        rsbg_record *map = record_add_map(list, NULL);
        record_add_text(map, "type", type_names[type]);
        record_add_real(map, "error", grade.error);
        record_add_real(map, "share", grade.share);
        record_add_real(map, "products", grade.products);
        record_add_real(map, "waiting", grade.waiting);
    }
}

void profile_describe(rsbg_record *map, const rsbg_profile *profile, const struct identity *cpu)
{
    if (profile->path)
        record_add_text(map, "path", profile->path);
    if (profile_warning(profile))
        record_add_text(map, "warning", profile_warning(profile));
    record_add_integer(map, "format_version", profile->format_version);
    record_add_integer(map, "revision", profile->revision);
    rsbg_record *devices = record_add_list(map, "devices");
    rsbg_record *models = record_add_list(map, "models");
    for (int64_t i = 0; i < profile->count; i++) {
        const struct calibration *calibration = &profile->calibrations[i];
        rsbg_record *device = describe_device(devices, calibration);
        flag_foreign_cpu(device, &calibration->identity, cpu);
        describe_grades(record_add_list(device, "grades"), calibration);
        for (int64_t j = 0; j < calibration->curve_count; j++) {
            rsbg_record *model = record_add_map(models, NULL);
            record_add_text(model, "device", calibration->identity.kind);
            record_add_integer(model, "device_index", i);
            describe_curve(model, &calibration->curves[j]);
        }
    }
}
