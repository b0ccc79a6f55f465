/* From a command line to a call. The library's table of options supplies most of the flags. */
#include "command.h"
#include "progress.h"

#include <argp.h>
#include <err.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_KEY = 256, HELP_SIZE = 1024 };

static const struct flag frame_flags[] = {
    {"profile", "FILE", .help = "The profile (default: $RSBG_PROFILE, else this machine's)"},
    {"json", .help = "Print JSON"},
    {"csv", .help = "Print CSV"},
    {0},
};

struct parser {
    const struct command *command;
    struct call *call;
    int first_option; /* the flags from here on are the library's */
    struct argp_option entries[MAX_FLAGS + 2];
    char help[MAX_FLAGS][HELP_SIZE];
};

static bool is_among(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static bool shares_flag(const struct command *command, const char *name)
{
    return command->shared_flags && is_among(command->shared_flags, name);
}

static void add_flag(struct parser *parser, struct flag flag, int group)
{
    int index = parser->call->flag_count++;
    parser->call->flags[index] = flag;
    parser->entries[index] =
        (struct argp_option){flag.name, flag.letter ? flag.letter : FIRST_LONG_KEY + index,
                             flag.argument, .doc = flag.help, .group = group};
}

/* An option that is off by default and can only be turned on becomes a switch. */
static void add_option(struct parser *parser, const rsbg_record *option)
{
    const char *values = rsbg_record_text(option, "values");
    struct flag flag = {rsbg_record_text(option, "key"),
                        .help = rsbg_record_text(option, "meaning")};
    if (!shares_flag(parser->command, flag.name))
        return;
    if (strcmp(rsbg_record_text(option, "default"), "no") != 0) {
        char *help = parser->help[parser->call->flag_count];
        snprintf(help, HELP_SIZE, "%s [%s]", flag.help, values);
        flag.help = help;
        flag.argument = "VALUE";
    }
    add_flag(parser, flag, 2 + parser->call->flag_count);
}

static void add_flags(struct parser *parser, const rsbg_record *options)
{
    for (const struct flag *flag = parser->command->flags; flag && flag->name; flag++)
        add_flag(parser, *flag, 1);
    for (const struct flag *flag = frame_flags; flag->name; flag++)
        if (shares_flag(parser->command, flag->name))
            add_flag(parser, *flag, 1);
    parser->first_option = parser->call->flag_count;
    for (int64_t i = 0; i < rsbg_record_count(options); i++)
        add_option(parser, rsbg_record_at(options, i));
}

static void check_call(const struct parser *parser, struct argp_state *state)
{
    const struct call *call = parser->call;
    if (call->argument_count < parser->command->least_arguments)
        argp_error(state, "expected %s", parser->command->usage);
    if (call->argument_count > parser->command->most_arguments)
        argp_error(state, "unexpected argument '%s'",
                   call->arguments[parser->command->most_arguments]);
    if (call_flag(call, "json") && call_flag(call, "csv"))
        argp_error(state, "choose either --json or --csv");
}

static error_t take(int key, char *argument, struct argp_state *state)
{
    struct parser *parser = state->input;
    struct call *call = parser->call;
    if (key == ARGP_KEY_ARGS) {
        call->arguments = state->argv + state->next;
        call->argument_count = state->argc - state->next;
        return 0;
    }
    if (key == ARGP_KEY_SUCCESS)
        check_call(parser, state);
    for (int i = 0; i < call->flag_count; i++) {
        if (key != parser->entries[i].key)
            continue;
        rsbg_error error;
        if (argument && call->values[i] && strcmp(argument, call->values[i]) != 0)
            warnx("warning: --%s=%s has no effect, since the flag is given again",
                  call->flags[i].name, call->values[i]);
        call->values[i] = argument ? argument : "yes";
        if (i >= parser->first_option &&
            rsbg_options_set(call->options, call->flags[i].name, call->values[i], &error))
            argp_error(state, "%s", error.message);
        return 0;
    }
    return ARGP_ERR_UNKNOWN;
}

void call_parse(struct call *call, const struct command *command, int argc, char **argv)
{
    static char program[64];
    static rsbg_record *table; /* the names of the flags point into it */
    rsbg_error error;
    *call = (struct call){0};
    if (rsbg_options_create(&call->options, &error) || rsbg_options_describe(&table, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    rsbg_options_set_progress(call->options, progress_show, NULL);

    struct parser parser = {.command = command, .call = call};
    add_flags(&parser, rsbg_record_get(table, "options"));
    char about[HELP_SIZE];
    snprintf(about, sizeof about, "%s.\v%s", command->summary,
             command->details ? command->details : "");
    snprintf(program, sizeof program, "rsbg %s", command->name);
    argv[0] = program;
    const struct argp argp = {parser.entries, take, command->usage, .doc = about};
    if (argp_parse(&argp, argc, argv, 0, NULL, &parser) != 0)
        errx(EXIT_FAILURE, "out of memory for the command line");
    if (shares_flag(command, "cache") &&
        rsbg_options_set(call->options, "cache", call_cache_path(call), &error))
        errx(EXIT_USAGE, "%s", error.message);
}

const char *call_flag(const struct call *call, const char *name)
{
    for (int i = 0; i < call->flag_count; i++)
        if (strcmp(call->flags[i].name, name) == 0)
            return call->values[i];
    return NULL;
}

void call_uses_only(const struct call *call, const char *used, const char *circumstance)
{
    for (int i = 0; i < call->flag_count; i++)
        if (call->values[i] && !is_among(used, call->flags[i].name))
            warnx("warning: --%s has no effect %s", call->flags[i].name, circumstance);
}

const char *call_profile_path(const struct call *call, const char *named)
{
    const char *flag = call_flag(call, "profile");
    if (named && flag && strcmp(named, flag) != 0)
        warnx("warning: --profile has no effect, since %s is named too", named);
    return named ? named : flag;
}

rsbg_status call_profile(rsbg_profile **out, const struct call *call, rsbg_error *error)
{
    return rsbg_profile_load(out, call_flag(call, "profile"), error);
}

rsbg_status call_matrix(rsbg_matrix **out, const struct call *call, int argument, rsbg_error *error)
{
    progress_finish();
    rsbg_status status = rsbg_matrix_read(out, call->arguments[argument], call->options, error);
    progress_finish();
    return status;
}

const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *user_file(const char *name)
{
    static char path[PATH_MAX];
    const char *folder = setting("XDG_CACHE_HOME"), *home = setting("HOME");
    if (!folder && !home)
        return NULL;
    snprintf(path, sizeof path, "%s%s/rsb-gpu/%s", folder ? folder : home, folder ? "" : "/.cache",
             name);
    return path;
}

const char *call_cache_path(const struct call *call)
{
    const char *given = call_flag(call, "cache") ? call_flag(call, "cache") : setting("RSBG_CACHE");
    const char *path = given ? given : user_file("measurements.sqlite");
    return path ? path : "none";
}

rsbg_status fail(rsbg_error *error, rsbg_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error->status = status;
}
