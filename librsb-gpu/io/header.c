#include "io/header.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <inttypes.h>
#include <string.h>

struct keyword {
    const char *word;
    int meaning;
};

static const struct banner_part {
    const char *name, *choices;
    struct keyword keywords[7];
} banner_parts[] = {
    {"object", "matrix or vector", {{"matrix", false}, {"vector", true}}},
    {"format", "coordinate or array", {{"coordinate", false}, {"array", true}}},
    {"field",
     "real, integer, complex or pattern",
     {{"real", FIELD_REAL},
      {"double", FIELD_REAL},
      {"integer", FIELD_REAL},
      {"unsigned-integer", FIELD_REAL},
      {"complex", FIELD_COMPLEX},
      {"pattern", FIELD_PATTERN}}},
    {"symmetry",
     "general, symmetric, skew-symmetric or hermitian",
     {{"general", SYMMETRY_GENERAL},
      {"symmetric", SYMMETRY_SYMMETRIC},
      {"hermitian", SYMMETRY_HERMITIAN},
      {"skew-symmetric", SYMMETRY_SKEW}}},
};

/* Where the text goes on after these letters in any case, or NULL. Not strncasecmp, for which I and
 * i differ in a Turkish locale. */
static const char *past(const char *at, const char *lower_case)
{
    for (; *lower_case; at++, lower_case++)
        if ((*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *lower_case)
            return NULL;
    return at;
}

static bool is_word(const char *at, const char *lower_case)
{
    at = past(at, lower_case);
    return at && ends_word(*at);
}

/* Where the banner's keywords start, or NULL if this line is not the banner. */
static const char *banner_keywords(const char *at)
{
    if (*at != '%')
        return NULL;
    while (*at == '%')
        at++;
    at = past(skip_blanks(at), "matrixmarket");
    return at && (ends_word(*at) || *at & 0x80) ? skip_blanks(at) : NULL;
}

static void pass_line(struct source *source)
{
    source->block.begin = next_line(source->block.begin, source->block.end);
    source->line++;
}

/* Finds the next line with data or, if asked, the banner. `*at` is NULL at the end of the file. */
static rsbg_status find_line(const char **at, struct source *source, bool banner, rsbg_error *error)
{
    for (;; pass_line(source)) {
        if (source->block.begin == source->block.end)
            TRY(source_advance(source, error));
        *at = source->block.begin == source->block.end ? NULL : skip_blanks(source->block.begin);
        if (!*at || !ends_data(**at) || (banner && banner_keywords(*at)))
            return RSBG_OK;
    }
}

static rsbg_status read_keyword(int *meaning, const char **at, const struct banner_part *part,
                                int64_t line, rsbg_error *error)
{
    for (const struct keyword *keyword = part->keywords; keyword->word; keyword++) {
        if (is_word(*at, keyword->word)) {
            *meaning = keyword->meaning;
            *at = skip_blanks(skip_word(*at));
            return RSBG_OK;
        }
    }
    if (ends_data(**at))
        return FAIL(error, RSBG_ERROR_FORMAT, "line %" PRId64 ": the banner lacks its %s: add %s",
                    line, part->name, part->choices);
    return FAIL(error, RSBG_ERROR_FORMAT, "line %" PRId64 ": the banner's %s is '%s', not %s%s",
                line, part->name, excerpt_of(*at).text, part->choices, excerpt_of(*at).remark);
}

static bool starts_number(const char *at)
{
    return (*at && strchr("0123456789+-.", *at)) || is_word(at, "nan") || is_word(at, "inf");
}

/* With no banner. Such files have their comments after a #. */
static rsbg_status read_bare(struct header *header, struct source *source, const char *at,
                             rsbg_error *error)
{
    while (at && *at == '#') {
        pass_line(source);
        TRY(find_line(&at, source, false, error));
    }
    const bool numeric = at && starts_number(at);
    const size_t length = numeric ? (size_t)(skip_word(at) - at) : 0;
    if (numeric && ends_data(*skip_blanks(at + length)) && !memchr(at, ',', length)) {
        *header =
            (struct header){true, true, true, FIELD_REAL, .cols = 1, INT64_MAX / 2, source->line};
        return RSBG_OK;
    }
    return FAIL(error, RSBG_ERROR_FORMAT,
                "line %" PRId64 ": %s; a Matrix Market file starts with a line such as "
                "'%%%%MatrixMarket matrix coordinate real general'%s",
                source->line,
                numeric          ? "this is an edge list or a table of numbers, with no banner"
                : source->filled ? "the banner is missing"
                                 : "the file is empty",
                numeric ? " (for edges alone, 'pattern'), then has 'ROWS COLUMNS ENTRIES', counts "
                          "from 1, and has no commas. A vector may be one number on each line"
                        : "");
}

static rsbg_status read_banner(struct header *header, struct source *source, rsbg_error *error)
{
    const char *first;
    TRY(find_line(&first, source, true, error));
    const char *at = first ? banner_keywords(first) : NULL;
    if (!at)
        return read_bare(header, source, first, error);
    int meanings[COUNT_OF(banner_parts)];
    for (int part = 0; part < COUNT_OF(banner_parts); part++)
        TRY(read_keyword(&meanings[part], &at, &banner_parts[part], source->line, error));
    *header = (struct header){.vector = meanings[0],
                              .dense = meanings[1],
                              .field = (enum field)meanings[2],
                              .symmetry = (enum symmetry)meanings[3]};
    if (!ends_data(*at))
        return FAIL(error, RSBG_ERROR_FORMAT, "line %" PRId64 ": '%s' has no place in the banner",
                    source->line, excerpt_of(at).text);
    if (header->dense && header->field == FIELD_PATTERN)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "line %" PRId64 ": an array has values, so its field cannot be pattern",
                    source->line);
    pass_line(source);
    return RSBG_OK;
}

