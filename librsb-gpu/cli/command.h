/* What a command of the tool is, and what the frame around it provides. */
#ifndef RSBG_CLI_COMMAND_H
#define RSBG_CLI_COMMAND_H

#include <rsb-gpu.h>

#include <stdbool.h>

enum { EXIT_USAGE = 2, MAX_FLAGS = 56 };

struct flag {
    const char *name;
    const char *argument; /* what the help calls it; NULL for a switch */
    const char *help;
    char letter; /* of the short form, if there is one */
};

/* A parsed command line. */
struct call {
    char **arguments;
    int argument_count;
    rsbg_options *options; /* as the flags set them; progress goes to standard error */
    struct flag flags[MAX_FLAGS];
    const char *values[MAX_FLAGS];
    int flag_count;
};

struct command {
    const char *name;
    const char *usage; /* of the arguments, such as "MATRIX [X]" */
    const char *summary;
    const char *details; /* a paragraph for the help, or NULL */
    int least_arguments, most_arguments;
    /* With spaces between them: any of "profile", "json" and "csv", and keys of library options. */
    const char *shared_flags;
    const struct flag *flags; /* its own, up to one without a name; or NULL */
    /* The exit status is 2 for RSBG_ERROR_ARGUMENT, and 1 for any other failure. */
    rsbg_status (*run)(const struct call *call, rsbg_error *error);
};

/* The options that say what a plan is for and what it may be. */
#define PLANNING_FLAGS                                                                             \
    "profile device threads ranks isa type op vectors calls reuse residence transfers variant "    \
    "family r "                                                                                    \
    "c "                                                                                           \
    "triangle padding repeatable storage codecs find-symmetry reorder "

#define COMMAND(name) extern const struct command name##_command;
#include "commands.h"
#undef COMMAND

/* Fills in `call`, or exits after the help or a complaint. */
void call_parse(struct call *call, const struct command *command, int argc, char **argv);

/* The value last given to a flag, "yes" for a switch; NULL if it was not given. */
const char *call_flag(const struct call *call, const char *name);

/* Warns of each flag that was given and is not among `used`, names with spaces between them.
 * `circumstance` ends the sentence "--flag has no effect". */
void call_uses_only(const struct call *call, const char *used, const char *circumstance);

/* `named`, which overrides --profile with a warning; else from --profile; else NULL. */
const char *call_profile_path(const struct call *call, const char *named);

/* From --profile, else the default file, else empty. */
rsbg_status call_profile(rsbg_profile **out, const struct call *call, rsbg_error *error);

rsbg_status call_matrix(rsbg_matrix **out, const struct call *call, int argument,
                        rsbg_error *error);

/* An environment variable, or NULL if it is unset or empty. */
const char *setting(const char *name);
/* In our folder under $XDG_CACHE_HOME or ~/.cache; NULL without these. Valid until the next call.
 */
const char *user_file(const char *name);
/* From --cache, else $RSBG_CACHE, else a user's file, else "none". */
const char *call_cache_path(const struct call *call);

/* Writes `error`, and returns `status`. */
__attribute__((format(printf, 3, 4))) rsbg_status fail(rsbg_error *error, rsbg_status status,
                                                       const char *format, ...);

#endif
