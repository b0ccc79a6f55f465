/* The file goes by in blocks. Threads parse a piece of each, and append what they found in order.
 */
#include "io/market.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/error.h"
#include "io/lines.h"
#include "io/piece.h"
#include "machine/team.h"
#include "matrix/import.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 1 << 19, LEAST_PIECE_BYTES = 1 << 14, MOST_PIECES = 64 };

struct reader {
    struct source source;
    struct header header;
    const char *name;
    struct triplets all;
    struct lines lines;
    struct piece *pieces;
    int64_t places[MOST_PIECES + 1]; /* of the pieces' entries among all */
    int threads;
    const rsbg_options *options;
    rsbg_error *error;
};

static rsbg_status choose_type(rsbg_type *type, const struct reader *reader)
{
    bool imaginary = reader->header.field == FIELD_COMPLEX;
    *type = type_among(reader->options->types, imaginary);
    if (type_is_complex(*type) || !imaginary)
        return RSBG_OK;
    return FAIL(reader->error, RSBG_ERROR_FORMAT,
                "the file is complex, and a real type would lose its imaginary parts; "
                "choose %s or %s",
                type_names[RSBG_DOUBLE_COMPLEX], type_names[RSBG_FLOAT_COMPLEX]);
}

static rsbg_status cut_pieces(struct reader *reader, int count)
{
    struct text block = reader->source.block;
    const char *begin = block.begin;
    for (int i = 0; i < count; i++) {
        const char *near = block.begin + share_start(block.end - block.begin, i + 1, count) - 1;
        struct piece *piece = &reader->pieces[i];
        piece->text = (struct text){begin, near < begin ? begin : next_line(near, block.end)};
        piece->found.type = reader->all.type;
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
    places[0] = reader->all.count;
    for (int i = 0; i < count; i++) {
        struct piece *piece = &reader->pieces[i];
        int64_t room = reader->header.entries - places[i];
        if (piece->found.count >= room)
            piece_parse(piece, &reader->header, room);
        const struct mark start = {places[i], reader->source.line};
        reader->source.line += piece->lines;
        if (piece->fault.status != RSBG_OK)
            return FAIL(reader->error, piece->fault.status, "line %" PRId64 ": %s",
                        reader->source.line, piece->fault.message);
        if (reader->header.symmetry != SYMMETRY_GENERAL &&
            !lines_note(&reader->lines, piece->text, start, piece->lines == piece->found.count))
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
    const struct triplets *all = &reader->all, *found = &reader->pieces[piece].found;
    int64_t place = reader->places[piece];
    size_t count = (size_t)found->count, size = type_size(all->type);
    memcpy(all->rows + place, found->rows, count * sizeof *all->rows);
    memcpy(all->columns + place, found->columns, count * sizeof *all->columns);
    memcpy((char *)all->values + (size_t)place * size, found->values, count * size);
}

static rsbg_status read_block(struct reader *reader)
{
    struct text block = reader->source.block;
    int count = (int)clamp64((block.end - block.begin) / LEAST_PIECE_BYTES, 1, reader->threads);
    TRY(cut_pieces(reader, count));
    team_share(count, parse, reader);
    TRY(place_pieces(reader, count));
    if (!triplets_reserve(&reader->all, reader->places[count]))
        return OUT_OF_MEMORY(reader->error, "the file's entries");
    team_share(count, append, reader);
    reader->all.count = reader->places[count];
    return RSBG_OK;
}

static rsbg_status read_entries(struct reader *reader)
{
    const struct header *header = &reader->header;
    double start = clock_seconds();
    TRY(read_block(reader));
    while (!reader->source.exhausted) {
        double done = (double)reader->all.count / (double)max64(header->entries, 1);
        TRY(progress_report(reader->options, "reading", done, start, reader->error));
        TRY(source_advance(&reader->source, reader->error));
        TRY(read_block(reader));
    }
    if (reader->all.count < header->entries)
        return FAIL(reader->error, RSBG_ERROR_FORMAT,
                    "line %" PRId64 " declares %" PRId64
                    " entries, but the file ends at line %" PRId64 " after %" PRId64
                    "; it is truncated, or the count is wrong",
                    header->size_line, header->entries, reader->source.line - 1, reader->all.count);
    return RSBG_OK;
}

static rsbg_status check_dimensions(const struct header *header, rsbg_error *error)
{
    int64_t limit = FREE_DIMENSION + DIMENSION_PER_ENTRY * header->entries;
    if (max64(header->rows, header->cols) <= limit)
        return RSBG_OK;
    return FAIL(error, RSBG_ERROR_LIMIT,
                "line %" PRId64 ": %d by %d is past the limit of %" PRId64
                " rows or columns for a file with %" PRId64
                " entries; renumber the matrix without its empty rows and columns",
                header->size_line, header->rows, header->cols, limit, header->entries);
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

static void warn_of_doubts(const rsbg_matrix *matrix, const struct reader *reader)
{
    if (matrix->symmetry != matrix->declared)
        progress_warn(reader->options,
                      "%s: the matrix is declared Hermitian, but its diagonal is not real; "
                      "it is read as it stands, as a general matrix",
                      reader->name);
    int64_t entry = matrix_first_redundant_image(matrix);
    if (entry >= 0)
        progress_warn(
            reader->options,
            "%s: line %" PRId64 ": entry (%d, %d) mirrors an earlier one, though the file "
            "is declared %s and gives other entries on one side only; such a pair is read "
            "as one value, but SciPy, for one, adds the two",
            reader->name, line_of_entry(&reader->lines, entry), reader->all.rows[entry] + 1,
            reader->all.columns[entry] + 1, symmetry_names[reader->header.symmetry]);
}

static rsbg_status import_entries(rsbg_matrix **out, const struct reader *reader, int threads)
{
    struct arrays arrays = {.format = RSBG_COO,
                            .type = reader->all.type,
                            .symmetry = reader->header.symmetry,
                            .rows = reader->header.rows,
                            .cols = reader->header.cols,
                            .entries = reader->all.count,
                            .row_indices = reader->all.rows,
                            .col_indices = reader->all.columns,
                            .values = reader->all.values};
    rsbg_status status = matrix_import(out, &arrays, threads, reader->error);
    if (status != RSBG_OK)
        return status == RSBG_ERROR_ARGUMENT ? RSBG_ERROR_FORMAT : status;
    warn_of_doubts(*out, reader);
    assembly_destroy(&(*out)->assembly);
    return RSBG_OK;
}

static rsbg_status read_file(rsbg_matrix **out, struct reader *reader, const char *path,
                             int threads)
{
    reader->pieces = allocate_zeroed(reader->threads, sizeof *reader->pieces);
    if (!reader->pieces)
        return OUT_OF_MEMORY(reader->error, "parsing");
    TRY(source_open(&reader->source, path, (int64_t)reader->threads * PIECE_BYTES, reader->error));
    TRY(header_read(&reader->header, &reader->source, reader->error));
    TRY(choose_type(&reader->all.type, reader));
    TRY(read_entries(reader));
    TRY(check_dimensions(&reader->header, reader->error));
    if (reader->header.dense)
        locate_array(&reader->all, &reader->header);
    return import_entries(out, reader, threads);
}

rsbg_status market_read(rsbg_matrix **out, const char *path, const rsbg_options *options,
                        int threads, rsbg_error *error)
{
    *out = NULL;
    rsbg_error cause;
    struct reader reader = {.name = path_tail(strcmp(path, "-") == 0 ? "standard input" : path),
                            .threads = (int)min64(threads, MOST_PIECES),
                            .options = options,
                            .error = &cause};
    rsbg_status status = read_file(out, &reader, path, threads);
    for (int i = 0; reader.pieces && i < reader.threads; i++)
        triplets_destroy(&reader.pieces[i].found);
    free(reader.pieces);
    triplets_destroy(&reader.all);
    source_close(&reader.source);
    free(reader.lines.marks);
    return status == RSBG_OK ? RSBG_OK : FAIL(error, status, "%s: %s", reader.name, cause.message);
}
