#include "settings.h"

#include <argp.h>
#include <config.h>
#include <stdlib.h>
#include <string.h>

enum { PROFILE = 256, PEERS, MIN_ENTRIES, REAL_ONLY, COPY, KEEP_ONES };

static const struct argp_option known_options[] = {
    {"case", 'c', "WORDS", 0,
     "A product to time; give it again for more. Words, joined by commas: double or float; complex "
     "(real matrices get imaginary parts); plain, transposed or conjugate; a number of vectors; "
     "row or column, their order. The first of each is the default. With calls=N, contenders are "
     "told of N products, and compared by their totals, set-up included",
     0},
    {"option", 'o', "KEY=VALUE", 0, "A library option for all our plans", 0},
    {"also", 'a', "OPTIONS", 0,
     "One more plan of ours, such as isa=avx2 or 'variant=3x3 threads=1'; or 'undeclared', which "
     "is not told of a symmetry",
     0},
    {"update", 'u', NULL, 0, "Also time new values on the same pattern", 0},
    {"copy", COPY, NULL, 0, "Have the library copy the arrays, of one triangle if that will do", 0},
    {"peers", PEERS, "LIST", 0,
     "Of mkl and librsb, or none (default: all that were built in). The CSR loop always runs", 0},
    {"profile", PROFILE, "FILE", 0, "The trained profile (default: that of the tool)", 0},
    {"seconds", 's', "S", 0, "Timing for each contender, in five turns or more (default: 0.25)", 0},
    {"min-entries", MIN_ENTRIES, "N", 0, "Leave out smaller matrices", 0},
    {"real-only", REAL_ONLY, NULL, 0, "Leave out complex matrices", 0},
    {"keep-ones", KEEP_ONES, NULL, 0,
     "Do not give random values to a matrix of ones, such as a pattern file", 0},
    {"details", 'd', NULL, 0, "Print a line for each contender", 0},
    {0}};

static const struct peer *const built_peers[MAX_PEERS] = {
#ifdef HAVE_MKL
    &mkl_peer,
#endif
#ifdef HAVE_LIBRSB
    &librsb_peer,
#endif
    NULL};

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

static double parse_number(struct argp_state *state, const char *text)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= 0))
        argp_error(state, "'%s' is not a number from 0 up", text);
    return number;
}

static bool parse_scenario_word(struct scenario *scenario, const char *text, size_t length)
{
    char *end;
    const bool of_calls = strncmp(text, "calls=", strlen("calls=")) == 0;
    long count = strtol(text + (of_calls ? strlen("calls=") : 0), &end, 10);
    if (end == text + length && count >= 1 && count <= (of_calls ? INT32_MAX : 1024))
        *(of_calls ? &scenario->calls : &scenario->vectors) = (int)count;
    else if (is_word(text, length, "float"))
        scenario->single_precision = true;
    else if (is_word(text, length, "complex"))
        scenario->make_complex = true;
    else if (is_word(text, length, "transposed"))
        scenario->op = RSBG_TRANS;
    else if (is_word(text, length, "conjugate"))
        scenario->op = RSBG_CONJ_TRANS;
    else if (is_word(text, length, "column"))
        scenario->order = RSBG_COL_MAJOR;
    else
        return is_word(text, length, "double") || is_word(text, length, "plain") ||
               is_word(text, length, "row");
    return true;
}

static void add_scenario(struct argp_state *state, const char *words)
{
    struct settings *settings = state->input;
    struct scenario scenario = {.name = words, .vectors = 1, .order = RSBG_ROW_MAJOR};
    for (size_t length; (length = strcspn(words, ",")); words += length + (words[length] == ','))
        if (!parse_scenario_word(&scenario, words, length))
            argp_error(state, "a case has no word '%.*s'", (int)length, words);
    if (scenario.vectors == 1)
        scenario.order = RSBG_COL_MAJOR;
    if (settings->scenario_count == MAX_SCENARIOS)
        argp_error(state, "more than %d cases", MAX_SCENARIOS);
    else
        settings->scenarios[settings->scenario_count++] = scenario;
}

static void add_usual_scenarios(struct argp_state *state)
{
    add_scenario(state, "double");
    add_scenario(state, "calls=200");
    add_scenario(state, "calls=20");
}

static void choose_peers(struct argp_state *state, char *list)
{
    struct settings *settings = state->input;
    memset(settings->peers, 0, sizeof settings->peers);
    for (const char *name; (name = strsep(&list, ","));) {
        int i = 0;
        while (built_peers[i] && strcmp(name, built_peers[i]->name) != 0)
            i++;
        if (!built_peers[i] && strcmp(name, "none") != 0)
            argp_error(state, "configure found no peer called '%s'", name);
        settings->peers[i] = built_peers[i];
    }
}

static void add_option(struct argp_state *state, const char *option)
{
    struct settings *settings = state->input;
    size_t used = strlen(settings->options), room = sizeof settings->options - used;
    if ((size_t)snprintf(settings->options + used, room, " %s", option) >= room)
        argp_error(state, "too many options");
}

static void add_other_plan(struct argp_state *state, const char *options)
{
    struct table *table = &((struct settings *)state->input)->table;
    if (table->other_count == MAX_OTHER_PLANS)
        argp_error(state, "more than %d further plans", MAX_OTHER_PLANS);
    else
        table->others[table->other_count++] = options;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct settings *settings = state->input;
    switch (key) {
    case 'c':
        add_scenario(state, text);
        break;
    case 'o':
        add_option(state, text);
        break;
    case 'a':
        add_other_plan(state, text);
        break;
    case 'u':
        settings->update = true;
        break;
    case KEEP_ONES:
        settings->keep_ones = true;
        break;
    case COPY:
        settings->copy = true;
        break;
    case 's':
        settings->seconds = parse_number(state, text);
        break;
    case 'd':
        settings->table.details = true;
        break;
    case PEERS:
        choose_peers(state, text);
        break;
    case PROFILE:
        settings->profile = text;
        break;
    case MIN_ENTRIES:
        settings->min_entries = parse_number(state, text);
        break;
    case REAL_ONLY:
        settings->real_only = true;
        break;
    case ARGP_KEY_ARGS:
        settings->matrices = state->argv + state->next;
        settings->matrix_count = state->argc - state->next;
        if (!settings->scenario_count)
            add_usual_scenarios(state);
        break;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "no matrix was given");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

void settings_parse(struct settings *settings, int argc, char **argv)
{
    static const struct argp argp = {
        .options = known_options,
        .parser = parse,
        .args_doc = "MATRIX...",
        .doc = "Times the predicted plan beside its peers, on OMP_NUM_THREADS threads. MATRIX is a "
               "Matrix Market file, a folder of them, or a recipe of `rsbg generate`."};
    *settings = (struct settings){.seconds = 0.25, .min_entries = 1};
    memcpy(settings->peers, built_peers, sizeof built_peers);
    argp_err_exit_status = 2;
    argp_parse(&argp, argc, argv, 0, NULL, settings);
}
