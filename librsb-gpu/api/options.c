/* The one table of options: the tool's flags, its help and its manual are made from it. */
#include "base/options.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/record.h"
#include "base/scalar.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VECTORS = 1 << 16, MAX_WIDTH = 4096 };

#define DIGITS "0123456789"

/* ---- Kinds of value ---- */

static bool is(const char *value, const char *word)
{
    return strcmp(value, word) == 0;
}

/* The place of `value` among `words`, which are separated by '|'; -1 if it is not there. */
static int word_index(const char *value, const char *words)
{
    for (int index = 0; *words; index++) {
        size_t length = strcspn(words, "|");
        if (length == strlen(value) && strncmp(value, words, length) == 0)
            return index;
        words += length + (words[length] == '|');
    }
    return -1;
}

static bool read_switch(bool *out, const char *value)
{
    int index = word_index(value, "no|yes|false|true|off|on|0|1");
    *out = index % 2 == 1;
    return index >= 0;
}

/* From 1 to `most`. */
static bool read_count(int *out, const char *value, int most)
{
    long count = value[strspn(value, DIGITS)] ? 0 : strtol(value, NULL, 10);
    *out = (int)min64(count, most);
    return count >= 1 && count <= most;
}

/* With a decimal point, whatever the caller's locale. */
static bool read_positive(double *out, const char *value)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        return false;
    char *end;
    *out = strtod_l(value, &end, c_locale);
    freelocale(c_locale);
    return !*end && isfinite(*out) && *out > 0;
}

static bool read_text(char *out, size_t size, const char *value)
{
    return memccpy(out, value, '\0', size) != NULL;
}

static bool read_list(rsbg_options *options, const char *value,
                      bool (*add)(rsbg_options *, const char *))
{
    char list[256], *rest = list;
    bool valid = read_text(list, sizeof list, value);
    while (valid && rest) {
        const char *item = strsep(&rest, ",");
        valid = add(options, item + strspn(item, " "));
    }
    return valid;
}

/* ---- The options ---- */

static bool set_device(rsbg_options *options, const char *value)
{
    const char *colon = strchr(value, ':');
    size_t digits = colon ? strspn(colon + 1, DIGITS) : 0;
    bool numbered = (strncmp(value, "hip:", 4) == 0 || strncmp(value, "cuda:", 5) == 0) &&
                    digits >= 1 && digits <= 4 && !colon[1 + digits];
    return (numbered || word_index(value, "cpu|gpu|hip|cuda|auto") >= 0) &&
           read_text(options->device, NAME_SIZE, value);
}

static bool set_threads(rsbg_options *options, const char *value)
{
    options->threads = 0;
    return is(value, "auto") || read_count(&options->threads, value, MAX_THREADS);
}

static bool set_ranks(rsbg_options *options, const char *value)
{
    options->ranks = 0;
    return is(value, "auto") || read_count(&options->ranks, value, MAX_THREADS);
}

static bool set_isa(rsbg_options *options, const char *value)
{
    int index = word_index(value, "auto|portable|avx2|avx512|neon");
    options->isa = (enum isa)index;
    return index >= 0;
}

static bool add_type(rsbg_options *options, const char *name)
{
    unsigned named = 0;
    for (int type = 0; type < TYPE_COUNT; type++)
        if (is(name, "all") || is(name, type_names[type]))
            named |= 1U << type;
    options->types |= named;
    return named != 0;
}

static bool set_type(rsbg_options *options, const char *value)
{
    options->types = 0;
    return is(value, "auto") || read_list(options, value, add_type);
}

static bool set_op(rsbg_options *options, const char *value)
{
    int index = word_index(value, "plain|transposed|conjugate-transposed|n|t|c|N|T|C|"
                                  "none|transpose|conjugate|no-trans|trans|conj-trans");
    options->op = (rsbg_transpose)(index % 3);
    return index >= 0;
}

static bool set_vectors(rsbg_options *options, const char *value)
{
    return read_count(&options->vectors, value, MAX_VECTORS);
}

static bool set_calls(rsbg_options *options, const char *value)
{
    options->calls = 0;
    options->calls_unknown = is(value, "auto");
    return options->calls_unknown || is(value, "many") ||
           (read_positive(&options->calls, value) && options->calls >= 1);
}

static bool set_reuse(rsbg_options *options, const char *value)
{
    options->reuse = 0;
    return is(value, "many") || (read_positive(&options->reuse, value) && options->reuse >= 1);
}

static bool set_updates(rsbg_options *options, const char *value)
{
    return read_switch(&options->updates, value);
}

static bool set_residence(rsbg_options *options, const char *value)
{
    options->host_vectors = is(value, "host");
    options->device_vectors = is(value, "device");
    return options->host_vectors || options->device_vectors || is(value, "auto");
}

static bool set_transfers(rsbg_options *options, const char *value)
{
    options->time_upload = is(value, "upload") || is(value, "both");
    options->time_download = is(value, "download") || is(value, "both");
    return options->time_upload || options->time_download || is(value, "none");
}

