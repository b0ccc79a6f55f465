#include "io/recipe.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "io/decimal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LONGEST_RECIPE = 255, LARGEST_BLOCK = 64, LARGEST_DEGREE = 1000000 };

static const struct kind {
    const char *name;
    int32_t rows;
    int degree;
} kinds[] = {
    [GRAPH_BAND] = {"band", 10000, 9},       [GRAPH_DENSE] = {"dense", 500, 1},
    [GRAPH_STENCIL] = {"stencil", 10000, 7}, [GRAPH_MESH] = {"mesh", 10000, 16},
    [GRAPH_RANDOM] = {"random", 10000, 10},  [GRAPH_POWER_LAW] = {"power-law", 10000, 10},
    [GRAPH_CIRCUIT] = {"circuit", 10000, 7},
};

static bool is(const char *text, const char *word)
{
    return strcmp(text, word) == 0;
}

/* NaN unless all of the text is a number. */
static double number_in(const char *text)
{
    const char *end = text + strlen(text);
    double number;
    return *text && number_parse(text, end, &number) == end ? number : NAN;
}

static rsbg_status read_whole_number(int64_t *out, const char *key, const char *value,
                                     int64_t least, int64_t most, rsbg_error *error)
{
    double number = number_in(value);
    if (!(number >= (double)least && number <= (double)most && number == floor(number)))
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "in a recipe, %s is a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                    key, least, most, value);
    *out = (int64_t)number;
    return RSBG_OK;
}

static rsbg_status read_count(int32_t *out, const char *key, const char *value, int32_t least,
                              int32_t most, rsbg_error *error)
{
    int64_t number;
    TRY(read_whole_number(&number, key, value, least, most, error));
    *out = (int32_t)number;
    return RSBG_OK;
}

/* "3" or "3x2". */
static rsbg_status read_block(struct recipe *recipe, char *value, rsbg_error *error)
{
    const char *r = strsep(&value, "x"), *c = value ? value : r;
    TRY(read_count(&recipe->r, "a block's height", r, 1, LARGEST_BLOCK, error));
    return read_count(&recipe->c, "a block's width", c, 1, LARGEST_BLOCK, error);
}

static rsbg_status read_symmetry(struct recipe *recipe, const char *value, rsbg_error *error)
{
    const char *name = is(value, "skew") ? symmetry_names[SYMMETRY_SKEW] : value;
    for (recipe->symmetry = SYMMETRY_GENERAL; recipe->symmetry <= SYMMETRY_SKEW; recipe->symmetry++)
        if (is(name, symmetry_names[recipe->symmetry]))
            return RSBG_OK;
    return FAIL(error, RSBG_ERROR_ARGUMENT,
                "in a recipe, symmetry is general, symmetric, hermitian or skew, not '%s'", value);
}

static rsbg_status read_setting(struct recipe *recipe, const char *key, char *value,
                                rsbg_error *error)
{
    if (is(key, "rows"))
        return read_count(&recipe->rows, key, value, 0, INT32_MAX, error);
    if (is(key, "cols"))
        return read_count(&recipe->cols, key, value, 1, INT32_MAX, error);
    if (is(key, "degree"))
        return read_count(&recipe->degree, key, value, 1, LARGEST_DEGREE, error);
    if (is(key, "reach"))
        return read_count(&recipe->reach, key, value, 0, INT32_MAX, error);
    if (is(key, "seed"))
        return read_whole_number((int64_t *)&recipe->seed, key, value, 0, (1LL << 53) - 1, error);
    if (is(key, "block"))
        return read_block(recipe, value, error);
    if (is(key, "symmetry"))
        return read_symmetry(recipe, value, error);
    if (is(key, "values")) {
        recipe->integers = is(value, "integers");
        if (recipe->integers || is(value, "reals"))
            return RSBG_OK;
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "in a recipe, values are integers or reals, not '%s'", value);
    }
    if (is(key, "eliminated")) {
        recipe->eliminated = number_in(value);
        if (recipe->eliminated >= 0 && recipe->eliminated <= 0.5)
            return RSBG_OK;
        return FAIL(error, RSBG_ERROR_ARGUMENT,
                    "in a recipe, eliminated is a share from 0 to 0.5, not '%s'", value);
    }
    return FAIL(error, RSBG_ERROR_ARGUMENT,
                "a recipe has no key '%s'; it has rows, cols, degree, reach, block, symmetry, "
                "eliminated, values and seed",
                key);
}

static rsbg_status read_kind(struct recipe *recipe, const char *name, rsbg_error *error)
{
    for (enum graph graph = GRAPH_BAND; graph <= GRAPH_CIRCUIT; graph++) {
        *recipe = (struct recipe){.graph = graph,
                                  .rows = kinds[graph].rows,
                                  .degree = kinds[graph].degree,
                                  .r = 1,
                                  .c = 1};
        if (is(name, kinds[graph].name))
            return RSBG_OK;
    }
    return FAIL(error, RSBG_ERROR_ARGUMENT,
                "a recipe starts with band, dense, stencil, mesh, random, power-law or circuit, "
                "not with '%s'",
                name);
}

rsbg_status recipe_parse(struct recipe *recipe, const char *text, unsigned types, rsbg_error *error)
{
    char copy[LONGEST_RECIPE + 1], *rest = copy;
    if (!memccpy(copy, text, '\0', sizeof copy))
        return FAIL(error, RSBG_ERROR_ARGUMENT, "a recipe has at most %d characters",
                    LONGEST_RECIPE);
    TRY(read_kind(recipe, strsep(&rest, ":, "), error));
    while (rest) {
        char *value = strsep(&rest, ", ");
        char *key = strsep(&value, "=");
        if (*key || value)
            TRY(read_setting(recipe, key, value ? value : key + strlen(key), error));
    }
    recipe->type = type_among(types, recipe->symmetry == SYMMETRY_HERMITIAN);
    return RSBG_OK;
}

double recipe_bytes(const struct recipe *recipe)
{
    double cols = recipe->cols ? recipe->cols : recipe->rows;
    double length =
        recipe->graph == GRAPH_DENSE ? cols : fmin(cols, (double)recipe->degree * recipe->c);
    return recipe->rows *
           (sizeof(int64_t) + length * (double)(sizeof(int32_t) + type_size(recipe->type)));
}
