/* Decimal numbers, correctly rounded and the same in every locale: the home of fast_float. */
#ifndef RSBG_IO_DECIMAL_H
#define RSBG_IO_DECIMAL_H

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the longest number at the start of [text, end), and returns where it ends: `text` if there
 * is none. It takes "inf" and "nan", but no leading blank or plus sign. */
const char *number_parse(const char *text, const char *end, double *number);

#ifdef __cplusplus
}
#endif

#endif