static bool set_effort(rsbg_options *options, const char *value)
{
    int index = word_index(value, "predict|measure|search|exhaustive");
    options->effort = (enum effort)index;
    return index >= 0;
}

static bool set_explain(rsbg_options *options, const char *value)
{
    return read_switch(&options->explain, value);
}

static bool set_keep(rsbg_options *options, const char *value)
{
    return read_count(&options->keep, value, 1000);
}

static bool set_cutoff(rsbg_options *options, const char *value)
{
    options->cutoff = 0;
    return is(value, "none") || (read_positive(&options->cutoff, value) && options->cutoff >= 1);
}

static bool set_time_limit(rsbg_options *options, const char *value)
{
    options->time_limit = 0;
    return is(value, "none") || read_positive(&options->time_limit, value);
}

static bool set_cache(rsbg_options *options, const char *value)
{
    return strlen(value) < PATH_MAX &&
           read_text(options->cache, PATH_MAX, is(value, "none") ? "" : value);
}

static bool set_fresh(rsbg_options *options, const char *value)
{
    return read_switch(&options->fresh, value);
}

static bool set_contention(rsbg_options *options, const char *value)
{
    options->ignore_contention = is(value, "ignore");
    return options->ignore_contention || is(value, "heed");
}

static bool set_variant(rsbg_options *options, const char *value)
{
    return read_text(options->variant, NAME_SIZE, is(value, "any") ? "" : value);
}

static bool set_family(rsbg_options *options, const char *value)
{
    return read_text(options->family, NAME_SIZE, is(value, "any") ? "" : value);
}

static bool set_r(rsbg_options *options, const char *value)
{
    options->r = 0;
    return is(value, "any") || read_count(&options->r, value, MAX_BLOCK);
}

static bool set_c(rsbg_options *options, const char *value)
{
    options->c = 0;
    return is(value, "any") || read_count(&options->c, value, MAX_BLOCK);
}

static bool set_triangle(rsbg_options *options, const char *value)
{
    bool wanted = false, any = is(value, "any"), valid = any || read_switch(&wanted, value);
    options->only_triangle = wanted;
    options->no_triangle = !any && !wanted;
    return valid;
}

static bool read_ban(bool *banned, const char *value)
{
    const bool valid = read_switch(banned, value);
    *banned = !*banned;
    return valid;
}

static bool set_padding(rsbg_options *options, const char *value)
{
    return read_ban(&options->no_padding, value);
}

static bool set_codecs(rsbg_options *options, const char *value)
{
    return read_ban(&options->no_codecs, value);
}

static bool set_find_symmetry(rsbg_options *options, const char *value)
{
    return read_ban(&options->no_found_symmetry, value);
}

static bool set_reorder(rsbg_options *options, const char *value)
{
    return read_ban(&options->no_reordering, value);
}

static bool set_storage(rsbg_options *options, const char *value)
{
    options->rounds = is(value, "float");
    return options->rounds || is(value, "exact");
}

static bool set_repeatable(rsbg_options *options, const char *value)
{
    return read_switch(&options->repeatable, value);
}

static bool set_quick(rsbg_options *options, const char *value)
{
    return read_switch(&options->quick, value);
}

static bool set_replace(rsbg_options *options, const char *value)
{
    return read_switch(&options->replace, value);
}

static bool add_width(rsbg_options *options, const char *width)
{
    return options->width_count < MAX_WIDTHS &&
           read_count(&options->widths[options->width_count++], width, MAX_WIDTH);
}

static bool set_widths(rsbg_options *options, const char *value)
{
    options->width_count = 0;
    return is(value, "auto") || read_list(options, value, add_width);
}

