/* Progress and warnings on standard error, and Ctrl-C. */
#ifndef RSBG_CLI_PROGRESS_H
#define RSBG_CLI_PROGRESS_H

#include <rsb-gpu.h>

/* From its first call until progress_finish, Ctrl-C cancels the work, which can then keep what it
 * has; at other times, or pressed twice, it ends the program. */
rsbg_progress_function progress_show;

/* Prints a warning, unless it has been printed before: a command makes many calls of the library
 * with the same options and profile. */
void progress_warning(const char *text);

/* Clears the line; call it before printing results. */
void progress_finish(void);

/* Seconds since an arbitrary moment. */
double progress_clock(void);

#endif
