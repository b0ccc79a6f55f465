#include "io/cards.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <inttypes.h>
#include <string.h>

enum { WIDEST_FIELD = 100 };

struct text cards_next(struct cards *cards)
{
    struct text line = {cards->rest.begin, cards->rest.begin};
    while (!is_line_end(*line.end))
        line.end++;
    cards->rest.begin =
        line.end < cards->rest.end ? next_line(line.end, cards->rest.end) : line.end;
    cards->line++;
    return line;
}

static int64_t digits(const char **at, int64_t otherwise)
{
    int64_t number = 0;
    const char *first = *at = skip_blanks(*at);
    for (; **at >= '0' && **at <= '9' && *at - first < 6; ++*at)
        number = 10 * number + (**at - '0');
    number = *at > first ? number : otherwise;
    *at = skip_blanks(*at);
    return number;
}

static bool letter(const char **at, const char *choices)
{
    const bool found = **at && strchr(choices, **at);
    *at += found;
    return found;
}

bool card_format_read(struct card_format *format, struct text *text)
{
    const char *at = memchr(text->begin, '(', (size_t)(text->end - text->begin));
    if (!at || !letter(&at, "("))
        return false;
    *format = (struct card_format){.per_line = digits(&at, 1)};
    if (letter(&at, "Pp")) {
        letter(&at, ",");
        format->needs_exponent = format->per_line;
        format->per_line = digits(&at, 1);
    }
    if (!letter(&at, "IiEeDdFfGg"))
        return false;
    letter(&at, "Ss");
    format->width = digits(&at, 0);
    format->needs_point = letter(&at, ".") && digits(&at, 0);
    if (letter(&at, "Ee"))
        digits(&at, 0);
    text->begin = at;
    return *at == ')' && format->per_line && format->width && format->width <= WIDEST_FIELD;
}

static int64_t count_words(struct text line)
{
    int64_t count = 0;
    for (const char *at = skip_blanks(line.begin); at < line.end; at = skip_blanks(skip_word(at)))
        count++;
    return count;
}

/* As one word that ends a line. Old files have a blank for the plus of an exponent. */
static size_t copy_field(char word[WIDEST_FIELD + 2], struct text field)
{
    size_t length = 0;
    while (field.end > field.begin && is_blank(field.end[-1]))
        field.end--;
    for (const char *at = skip_blanks(field.begin); at < field.end && length <= WIDEST_FIELD; at++)
        word[length++] = (char)(!is_blank(*at) ? *at : strchr("EeDd", at[-1]) ? '+' : '_');
    word[length] = '\n';
    return length;
}

static bool has_any(const char *word, size_t length, const char *letters)
{
    for (size_t n = 1; n < length; n++)
        if (strchr(letters, word[n]))
            return true;
    return false;
}

/* NULL, or what is wrong. */
static const char *read_field(double *number, const char *word, size_t length,
                              struct card_format format)
{
    const char *at = word;
    const enum reading reading = read_real(&at, word + length + 1, number);
    if (reading != READ_OK || length > WIDEST_FIELD)
        return reading == READ_OUT_OF_RANGE ? "is too large" : "is not a number";
    if (*number == 0 || has_any(word, length, "Nn"))
        return NULL;
    if (format.needs_point && !memchr(word, '.', length))
        return "has no decimal point, so that its format would scale it; write it with one";
    if (format.needs_exponent && !has_any(word, length, "EeDdQq+-"))
        return "has no exponent, so that its format would scale it; write it with one";
    return NULL;
}

/* Full fields touch, and so must be cut by their width. But some writers miscount that, and keep
 * blanks between their numbers. */
static rsbg_status read_line(double *numbers, int64_t count, struct cards *cards,
                             struct card_format format, const char *what, rsbg_error *error)
{
    const struct text line = cards_next(cards);
    const bool spaced = count_words(line) == count;
    struct text field = {line.begin, line.begin};
    for (int64_t n = 0; n < count; n++) {
        char word[WIDEST_FIELD + 2];
        field.begin = spaced ? skip_blanks(field.end) : field.end;
        field.end = spaced ? skip_word(field.begin)
                           : field.begin + min64(format.width, line.end - field.begin);
        const size_t length = copy_field(word, field);
        const char *fault = read_field(&numbers[n], word, length, format);
        if (!length)
            return FAIL(error, RSBG_ERROR_FORMAT,
                        "line %" PRId64 ": %" PRId64 " %s are due, and it has %" PRId64
                        "; the file is truncated, or its header is wrong",
                        cards->line - 1, count, what, n);
        if (fault)
            return FAIL(error, RSBG_ERROR_FORMAT, "line %" PRId64 ": among the %s, '%s' %s",
                        cards->line - 1, what, excerpt_of(word).text, fault);
    }
    return RSBG_OK;
}

rsbg_status cards_read(double *numbers, int64_t count, struct cards *cards,
                       struct card_format format, const char *what, rsbg_error *error)
{
    for (int64_t done = 0; done < count; done += format.per_line)
        TRY(read_line(numbers + done, min64(format.per_line, count - done), cards, format, what,
                      error));
    return RSBG_OK;
}