/* In `values`, capitals stand for a number or a name. */
static const struct option {
    const char *key, *values, *initial;
    bool (*set)(rsbg_options *options, const char *value);
    const char *meaning;
} table[] = {
    {"device", "cpu|gpu|hip|cuda|hip:N|cuda:N|auto", "cpu", set_device,
     "Where products run; auto weighs the expected calls and where the vectors live"},
    {"threads", "N|auto", "auto", set_threads,
     "CPU threads, from 1 to 1024; auto takes those allowed, or fewer where that is faster"},
    {"ranks", "N|auto", "auto", set_ranks,
     "Processes that multiply such a matrix on this machine at once, from 1 to 1024; auto asks "
     "the MPI launcher"},
    {"isa", "portable|avx2|avx512|neon|auto", "auto", set_isa,
     "Instruction set of the CPU kernels"},
    {"type", "float|double|float-complex|double-complex|all|auto", "auto", set_type,
     "Type of the values; auto is double, or double-complex for a complex file. Training takes "
     "several, with commas; a matrix gets the most precise of those that suit it, with a warning"},
    {"op", "plain|transposed|conjugate-transposed", "plain", set_op,
     "The operation to be fastest; every plan can do all three"},
    {"vectors", "N", "1", set_vectors, "Vectors per product to be fastest for, from 1 to 65536"},
    {"calls", "N|many|auto", "many", set_calls,
     "Products expected, 1 or more, over which the set-up has to pay; with auto a plan starts "
     "as CSR, and converts once its products have cost as much as converting would"},
    {"reuse", "N|many", "many", set_reuse,
     "Products expected between two updates, 1 or more, over which an update has to pay"},
    {"updates", "yes|no", "no", set_updates,
     "Prepare for new values on the same pattern, and rely on nothing that only the present ones "
     "allow"},
    {"residence", "host|device|auto", "auto", set_residence,
     "Where x and y live; auto is the GPU if one is asked for, else the host"},
    {"transfers", "none|upload|download|both", "none", set_transfers,
     "Transfers of x and y that a GPU's times count in; vectors on the host count both"},
    {"effort", "predict|measure|search|exhaustive", "predict", set_effort,
     "Trust the model, time its best few, go on to search from their winner, or time all"},
    {"explain", "yes|no", "no", set_explain, "Show the calculation behind a predicted time"},
    {"keep", "N", "6", set_keep,
     "Variants that race each other, from 1 to 1000; each round keeps the faster half"},
    {"cutoff", "FACTOR|none", "none", set_cutoff,
     "Time no variant that is predicted this many times slower than the best, 1 or more"},
    {"time-limit", "SECONDS|none", "none", set_time_limit, "Time for tuning or training, above 0"},
    {"cache", "FILE|none", "none", set_cache,
     "SQLite file that remembers measurements, and lets interrupted work resume"},
    {"fresh", "yes|no", "no", set_fresh, "Time again what earlier, finished runs have timed"},
    {"contention", "heed|ignore", "heed", set_contention,
     "Whether to warn of times taken while other work holds the cores, and leave them out of the "
     "cache"},
    {"variant", "NAME|any", "any", set_variant, "Only the candidate of this name"},
    {"family", "NAME|any", "any", set_family, "Only candidates of this family, such as blocks"},
    {"r", "N|any", "any", set_r, "Only blocks of this many rows, from 1 to 8"},
    {"c", "N|any", "any", set_c, "Only blocks of this many columns, from 1 to 8"},
    {"triangle", "yes|no|any", "any", set_triangle,
     "Only variants that store one triangle, or only those that store both"},
    {"padding", "yes|no", "yes", set_padding,
     "Allow stored zeros, which can spread an Inf or NaN in x to other rows"},
    {"storage", "exact|float", "exact", set_storage,
     "Whether doubles may be rounded to float for storage; vectors and sums stay double"},
    {"codecs", "yes|no", "yes", set_codecs,
     "Allow exact codes for values that are few, or are all floats"},
    {"find-symmetry", "yes|no", "yes", set_find_symmetry,
     "Allow one triangle of a matrix that is exactly symmetric, though not declared so"},
    {"reorder", "yes|no", "yes", set_reorder,
     "Allow a plan to renumber a mesh that is in a poor order"},
    {"repeatable", "yes|no", "no", set_repeatable,
     "Only variants that give the same bits on every call"},
    {"quick", "yes|no", "no", set_quick, "Train on fewer and shorter samples"},
    {"replace", "yes|no", "no", set_replace,
     "Let a training replace an earlier one that has a better grade"},
    {"widths", "LIST|auto", "auto", set_widths,
     "Entries per row of the training samples: up to 16 numbers from 1 to 4096, with commas"},
};

rsbg_status rsbg_options_create(rsbg_options **out, rsbg_error *error)
{
    REQUIRE(out, error);
    if (!(*out = allocate_zeroed(1, sizeof **out + PATH_MAX)))
        return OUT_OF_MEMORY(error, "options");
    (*out)->cache = (char *)(*out + 1);
    return RSBG_OK;
}

rsbg_status rsbg_options_set(rsbg_options *options, const char *key, const char *value,
                             rsbg_error *error)
{
    REQUIRE(options, error);
    REQUIRE(key, error);
    REQUIRE(value, error);
    for (const struct option *option = table; option < table + COUNT_OF(table); option++) {
        if (!is(key, option->key))
            continue;
        rsbg_options changed = *options;
        if (!option->set(&changed, value))
            return FAIL(error, RSBG_ERROR_ARGUMENT, "option %s takes %s, not '%.100s' (%s)", key,
                        option->values, value, option->meaning);
        *options = changed;
        return RSBG_OK;
    }
    return FAIL(error, RSBG_ERROR_ARGUMENT, "there is no option '%.100s'", key);
}

void rsbg_options_set_progress(rsbg_options *options, rsbg_progress_function *function,
                               void *context)
{
    if (!options)
        return;
    options->progress = function;
    options->progress_context = context;
}

rsbg_status rsbg_options_describe(rsbg_record **out, rsbg_error *error)
{
    REQUIRE(out, error);
    rsbg_record *root = record_create(), *list = record_add_list(root, "options");
    for (const struct option *option = table; option < table + COUNT_OF(table); option++) {
        rsbg_record *map = record_add_map(list, NULL);
        record_add_text(map, "key", option->key);
        record_add_text(map, "values", option->values);
        record_add_text(map, "default", option->initial);
        record_add_text(map, "meaning", option->meaning);
    }
    return record_finish(out, root, error);
}

void rsbg_options_free(rsbg_options *options)
{
    free(options);
}
