#include "digest.h"
#include "progress.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The default profile's folders are created as it is saved; those of a named one are not. */
static rsbg_status check_folder(const char *path, bool is_default, rsbg_error *error)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    for (char *folder = dirname(copy); access(folder, W_OK | X_OK) != 0; folder = dirname(folder))
        if (!is_default || errno != ENOENT || strcmp(folder, ".") == 0)
            return fail(error, RSBG_ERROR_IO, "cannot write the profile in %s: %s", folder,
                        strerror(errno));
    return RSBG_OK;
}

/* Finds out before the training, not after it, if the result could not be saved. */
static rsbg_status check_destination(const char *path, rsbg_error *error)
{
    const char *known = path ? path : setting("RSBG_PROFILE");
    const char *place = known ? known : user_file("profile");
    if (!place)
        return fail(error, RSBG_ERROR_IO, "there is no home for the profile: name it with -o");
    if (check_folder(place, !path, error))
        return error->status;
    struct stat file;
    if (known && (stat(known, &file) != 0 || file.st_size == 0))
        return RSBG_OK;
    rsbg_profile *existing;
    rsbg_status status = rsbg_profile_load(&existing, path, error);
    rsbg_profile_free(existing);
    return status;
}

static json_int_t count_fits(const rsbg_record *models, const char *fit)
{
    json_int_t count = 0;
    for (int64_t i = 0; i < rsbg_record_count(models); i++)
        count += strcmp(rsbg_record_text(rsbg_record_at(models, i), "fit"), fit) == 0;
    return count;
}

static double constant(const rsbg_record *device, const char *name)
{
    const rsbg_record *constants = rsbg_record_get(device, "constants");
    for (int64_t i = 0; i < rsbg_record_count(constants); i++)
        if (strcmp(rsbg_record_text(rsbg_record_at(constants, i), "name"), name) == 0)
            return rsbg_record_number(rsbg_record_at(constants, i), "value");
    return NAN;
}

/* The saved profile's device that this run has trained. */
static const json_t *counterpart(const json_t *saved, const json_t *device)
{
    static const char *const identity[] = {"device",  "model",          "fingerprint", "software",
                                           "threads", "kernel_version", NULL};
    const json_t *other;
    size_t i;
    json_array_foreach (json_object_get(saved, "devices"), i, other)
        if (agree_on(device, other, identity))
            return other;
    return NULL;
}

/* The grades of earlier trainings that have stayed in place of this one. */
static json_t *list_better(const json_t *trained, const json_t *saved)
{
    const json_t *device = json_array_get(json_object_get(trained, "devices"), 0);
    json_t *better = json_array(), *grade, *item;
    size_t i, k;
    json_array_foreach (json_object_get(counterpart(saved, device), "grades"), i, grade) {
        bool was_trained = false, is_own = false;
        json_array_foreach (json_object_get(trained, "models"), k, item)
            was_trained |= agree_on(item, grade, (const char *const[]){"type", NULL});
        json_array_foreach (json_object_get(device, "grades"), k, item)
            is_own |= json_equal(item, grade);
        if (was_trained && !is_own)
            json_array_append(better, grade);
    }
    return better;
}

static json_t *with_grades(json_t *summary, const rsbg_record *trained, const rsbg_record *saved)
{
    json_t *own = json_of_record(trained), *all = json_of_record(saved);
    const json_t *device = json_array_get(json_object_get(own, "devices"), 0);
    if (json_object_set(summary, "grades", json_object_get(device, "grades")) ||
        json_object_set_new(summary, "better_grades", list_better(own, all))) {
        json_decref(summary);
        summary = NULL;
    }
    json_decref(own);
    json_decref(all);
    return summary;
}

/* `trained` describes this run's results, and `saved` the file that they went into. */
static json_t *summarise(const rsbg_record *trained, const rsbg_record *saved, double seconds)
{
    const rsbg_record *models = rsbg_record_get(trained, "models");
    const rsbg_record *device = rsbg_record_at(rsbg_record_get(trained, "devices"), 0);
    const rsbg_record *bandwidths = rsbg_record_get(device, "bandwidths");
    const rsbg_record *largest = rsbg_record_at(bandwidths, rsbg_record_count(bandwidths) - 1);
    json_int_t samples = 0;
    for (int64_t i = 0; i < rsbg_record_count(models); i++)
        samples += rsbg_record_count(rsbg_record_get(rsbg_record_at(models, i), "samples"));
    return json_pack("{s:o, s:I, s:s, s:o, s:o, s:f, s:I, s:I, s:I, s:I, s:o, s:o, s:b}", "profile",
                     json_of_text(rsbg_record_text(saved, "path")), "revision",
                     (json_int_t)rsbg_record_number(saved, "revision"), "device",
                     rsbg_record_text(device, "device"), "device_model",
                     json_of_text(rsbg_record_text(device, "model")), "software",
                     json_of_text(rsbg_record_text(device, "software")), "elapsed_seconds", seconds,
                     "samples", samples, "models", (json_int_t)rsbg_record_count(models),
                     "linear_fits", count_fits(models, "linear"), "constant_fits",
                     count_fits(models, "constant"), "bandwidth",
                     json_of_number(rsbg_record_number(largest, "all_threads")), "spread",
                     json_of_number(constant(device, "noise_spread")), "busy",
                     constant(device, "machine_busy") == 1);
}

