/* Harwell-Boeing and Rutherford-Boeing: a title; counts of lines; a type such as RSA, and the
 * sizes; three formats; a line on the right-hand sides, if there are any; then column starts, rows
 * and values, counted from 1. RBio would not do: it needs blanks between the numbers. */
#include "io/readers.h"

#include "base/error.h"
#include "base/memory.h"
#include "io/cards.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum part { STARTS, ROWS, VALUES, PART_COUNT };

struct boeing {
    struct cards cards;
    int64_t rows, cols, entries;
    int64_t counts[PART_COUNT];
    struct card_format formats[PART_COUNT];
    bool pattern, imaginary;
};

static bool has_right_hand_sides(struct text line)
{
    const char *at = skip_blanks(line.begin);
    int64_t lines = 0;
    for (int n = 0; n < 5; n++)
        if (read_whole(&at, line.end + 1, &lines) != READ_OK)
            return false;
    return lines > 0;
}

static rsbg_status read_sizes(struct boeing *b, struct entries *found, rsbg_error *error)
{
    const struct text line = cards_next(&b->cards);
    const char *type = line.begin, *at = skip_blanks(type + 3);
    if (strchr("Ee", type[2]))
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "line 3: this Harwell-Boeing file lists elements, and only assembled matrices "
                    "are read");
    if (read_whole(&at, line.end + 1, &b->rows) || read_whole(&at, line.end + 1, &b->cols) ||
        read_whole(&at, line.end + 1, &b->entries) || b->entries < 0)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "line 3: a Harwell-Boeing file has its rows, columns and entries here");
    b->pattern = strchr("PpQq", type[0]);
    b->imaginary = strchr("Cc", type[0]);
    found->symmetry = strchr("Ss", type[1])   ? SYMMETRY_SYMMETRIC
                      : strchr("Hh", type[1]) ? SYMMETRY_HERMITIAN
                      : strchr("Zz", type[1]) ? SYMMETRY_SKEW
                                              : SYMMETRY_GENERAL;
    if (found->symmetry != SYMMETRY_GENERAL && b->rows != b->cols)
        return FAIL(error, RSBG_ERROR_FORMAT, "line 3: a %s matrix must be square",
                    symmetry_names[found->symmetry]);
    return entries_set_size(found, b->rows, b->cols, b->entries, error);
}

static rsbg_status read_header(struct boeing *b, struct entries *found, rsbg_error *error)
{
    cards_next(&b->cards);
    const bool fifth_line = has_right_hand_sides(cards_next(&b->cards));
    TRY(read_sizes(b, found, error));
    const int64_t bytes = b->cards.rest.end - b->cards.rest.begin;
    if (b->cols > bytes || b->entries > bytes)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "line 3 declares %" PRId64 " columns and %" PRId64
                    " entries, but the file is too short; it is truncated, or a count is wrong",
                    b->cols, b->entries);
    b->counts[STARTS] = b->cols + 1;
    b->counts[ROWS] = b->entries;
    b->counts[VALUES] = b->pattern ? 0 : b->entries << b->imaginary;
    struct text line = cards_next(&b->cards);
    for (enum part part = 0; part < PART_COUNT; part++)
        if (b->counts[part] && !card_format_read(&b->formats[part], &line))
            return FAIL(error, RSBG_ERROR_FORMAT,
                        "line 4: format %d is not like (16I5) or (1P,4E20.12)", part + 1);
    if (fifth_line)
        cards_next(&b->cards);
    return RSBG_OK;
}

/* In place, from 0. What is no index becomes -1. */
static struct raw_array as_indices(double *numbers, int64_t count)
{
    for (int64_t k = 0; k < count; k++) {
        const double read = numbers[k];
        const int64_t index =
            read >= 1 && read < 0x1p53 && read == floor(read) ? (int64_t)read - 1 : -1;
        memcpy(&numbers[k], &index, sizeof index);
    }
    return (struct raw_array){(char *)numbers, NULL, count, 'i', 8, 8, HOST_IS_BIG_ENDIAN};
}

static rsbg_status read_arrays(struct boeing *b, struct entries *found, double *room,
                               rsbg_error *error)
{
    static const char *const names[] = {"column starts", "row indices", "values"};
    static const double one = 1;
    double *parts[] = {room, room + b->counts[STARTS], room + b->counts[STARTS] + b->entries};
    for (enum part part = 0; part < PART_COUNT; part++)
        TRY(cards_read(parts[part], b->counts[part], &b->cards, b->formats[part], names[part],
                       error));
    if (parts[STARTS][b->cols] != (double)b->entries + 1)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "the column starts end at %.0f, which does not suit the %" PRId64
                    " entries of line 3",
                    parts[STARTS][b->cols], b->entries);
    const char *values = (const char *)(b->pattern ? &one : parts[VALUES]);
    const struct by_lines arrays = {true,
                                    1,
                                    1,
                                    as_indices(parts[STARTS], b->counts[STARTS]),
                                    as_indices(parts[ROWS], b->entries),
                                    {values, b->imaginary ? values + 8 : NULL, b->entries, 'f', 8,
                                     b->pattern ? 0 : 8 << b->imaginary, HOST_IS_BIG_ENDIAN}};
    TRY(entries_begin(found, b->rows, b->cols, &arrays.values, error));
    return entries_add_lines(found, &arrays, error);
}

rsbg_status boeing_parse(struct entries *found, struct text file, rsbg_error *error)
{
    struct boeing b = {.cards = {file, 1}};
    TRY(read_header(&b, found, error));
    double *room = allocate(b.counts[STARTS] + b.counts[ROWS] + b.counts[VALUES], sizeof *room);
    const rsbg_status status =
        room ? read_arrays(&b, found, room, error) : OUT_OF_MEMORY(error, "the file's entries");
    free(room);
    return status;
}
