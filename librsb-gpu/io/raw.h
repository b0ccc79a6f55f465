/* An array as a binary file holds it: of any type and byte order, and not aligned. */
#ifndef RSBG_IO_RAW_H
#define RSBG_IO_RAW_H

#include <stdbool.h>
#include <stdint.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct raw_array {
    const char *data;
    const char *imaginary; /* the first of those parts, or NULL */
    int64_t count;
    char kind;  /* 'i' for signed integers, 'u' for unsigned ones, and 'f' */
    int size;   /* of a number or a part, in bytes: up to 8, and for 'f' at least 4 */
    int stride; /* from one to the next */
    bool big_endian;
};

/* Of a kind other than 'f'. One that is past INT64_MAX comes out negative. */
int64_t raw_integer(const struct raw_array *numbers, int64_t index);
double _Complex raw_value(const struct raw_array *numbers, int64_t index);

#endif
