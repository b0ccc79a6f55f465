#include "command.h"
#include "progress.h"

#include <argp.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.h"
#undef COMMAND
    NULL,
};

enum { COMMAND_COUNT = sizeof commands / sizeof commands[0] - 1 };

struct choice {
    const struct command *command;
    int position; /* of its name among the arguments */
};

/* Everything after the command's name is the command's to parse. */
static error_t choose(int key, char *argument, struct argp_state *state)
{
    struct choice *choice = state->input;
    if (key == ARGP_KEY_NO_ARGS)
        argp_state_help(state, stderr, ARGP_HELP_STD_HELP | ARGP_HELP_EXIT_ERR);
    if (key == 'V') {
        printf("rsbg (librsb-gpu) %s\n", rsbg_version());
        exit(EXIT_SUCCESS);
    }
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(argument, commands[i]->name) == 0)
            *choice = (struct choice){commands[i], state->next - 1};
    if (!choice->command)
        argp_error(state, "there is no command '%s'", argument);
    state->next = state->argc;
    return 0;
}

static struct choice choose_command(int argc, char **argv)
{
    struct argp_option entries[COMMAND_COUNT + 2] = {
        {"version", 'V', .doc = "Print the version", .group = -1}};
    for (int i = 0; i < COMMAND_COUNT; i++)
        entries[i + 1] = (struct argp_option){.name = commands[i]->name,
                                              .flags = OPTION_DOC | OPTION_NO_USAGE,
                                              .doc = commands[i]->summary,
                                              .group = i + 1};
    const struct argp parser = {
        entries, choose, "COMMAND [ARGUMENT...]",
        .doc = "Sparse matrix products that say beforehand how fast they will be.\v"
               "'rsbg COMMAND --help' lists a command's options."};
    struct choice choice = {0};
    if (argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &choice) != 0 || !choice.command)
        errx(EXIT_FAILURE, "out of memory for the command line");
    return choice;
}

static void close_output(void)
{
    bool failed = ferror(stdout);
    if (fclose(stdout) != 0)
        warn("cannot write to standard output");
    else if (failed)
        warnx("cannot write to standard output");
    else
        return;
    _exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    argp_err_exit_status = EXIT_USAGE;
    atexit(close_output);
    signal(SIGXFSZ, SIG_IGN); /* a file-size limit is then a failed write, like a full disk */

    struct choice choice = choose_command(argc, argv);
    struct call call;
    call_parse(&call, choice.command, argc - choice.position, argv + choice.position);

    rsbg_error error;
    rsbg_status status = choice.command->run(&call, &error);
    progress_finish();
    rsbg_options_free(call.options);
    if (status == RSBG_OK)
        return EXIT_SUCCESS;
    warnx("%s", error.message);
    return status == RSBG_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
}