static void print_grades(const json_t *summary)
{
    const json_t *grades = json_object_get(summary, "grades"), *grade;
    size_t i;
    if (!json_array_size(grades))
        puts("Grade    none, since there was no time to examine the models");
    json_array_foreach (grades, i, grade)
        printf("Grade    %s\n", grade_in_words(grade).text);
    json_array_foreach (json_object_get(summary, "better_grades"), i, grade)
        printf("Kept     the earlier training, which was more exact or less disturbed (--replace "
               "overrules)\n         %s\n",
               grade_in_words(grade).text);
}

static void print_summary(const json_t *summary)
{
    double models = json_figure(summary, "models"), linear = json_figure(summary, "linear_fits");
    double constant = json_figure(summary, "constant_fits");
    printf("Device   %s: %s, %s\n", json_text(summary, "device"),
           json_text(summary, "device_model"), json_text(summary, "software"));
    printf("Memory   read at %s\n", in_units(json_figure(summary, "bandwidth"), "B/s").text);
    printf("Samples  %.0f in %s", json_figure(summary, "samples"),
           in_seconds(json_figure(summary, "elapsed_seconds")).text);
    if (isfinite(json_figure(summary, "spread")))
        printf(", with a mean spread of %.1f%%", 100 * json_figure(summary, "spread"));
    puts(json_is_true(json_object_get(summary, "busy")) ? ", on a busy machine" : "");
    printf("Models   %.0f: %.0f with all three parameters; where the samples bear out no more, "
           "%.0f linear and %.0f constant\n",
           models, models - linear - constant, linear, constant);
    print_grades(summary);
    printf("Profile  %s, revision %.0f\n", json_text(summary, "profile"),
           json_figure(summary, "revision"));
}

static rsbg_status print_training(const struct call *call, json_t *summary, rsbg_error *error)
{
    progress_finish();
    if (!summary || !prints_text(call))
        return print_value(call, summary, NULL, error);
    print_summary(summary);
    json_decref(summary);
    return RSBG_OK;
}

static rsbg_status save(const struct call *call, rsbg_profile *profile, const char *path,
                        double seconds, rsbg_error *error)
{
    rsbg_record *trained, *saved = NULL;
    rsbg_status status = rsbg_profile_describe(&trained, profile, error);
    if (status == RSBG_OK && !rsbg_record_count(rsbg_record_get(trained, "devices")))
        status = fail(error, RSBG_ERROR_CANCELLED, "stopped before anything was measured");
    if (status == RSBG_OK)
        status = rsbg_profile_save(profile, path, error);
    if (status == RSBG_OK)
        status = rsbg_profile_describe(&saved, profile, error);
    if (status == RSBG_OK)
        status = print_training(
            call, with_grades(summarise(trained, saved, seconds), trained, saved), error);
    rsbg_record_free(trained);
    rsbg_record_free(saved);
    return status;
}

static rsbg_status run(const struct call *call, rsbg_error *error)
{
    const char *path = call_profile_path(call, call_flag(call, "output"));
    rsbg_profile *profile;
    if (check_destination(path, error) || rsbg_profile_create(&profile, error))
        return error->status;
    double start = progress_clock();
    rsbg_status status = rsbg_profile_train(profile, call->options, error);
    bool cancelled = status == RSBG_ERROR_CANCELLED;
    if (status == RSBG_OK || cancelled)
        status = save(call, profile, path, progress_clock() - start, error);
    rsbg_profile_free(profile);
    if (status == RSBG_OK && cancelled)
        return fail(error, RSBG_ERROR_CANCELLED,
                    "cancelled; what was measured is in the profile. Train again to finish it");
    return status;
}

const struct command train_command = {
    .name = "train",
    .summary = "Measure this machine, and save the fitted models",
    .details = "The results are added to what the profile holds, unless that has a better grade. "
               "Each type takes up to 80 seconds, "
               "or 15 with --quick. An interrupted training resumes where it stopped.",
    .shared_flags =
        "profile json device threads isa type time-limit cache contention quick replace widths",
    .flags = (const struct flag[]){{"output", "FILE", "The same as --profile", 'o'}, {0}},
    .run = run,
};
