/* Matrix Market. The file goes by in blocks; threads parse a piece of each, and append what they
 * found in order. */
#include "io/readers.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "io/piece.h"
#include "machine/team.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_PIECE_BYTES = 1 << 14 };

struct reader {
    struct source *source;
    struct header header;
    struct entries *found;
    struct piece *pieces;
    int64_t places[MOST_PIECES + 1]; /* of the pieces' entries among all */
    int threads;
    const rsbg_options *options;
    rsbg_error *error;
};

static rsbg_status cut_pieces(struct reader *reader, int count)
{
    struct text block = reader->source->block;
    const char *begin = block.begin;
    for (int i = 0; i < count; i++) {
        const char *near = block.begin + share_start(block.end - block.begin, i + 1, count) - 1;
        struct piece *piece = &reader->pieces[i];
        piece->text = (struct text){begin, near < begin ? begin : next_line(near, block.end)};
        piece->found.type = reader->found->all.type;
        if (!triplets_reserve(&piece->found, piece_most_entries(piece->text)))
            return OUT_OF_MEMORY(reader->error, "parsing");
        begin = piece->text.end;
    }
    return RSBG_OK;
}

/* Gives each piece its place among the entries, unless it has a fault. A piece that goes past the
 * declared count is parsed again, to learn at which line. */
static rsbg_status place_pieces(struct reader *reader, int count)
{
    int64_t *places = reader->places;
    places[0] = reader->found->all.count;
    for (int i = 0; i < count; i++) {
        struct piece *piece = &reader->pieces[i];
        int64_t room = reader->header.entries - places[i];
        if (piece->found.count >= room)
            piece_parse(piece, &reader->header, room);
        const struct mark start = {places[i], reader->source->line};
        reader->source->line += piece->lines;
        if (piece->fault.status != RSBG_OK)
            return FAIL(reader->error, piece->fault.status, "line %" PRId64 ": %s",
                        reader->source->line, piece->fault.message);
        if (reader->header.symmetry != SYMMETRY_GENERAL &&
            !lines_note(&reader->found->lines, piece->text, start,
                        piece->lines == piece->found.count))
            return OUT_OF_MEMORY(reader->error, "parsing");
        places[i + 1] = places[i] + piece->found.count;
    }
    return RSBG_OK;
}

static void parse(const void *context, int piece, __attribute__((unused)) int pieces)
{
    const struct reader *reader = context;
    piece_parse(&reader->pieces[piece], &reader->header, INT64_MAX);
}

static void append(const void *context, int piece, __attribute__((unused)) int pieces)
{
    const struct reader *reader = context;
    const struct triplets *all = &reader->found->all, *found = &reader->pieces[piece].found;
    int64_t place = reader->places[piece];
    size_t count = (size_t)found->count, size = type_size(all->type);
    memcpy(all->rows + place, found->rows, count * sizeof *all->rows);
    memcpy(all->columns + place, found->columns, count * sizeof *all->columns);
    memcpy((char *)all->values + (size_t)place * size, found->values, count * size);
}

static rsbg_status read_block(struct reader *reader)
{
    struct text block = reader->source->block;
    int count = (int)clamp64((block.end - block.begin) / LEAST_PIECE_BYTES, 1, reader->threads);
    TRY(cut_pieces(reader, count));
    team_share(count, parse, reader);
    TRY(place_pieces(reader, count));
    if (!triplets_reserve(&reader->found->all, reader->places[count]))
        return OUT_OF_MEMORY(reader->error, "the file's entries");
    team_share(count, append, reader);
    reader->found->all.count = reader->places[count];
    return RSBG_OK;
}

static rsbg_status read_entries(struct reader *reader)
{
    const struct header *header = &reader->header;
    double start = clock_seconds();
    TRY(read_block(reader));
    while (!reader->source->exhausted) {
        double done = (double)reader->found->all.count / (double)max64(header->entries, 1);
        TRY(progress_report(reader->options, "reading", done, start, reader->error));
        TRY(source_advance(reader->source, reader->error));
        TRY(read_block(reader));
    }
    if (reader->found->all.count < header->entries && !header->bare)
        return FAIL(
            reader->error, RSBG_ERROR_FORMAT,
            "line %" PRId64 " declares %" PRId64 " entries, but the file ends at line %" PRId64
            " after %" PRId64 "; it is truncated, or the count is wrong",
            header->size_line, header->entries, reader->source->line - 1, reader->found->all.count);
    return RSBG_OK;
}

static rsbg_status set_size(struct reader *reader)
{
    struct header *header = &reader->header;
    const int64_t count = reader->found->all.count;
    rsbg_error cause;
    if (entries_set_size(reader->found, header->bare ? count : header->rows, header->cols, count,
                         &cause) != RSBG_OK)
        return FAIL(reader->error, cause.status, "line %" PRId64 ": %s", header->size_line,
                    cause.message);
    header->rows = reader->found->rows;
    reader->found->symmetry = header->symmetry;
    return RSBG_OK;
}

/* Gives the values of an array their places, and drops the zeros. */
static void locate_array(struct triplets *all, const struct header *header)
{
    int64_t kept = 0, k = 0;
    for (int32_t column = 0; k < all->count; column++) {
        int32_t first = header->symmetry == SYMMETRY_SKEW ? column + 1 : column;
        for (int32_t row = header->symmetry == SYMMETRY_GENERAL ? 0 : first; row < header->rows;
             row++) {
            double _Complex value = scalar_get(all->type, all->values, k++);
            all->rows[kept] = row;
            all->columns[kept] = column;
            scalar_set(all->type, all->values, kept, value);
            kept += value != 0;
        }
    }
    all->count = kept;
}

static rsbg_status read_file(struct reader *reader)
{
    TRY(header_read(&reader->header, reader->source, reader->error));
    TRY(entries_choose_type(reader->found, reader->header.field == FIELD_COMPLEX, reader->error));
    TRY(read_entries(reader));
    TRY(set_size(reader));
    if (reader->header.dense)
        locate_array(&reader->found->all, &reader->header);
    return RSBG_OK;
}

rsbg_status market_parse(struct entries *found, struct source *source, const rsbg_options *options,
                         int threads, rsbg_error *error)
{
    struct reader reader = {source, .found = found, .threads = threads, options, error};
    if (!(reader.pieces = allocate_zeroed(threads, sizeof *reader.pieces)))
        return OUT_OF_MEMORY(error, "parsing");
    const rsbg_status status = read_file(&reader);
    for (int i = 0; i < threads; i++)
        triplets_destroy(&reader.pieces[i].found);
    free(reader.pieces);
    return status;
}
