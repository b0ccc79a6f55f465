#include "progress.h"

#include <err.h>
#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t interrupted;

static struct {
    bool active;
    bool line_open; /* the terminal's cursor stands after a bar */
    double due;     /* when to show the next */
} display;

static void note_interrupt(int number)
{
    interrupted = number;
}

static void on_interrupt(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler,
                                     .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void clear_line(void)
{
    if (display.line_open)
        fputs("\r\033[K", stderr);
    display.line_open = false;
}

/* A terminal gets a bar that is redrawn in place, a log a line now and then. */
static void draw(const rsbg_record *event, bool terminal)
{
    static const char bar[] = "####################....................";
    const int width = (int)sizeof bar / 2;
    double fraction = fmin(1, fmax(0, rsbg_record_number(event, "fraction")));
    double left = rsbg_record_number(event, "seconds_left");
    clear_line();
    if (terminal)
        fprintf(stderr, "[%.*s] ", width, bar + width - lround(fraction * width));
    fprintf(stderr, "%3.0f%% %s", 100 * fraction, rsbg_record_text(event, "stage"));
    if (isfinite(left))
        fprintf(stderr, ", %.0f s left", ceil(fmax(0, left)));
    if (!terminal)
        fputc('\n', stderr);
    display.line_open = terminal;
}

double progress_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Without the memory to note it, a warning is printed again. */
void progress_warning(const char *text)
{
    static json_t *printed;
    if (!printed)
        printed = json_object();
    if (json_object_get(printed, text))
        return;
    json_object_set_new_nocheck(printed, text, json_null());
    clear_line();
    warnx("warning: %s", text);
}

int progress_show(const rsbg_record *event, __attribute__((unused)) void *context)
{
    if (rsbg_record_text(event, "warning")) {
        progress_warning(rsbg_record_text(event, "warning"));
        return interrupted;
    }
    double now = progress_clock();
    if (!display.active) {
        on_interrupt(note_interrupt);
        display.active = true;
        display.due = now + 0.5;
    }
    if (now >= display.due) {
        bool terminal = isatty(STDERR_FILENO);
        draw(event, terminal);
        display.due = now + (terminal ? 0.2 : 3);
    }
    return interrupted;
}

void progress_finish(void)
{
    clear_line();
    if (display.active)
        on_interrupt(SIG_DFL);
    display.active = false;
}
