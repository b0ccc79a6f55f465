/* Lines and words in a piece of text that ends with a line end, so that no scan needs a bound. */
#ifndef RSBG_IO_TEXT_H
#define RSBG_IO_TEXT_H

#include <stdbool.h>
#include <stdint.h>

struct text {
    const char *begin, *end;
};

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* The last is Ctrl-Z, with which DOS programs end a file. */
static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\032';
}

/* Whether a line's data stop here, at its end or at a comment. */
static inline bool ends_data(char c)
{
    return is_line_end(c) || c == '%';
}

static inline bool ends_word(char c)
{
    return is_blank(c) || is_line_end(c);
}

static inline const char *skip_blanks(const char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

static inline const char *skip_word(const char *at)
{
    while (!ends_word(*at))
        at++;
    return at;
}

/* Past the next LF, CR or CR LF. */
static inline const char *next_line(const char *at, const char *end)
{
    while (!is_line_end(*at))
        at++;
    return at + 1 + (*at == '\r' && at + 1 < end && at[1] == '\n');
}

/* The word at `at` for a message: cut short, and with a question mark for what is not ASCII. */
struct excerpt {
    char text[44];
    const char *remark; /* to end the message with: it explains those marks, or is empty */
};
struct excerpt excerpt_of(const char *at);

enum reading { READ_OK, READ_MISSING, READ_MALFORMED, READ_OUT_OF_RANGE };

/* Each reads the word at `*at` and, if it is a number, moves on to the next word. Besides C's
 * spellings they take Fortran's, 1.5D+00 and 1.5-100. */
enum reading read_real(const char **at, const char *end, double *number);
/* 7, +7 or 7.0e+00; what 64 bits cannot hold is out of range. */
enum reading read_whole(const char **at, const char *end, int64_t *number);

#endif
