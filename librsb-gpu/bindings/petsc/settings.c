#include "settings.h"

#include <stdlib.h>
#include <string.h>

static const char ATTACHED_NAME[] = "rsbg_settings";

struct settings *settings_retain(struct settings *settings)
{
    settings->references++;
    return settings;
}

PetscErrorCode settings_release(struct settings *settings)
{
    PetscFunctionBegin;
    if (!settings || --settings->references > 0)
        PetscFunctionReturn(0);
    rsbg_options_free(settings->options);
    rsbg_profile_free(settings->profile);
    PetscCall(PetscFree(settings->profile_path));
    PetscCall(PetscFree(settings));
    PetscFunctionReturn(0);
}

PetscErrorCode settings_load_profile(struct settings *settings)
{
    rsbg_error error;
    PetscFunctionBegin;
    if (!settings->profile)
        CALL(rsbg_profile_load(&settings->profile, settings->profile_path, &error), error);
    PetscFunctionReturn(0);
}

/* ---- Reading ---- */

static PetscErrorCode read_library_option(rsbg_options *options, const char *prefix,
                                          const char *key)
{
    char name[64], value[PETSC_MAX_PATH_LEN];
    PetscBool given;
    rsbg_error error;
    PetscFunctionBegin;
    PetscCall(PetscSNPrintf(name, sizeof name, "-rsbg_%s", key));
    PetscCall(PetscOptionsGetString(NULL, prefix, name, value, sizeof value, &given));
    if (given)
        CALL(rsbg_options_set(options, key, value, &error), error);
    PetscFunctionReturn(0);
}

static PetscErrorCode read_library_options(rsbg_options *options, const char *prefix)
{
    rsbg_record *table;
    rsbg_error error;
    PetscFunctionBegin;
    CALL(rsbg_options_describe(&table, &error), error);
    const rsbg_record *known = rsbg_record_get(table, "options");
    PetscErrorCode code = 0;
    for (int64_t i = 0; i < rsbg_record_count(known) && !code; i++)
        code =
            read_library_option(options, prefix, rsbg_record_text(rsbg_record_at(known, i), "key"));
    rsbg_record_free(table);
    PetscCall(code);
    PetscFunctionReturn(0);
}

/* When a plan takes over depends on timings, and the last bits of a product depend on that. */
static PetscErrorCode read_at_once(PetscBool3 *at_once, const char *prefix)
{
    PetscBool repeatable = PETSC_FALSE, value, given;
    PetscFunctionBegin;
    PetscCall(PetscOptionsGetBool(NULL, prefix, "-rsbg_at_once", &value, &given));
    PetscCall(PetscOptionsGetBool(NULL, prefix, "-rsbg_repeatable", &repeatable, NULL));
    if (given || repeatable)
        *at_once = repeatable || value ? PETSC_BOOL3_TRUE : PETSC_BOOL3_FALSE;
    PetscFunctionReturn(0);
}