static rsbg_status misshapen_sizes(const struct header *header, rsbg_error *error)
{
    return FAIL(error, RSBG_ERROR_FORMAT,
                "line %" PRId64 ": the size line of this %s file must be '%s%s', in whole numbers",
                header->size_line, header->dense ? "array" : "coordinate",
                header->vector ? "ROWS" : "ROWS COLUMNS", header->dense ? "" : " ENTRIES");
}

static rsbg_status read_size(int64_t *size, const char **at, const char *end, const char *name,
                             int64_t limit, const struct header *header, rsbg_error *error)
{
    const char *word = *at;
    enum reading reading = read_whole(at, end, size);
    if (reading == READ_OUT_OF_RANGE || (reading == READ_OK && *size > limit))
        return FAIL(error, RSBG_ERROR_LIMIT,
                    "line %" PRId64 ": %s %s are past the limit of %" PRId64, header->size_line,
                    excerpt_of(word).text, name, limit);
    if (reading == READ_MALFORMED)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "line %" PRId64 ": the size line has '%s' for its %s; write whole numbers with "
                    "blanks between them, and start a comment with %%%s",
                    header->size_line, excerpt_of(word).text, name, excerpt_of(word).remark);
    return reading == READ_OK && *size >= 0 ? RSBG_OK : misshapen_sizes(header, error);
}

static int64_t values_in_array(enum symmetry symmetry, int64_t rows, int64_t cols)
{
    if (symmetry == SYMMETRY_GENERAL)
        return rows * cols;
    return rows * (symmetry == SYMMETRY_SKEW ? rows - 1 : rows + 1) / 2;
}

static rsbg_status read_sizes(struct header *header, struct source *source, rsbg_error *error)
{
    const char *at;
    TRY(find_line(&at, source, false, error));
    if (!at)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "the file ends at line %" PRId64 ", before its size line", source->line - 1);
    const char *end = source->block.end;
    int64_t rows, cols = 1;
    header->size_line = source->line;
    TRY(read_size(&rows, &at, end, "rows", INT32_MAX, header, error));
    if (!header->vector)
        TRY(read_size(&cols, &at, end, "columns", INT32_MAX, header, error));
    header->entries = values_in_array(header->symmetry, rows, cols);
    if (!header->dense)
        TRY(read_size(&header->entries, &at, end, "entries", INT64_MAX / 2, header, error));
    if (!ends_data(*at))
        return misshapen_sizes(header, error);
    header->rows = (int32_t)rows;
    header->cols = (int32_t)cols;
    pass_line(source);
    return RSBG_OK;
}

rsbg_status header_read(struct header *header, struct source *source, rsbg_error *error)
{
    TRY(read_banner(header, source, error));
    if (header->bare)
        return RSBG_OK;
    TRY(read_sizes(header, source, error));
    if (header->symmetry != SYMMETRY_GENERAL && header->rows != header->cols)
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "line %" PRId64 ": a %s matrix must be square, not %d by %d", header->size_line,
                    symmetry_names[header->symmetry], header->rows, header->cols);
    return RSBG_OK;
}
