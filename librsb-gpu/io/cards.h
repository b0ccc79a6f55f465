/* Numbers that a Fortran program wrote, so many to a line and each in so many columns. */
#ifndef RSBG_IO_CARDS_H
#define RSBG_IO_CARDS_H

#include "io/text.h"

#include <rsb-gpu.h>

struct cards {
    struct text rest; /* a line end follows it */
    int64_t line;     /* the number of its first line */
};

struct card_format {
    int64_t per_line, width;
    bool needs_point, needs_exponent; /* or Fortran would scale the number, and others would not */
};

/* The next line, without its end. */
struct text cards_next(struct cards *cards);

/* The next format in the text, such as (16I5) or (1P,4D20.12), which it moves past. */
bool card_format_read(struct card_format *format, struct text *text);

/* They start on a new line. `what` names them in a message. */
rsbg_status cards_read(double *numbers, int64_t count, struct cards *cards,
                       struct card_format format, const char *what, rsbg_error *error);

#endif