static PetscErrorCode read_under(struct settings *settings, const char *prefix)
{
    char path[PETSC_MAX_PATH_LEN];
    PetscBool given;
    PetscFunctionBegin;
    PetscCall(read_library_options(settings->options, prefix));
    PetscCall(read_at_once(&settings->at_once, prefix));
    PetscCall(PetscOptionsGetString(NULL, prefix, "-rsbg_profile", path, sizeof path, &given));
    if (given) {
        PetscCall(PetscFree(settings->profile_path));
        PetscCall(PetscStrallocpy(path, &settings->profile_path));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode set_defaults(struct settings *settings)
{
    PetscMPIInt ranks;
    rsbg_error error;
    PetscFunctionBegin;
    settings->at_once = PETSC_BOOL3_UNKNOWN;
    CALL(rsbg_options_create(&settings->options, &error), error);
    PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
    if (ranks > 1 && !getenv("OMP_NUM_THREADS"))
        CALL(rsbg_options_set(settings->options, "threads", "1", &error), error);
    PetscFunctionReturn(0);
}

static PetscErrorCode read_for_wrapper(struct settings *settings, const char *prefix)
{
    PetscFunctionBegin;
    PetscCall(read_under(settings, prefix));
    PetscCall(settings_load_profile(settings));
    PetscFunctionReturn(0);
}

/* Solvers give prefixes of their own to the matrices that they make, so options without a prefix
 * apply to all. */
static PetscErrorCode read_for_plugin(struct settings *settings, const char *prefix)
{
    PetscFunctionBegin;
    PetscCall(read_under(settings, NULL));
    if (prefix)
        PetscCall(read_under(settings, prefix));
    PetscFunctionReturn(0);
}

static PetscErrorCode create(struct settings **out, const char *prefix,
                             PetscErrorCode (*read)(struct settings *, const char *))
{
    struct settings *settings;
    PetscFunctionBegin;
    PetscCall(PetscNew(&settings));
    settings->references = 1;
    PetscErrorCode code = set_defaults(settings);
    if (!code)
        code = read(settings, prefix);
    if (code)
        PetscCall(settings_release(settings));
    PetscCall(code);
    *out = settings;
    PetscFunctionReturn(0);
}

/* ---- Sharing, so that a profile is loaded once for a prefix and not for each block ---- */

static struct shared {
    char *prefix;
    struct settings *settings;
    struct shared *next;
} * all_shared;

static PetscErrorCode forget_shared(void)
{
    PetscFunctionBegin;
    while (all_shared) {
        struct shared *first = all_shared;
        all_shared = first->next;
        PetscCall(settings_release(first->settings));
        PetscCall(PetscFree(first->prefix));
        PetscCall(PetscFree(first));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode share(struct settings **out, const char *prefix)
{
    const char *name = prefix ? prefix : "";
    struct shared *entry = all_shared;
    PetscFunctionBegin;
    while (entry && strcmp(entry->prefix, name) != 0)
        entry = entry->next;
    if (entry) {
        *out = entry->settings;
        PetscFunctionReturn(0);
    }
    PetscCall(create(out, prefix, read_for_plugin));
    if (!all_shared)
        PetscCall(PetscRegisterFinalize(forget_shared));
    PetscCall(PetscNew(&entry));
    *entry = (struct shared){.settings = *out, .next = all_shared};
    PetscCall(PetscStrallocpy(name, &entry->prefix));
    all_shared = entry;
    PetscFunctionReturn(0);
}

/* ---- A matrix's settings ---- */

static PetscErrorCode release_attached(void *argument)
{
    return settings_release(CONTAINED(argument));
}

PetscErrorCode settings_read(struct settings **out, Mat matrix)
{
    PetscFunctionBegin;
    PetscCall(create(out, ((PetscObject)matrix)->prefix, read_for_wrapper));
    PetscCall(attach(matrix, ATTACHED_NAME, *out, release_attached));
    PetscFunctionReturn(0);
}

PetscErrorCode settings_of(struct settings **out, Mat matrix, bool wrapped)
{
    PetscFunctionBegin;
    PetscCall(find_attached((void **)out, matrix, ATTACHED_NAME));
    if (!*out && wrapped) {
        PetscCall(settings_read(out, matrix));
    } else if (!*out) {
        PetscCall(share(out, ((PetscObject)matrix)->prefix));
        PetscCall(attach(matrix, ATTACHED_NAME, settings_retain(*out), release_attached));
    }
    PetscFunctionReturn(0);
}

PetscErrorCode settings_pass_on(Mat matrix, Mat copy)
{
    PetscObject container;
    PetscFunctionBegin;
    PetscCall(PetscObjectQuery((PetscObject)matrix, ATTACHED_NAME, &container));
    PetscCall(PetscObjectCompose((PetscObject)copy, ATTACHED_NAME, container));
    PetscFunctionReturn(0);
}
