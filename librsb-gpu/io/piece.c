#include "io/piece.h"

#include "base/error.h"
#include "matrix/typed.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool triplets_reserve(struct triplets *triplets, int64_t count)
{
    int64_t row_capacity = triplets->capacity, column_capacity = triplets->capacity;
    return reserve(&triplets->rows, &row_capacity, count, sizeof(int32_t)) &&
           reserve(&triplets->columns, &column_capacity, count, sizeof(int32_t)) &&
           reserve(&triplets->values, &triplets->capacity, count, type_size(triplets->type));
}

void triplets_destroy(struct triplets *triplets)
{
    free(triplets->rows);
    free(triplets->columns);
    free(triplets->values);
}

struct parser {
    const char *at, *end;
    const struct header *header;
    rsbg_error *fault;
};

static const char *shape_of_line(const struct header *header)
{
    static const char *const shapes[3][3] = {
        {"ROW COLUMN", "ROW COLUMN VALUE", "ROW COLUMN REAL IMAGINARY"},
        {"ROW", "ROW VALUE", "ROW REAL IMAGINARY"},
        {"", "VALUE", "REAL IMAGINARY"}};
    return shapes[header->dense ? 2 : header->vector][header->field];
}

static rsbg_status not_a_number(const struct parser *parser, enum reading reading, const char *name,
                                bool whole)
{
    struct excerpt word = excerpt_of(parser->at);
    if (reading == READ_MISSING)
        return FAIL(parser->fault, RSBG_ERROR_FORMAT,
                    "the %s is missing; by the banner, each line is '%s'", name,
                    shape_of_line(parser->header));
    if (reading == READ_OUT_OF_RANGE)
        return FAIL(parser->fault, RSBG_ERROR_FORMAT, "the %s %s is too large", name, word.text);
    if (strchr(word.text, ','))
        return FAIL(parser->fault, RSBG_ERROR_FORMAT,
                    "'%s' has a comma; write decimals with a point, and blanks between numbers",
                    word.text);
    return FAIL(parser->fault, RSBG_ERROR_FORMAT, "the %s '%s' is not a %snumber%s", name,
                word.text, whole ? "whole " : "",
                strchr(word.text, '?') ? "; '?' stands for a byte that is not printable ASCII"
                                       : "");
}

static inline rsbg_status parse_index(struct parser *parser, const char *name, int32_t size,
                                      int32_t *index)
{
    int64_t number;
    enum reading reading = read_whole(&parser->at, parser->end, &number);
    if (reading != READ_OK)
        return not_a_number(parser, reading, name, true);
    if (number < 1)
        return FAIL(parser->fault, RSBG_ERROR_FORMAT,
                    "the %s is %" PRId64 ", but Matrix Market counts from 1", name, number);
    if (number > size)
        return FAIL(parser->fault, RSBG_ERROR_FORMAT,
                    "the %s is %" PRId64 ", but the size line declares %d by %d", name, number,
                    parser->header->rows, parser->header->cols);
    *index = (int32_t)(number - 1);
    return RSBG_OK;
}

static inline rsbg_status parse_real(struct parser *parser, const char *name, rsbg_type type,
                                     double *number)
{
    const char *word = parser->at;
    enum reading reading = read_real(&parser->at, parser->end, number);
    if (reading != READ_OK)
        return not_a_number(parser, reading, name, false);
    if (type_is_single(type) && isinf((float)*number) && isfinite(*number))
        return FAIL(parser->fault, RSBG_ERROR_FORMAT,
                    "the %s %s is too large for single precision; read the file as double", name,
                    excerpt_of(word).text);
    return RSBG_OK;
}

static rsbg_status parse_entry(struct parser *parser, struct triplets *found)
{
    const struct header *header = parser->header;
    int32_t row = 0, column = 0;
    double real = 1, imaginary = 0;
    if (!header->dense)
        TRY(parse_index(parser, "row", header->rows, &row));
    if (!header->dense && !header->vector)
        TRY(parse_index(parser, "column", header->cols, &column));
    if (header->field != FIELD_PATTERN)
        TRY(parse_real(parser, "value", found->type, &real));
    if (header->field == FIELD_COMPLEX)
        TRY(parse_real(parser, "imaginary part", found->type, &imaginary));
    if (!ends_data(*parser->at))
        return FAIL(parser->fault, RSBG_ERROR_FORMAT,
                    "'%s' is one word too many; by the banner, each line is '%s'",
                    excerpt_of(parser->at).text, shape_of_line(header));
    if (header->symmetry == SYMMETRY_SKEW && !header->dense && row == column &&
        (real != 0 || imaginary != 0))
        return FAIL(parser->fault, RSBG_ERROR_FORMAT,
                    "a skew-symmetric matrix has only zeros on its diagonal");
    found->rows[found->count] = row;
    found->columns[found->count] = column;
    scalar_set(found->type, found->values, found->count++, complex_of(real, imaginary));
    return RSBG_OK;
}

static rsbg_status parse_line(struct parser *parser, struct triplets *found, int64_t room)
{
    parser->at = skip_blanks(parser->at);
    if (ends_data(*parser->at))
        return RSBG_OK;
    if (found->count == room)
        return FAIL(parser->fault, RSBG_ERROR_FORMAT,
                    "the file goes on after the %" PRId64 " entries that line %" PRId64 " declares",
                    parser->header->entries, parser->header->size_line);
    return parse_entry(parser, found);
}

void piece_parse(struct piece *piece, const struct header *header, int64_t room)
{
    struct parser parser = {piece->text.begin, piece->text.end, header, &piece->fault};
    struct triplets found = piece->found;
    int64_t lines = 0;
    found.count = 0;
    piece->fault.status = RSBG_OK;
    for (; parser.at < parser.end && parse_line(&parser, &found, room) == RSBG_OK; lines++)
        parser.at = next_line(parser.at, parser.end);
    piece->found = found;
    piece->lines = lines;
}
