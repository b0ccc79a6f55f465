/* A profile's models, as the commands that inspect them see them. */
#ifndef RSBG_CLI_MODELS_H
#define RSBG_CLI_MODELS_H

#include "print.h"

/* The stored entries per row at which models are compared, unless --width says otherwise. */
enum { USUAL_WIDTH = 32 };

// clang-format off
#define MODEL_FLAGS                                                                                \
    {"device", "DEVICE", .help = "Only models of cpu, gpu, hip or cuda"},                          \
    {"type", "TYPE", .help = "Only float, double, float-complex or double-complex"},               \
    {"op", "OP", .help = "Only plain, transposed, symmetric, many, update or solve"},              \
    {"regime", "REGIME", .help = "Only matrices in cache, or only those in memory"},               \
    {"kernel", "NAME", .help = "Only this kernel, such as blocks"},                                \
    {"width", "X", .help = "Give rates at X stored entries per row (default: 32)"}
// clang-format on

/* The profile's description, with only the devices and models that pass MODEL_FLAGS, and with:
 * - `width`, and on each model its rate there, `mflops`;
 * - `tables`: for each run of models that differ in shape alone, the `first` of them, their
 *   `count`, the `best` and `worst`, and how well they fit. */
rsbg_status inspect_profile(json_t **out, const rsbg_profile *profile, const struct call *call,
                            rsbg_error *error);

/* The same for a file; NULL is the default one. */
rsbg_status inspect_file(json_t **out, const char *path, const struct call *call,
                         rsbg_error *error);

/* Saves a profile, and prints what its file then holds. */
rsbg_status save_and_tell(rsbg_profile *profile, const char *path, const struct call *call,
                          rsbg_error *error);

/* Whether two maps agree under each of `keys`, which end with NULL. */
bool agree_on(const json_t *a, const json_t *b, const char *const *keys);

double model_mflops(const json_t *model, double width);

/* Model number `index` of a table; NULL after its last. */
json_t *table_model(const json_t *profile, const json_t *table, size_t index);

struct line {
    char text[512];
};

/* Such as "cpu: AMD EPYC 9454, avx512, 2 threads". */
struct line device_title(const json_t *device);

/* Unix time, as a date and time in UTC. */
struct line as_date(double seconds);

#endif
