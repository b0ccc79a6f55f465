#include "io/text.h"

#include "io/decimal.h"

#include <math.h>
#include <string.h>

enum { LONGEST_FORTRAN_NUMBER = 128 };

struct excerpt excerpt_of(const char *at)
{
    struct excerpt excerpt = {.remark = ""};
    size_t length = 0;
    for (; !ends_word(at[length]) && length + sizeof "..." < sizeof excerpt.text; length++) {
        bool printable = at[length] > ' ' && at[length] <= '~';
        excerpt.text[length] = (char)(printable ? at[length] : '?');
        if (!printable)
            excerpt.remark = "; '?' stands for a byte that is not printable ASCII, as in a "
                             "no-break space or a typographic minus";
    }
    if (!ends_word(at[length]))
        memcpy(excerpt.text + length, "...", sizeof "...");
    return excerpt;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Fortran marks an exponent with D or Q, and one of three digits with its sign alone. Returns
 * where the number ends, or NULL. */
static const char *parse_fortran(const char *word, const char *marker, double *number)
{
    const char *end = skip_word(marker);
    size_t mantissa = (size_t)(marker - word);
    bool lettered = *marker && strchr("DdQq", *marker);
    bool bare =
        (*marker == '+' || *marker == '-') && end - marker == 4 && memchr(word, '.', mantissa);
    if (!(lettered || bare) || end - word >= LONGEST_FORTRAN_NUMBER)
        return NULL;
    char respelled[LONGEST_FORTRAN_NUMBER];
    size_t exponent = (size_t)(end - marker) - lettered;
    memcpy(respelled, word, mantissa);
    respelled[mantissa] = 'e';
    memcpy(respelled + mantissa + 1, marker + lettered, exponent);
    const char *respelled_end = respelled + mantissa + 1 + exponent;
    return number_parse(respelled, respelled_end, number) == respelled_end ? end : NULL;
}

enum reading read_real(const char **at, const char *end, double *number)
{
    if (ends_data(**at))
        return READ_MISSING;
    const char *word = *at + (**at == '+' && (*at)[1] != '-');
    const char *after = number_parse(word, end, number);
    if (after == word || (!ends_word(*after) && !(after = parse_fortran(word, after, number))))
        return READ_MALFORMED;
    if (isinf(*number) && is_digit(after[-1]))
        return READ_OUT_OF_RANGE;
    *at = skip_blanks(after);
    return READ_OK;
}

enum reading read_whole(const char **at, const char *end, int64_t *number)
{
    const char *digit = *at;
    for (*number = 0; is_digit(*digit) && digit - *at < 18; digit++)
        *number = 10 * *number + (*digit - '0');
    if (digit > *at && ends_word(*digit)) {
        *at = skip_blanks(digit);
        return READ_OK;
    }
    const char *next = *at;
    double real;
    enum reading reading = read_real(&next, end, &real);
    if (reading != READ_OK)
        return reading;
    if (!isfinite(real) || real != floor(real))
        return READ_MALFORMED;
    if (fabs(real) >= 0x1p63)
        return READ_OUT_OF_RANGE;
    *number = (int64_t)real;
    *at = next;
    return READ_OK;
}
