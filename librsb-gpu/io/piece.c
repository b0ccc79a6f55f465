#include "io/piece.h"

#include "base/error.h"
#include "io/decimal.h"
#include "matrix/typed.h"

#include <endian.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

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

static const char *authority(const struct header *header)
{
    return header->bare ? "the first number, as there is no %%MatrixMarket banner" : "the banner";
}

static rsbg_status not_a_number(const struct parser *parser, enum reading reading, const char *name,
                                bool whole)
{
    struct excerpt word = excerpt_of(parser->at);
    if (reading == READ_MISSING)
        return FAIL(parser->fault, RSBG_ERROR_FORMAT, "the %s is missing; by %s, each line is '%s'",
                    name, authority(parser->header), shape_of_line(parser->header));
    if (reading == READ_OUT_OF_RANGE)
        return FAIL(parser->fault, RSBG_ERROR_FORMAT, "the %s %s is too large", name, word.text);
    if (strchr(word.text, ','))
        return FAIL(parser->fault, RSBG_ERROR_FORMAT,
                    "'%s' has a comma; write decimals with a point, and blanks between numbers",
                    word.text);
    return FAIL(parser->fault, RSBG_ERROR_FORMAT, "the %s '%s' is not a %snumber%s", name,
                word.text, whole ? "whole " : "", word.remark);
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
                    "'%s' is one word too many; by %s, each line is '%s'",
                    excerpt_of(parser->at).text, authority(header), shape_of_line(header));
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

/* ---- The short cut for lines as programs write them: "ROW COLUMN VALUE" ---- */

/* Up to seven digits and a blank, in one word and with no branch on their number. The digits move
 * to the word's top, and are then joined in pairs, fours and eights. Anything else gives 0. */
static inline uint32_t plain_index(const char **at)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, *at, sizeof word);
    word = le64toh(word) ^ '0' * ones;
    uint64_t others = (word | (word + 6 * ones)) & 0xf0 * ones;
    int digits = __builtin_ctzll(others | 1ULL << 63) / 8;
    if (digits == 0 || (*at)[digits] != ' ')
        return 0;
    *at += digits + 1;
    word <<= 64 - 8 * digits;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    return (uint32_t)(word * 10000 + (word >> 32));
}

/* Stops before the first line that is not plain, or not right. Returns how many it has taken. */
static int64_t parse_plain_lines(struct parser *parser, struct triplets *found, int64_t room)
{
    const struct header *header = parser->header;
    if (header->dense || header->vector || header->field != FIELD_REAL ||
        header->symmetry == SYMMETRY_SKEW)
        return 0;
    const char *end = parser->end, *line = parser->at;
    int64_t first = found->count, count = first;
    for (; count < room && end - line > (int)sizeof(uint64_t[2]); count++) {
        const char *at = line;
        uint32_t row = plain_index(&at) - 1, column = plain_index(&at) - 1;
        if (row >= (uint32_t)header->rows || column >= (uint32_t)header->cols)
            break;
        double value;
        const char *after = number_parse(at, end, &value);
        if (after == at || !is_line_end(*after) || !(fabs(value) <= FLT_MAX))
            break;
        found->rows[count] = (int32_t)row;
        found->columns[count] = (int32_t)column;
        scalar_set(found->type, found->values, count, value);
        line = next_line(after, end);
    }
    parser->at = line;
    found->count = count;
    return count - first;
}

void piece_parse(struct piece *piece, const struct header *header, int64_t room)
{
    struct parser parser = {piece->text.begin, piece->text.end, header, &piece->fault};
    struct triplets found = piece->found;
    int64_t lines = 0;
    found.count = 0;
    piece->fault.status = RSBG_OK;
    for (;; lines++) {
        lines += parse_plain_lines(&parser, &found, room);
        if (parser.at == parser.end || parse_line(&parser, &found, room) != RSBG_OK)
            break;
        parser.at = next_line(parser.at, parser.end);
    }
    piece->found = found;
    piece->lines = lines;
}
