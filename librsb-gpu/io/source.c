#include "io/source.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static rsbg_status fill(struct source *source, rsbg_error *error)
{
    unsigned wanted = (unsigned)(source->capacity - source->filled);
    int got = gzread(source->file, source->buffer + source->filled, wanted), cause = errno, code;
    gzerror(source->file, &code);
    if (code == Z_ERRNO)
        return FAIL(error, RSBG_ERROR_IO, "cannot read: %s", strerror(cause));
    if (code == Z_MEM_ERROR)
        return OUT_OF_MEMORY(error, "decompressing");
    if (code == Z_BUF_ERROR)
        return FAIL(error, RSBG_ERROR_FORMAT, "the gzip data are truncated; fetch the file again");
    if (got < 0 || code != Z_OK)
        return FAIL(error, RSBG_ERROR_FORMAT, "the gzip data are damaged; fetch the file again");
    source->filled += got;
    source->exhausted = (unsigned)got < wanted;
    source->buffer[source->filled] = '\n';
    return RSBG_OK;
}

/* The length of the buffer's whole lines. A final CR may yet be followed by its LF. */
static int64_t whole_lines(const struct source *source)
{
    int64_t length = source->filled;
    if (source->exhausted)
        return length + (length > 0 && !is_line_end(source->buffer[length - 1]));
    length -= source->buffer[length - 1] == '\r';
    while (length > 0 && !is_line_end(source->buffer[length - 1]))
        length--;
    return length;
}

/* One line fills the buffer: drop its comment and the blanks around its data. */
static rsbg_status shorten_line(struct source *source, rsbg_error *error)
{
    const char *data = skip_blanks(source->buffer), *stop = data;
    while (!ends_data(*stop))
        stop++;
    bool comment = *stop == '%', closed = source->buffer[source->filled - 1] == '\r';
    while (stop > data + 1 && is_blank(stop[-1]) && is_blank(stop[-2]))
        stop--;
    if (stop - data > LONGEST_DATA_LINE)
        return FAIL(error, RSBG_ERROR_LIMIT,
                    "line %" PRId64 " is past the limit of %d characters of data", source->line,
                    LONGEST_DATA_LINE);
    source->filled = stop - data;
    memmove(source->buffer, data, (size_t)source->filled);
    if (comment)
        source->buffer[source->filled++] = '%';
    if (closed)
        source->buffer[source->filled++] = '\r';
    return RSBG_OK;
}

static rsbg_status cut_block(struct source *source, rsbg_error *error)
{
    while (whole_lines(source) == 0 && !source->exhausted) {
        TRY(shorten_line(source, error));
        TRY(fill(source, error));
    }
    source->block = (struct text){source->buffer, source->buffer + whole_lines(source)};
    return RSBG_OK;
}

rsbg_status source_advance(struct source *source, rsbg_error *error)
{
    if (source->exhausted) {
        source->block.begin = source->block.end;
        return RSBG_OK;
    }
    source->filled -= source->block.end - source->buffer;
    memmove(source->buffer, source->block.end, (size_t)source->filled);
    TRY(fill(source, error));
    return cut_block(source, error);
}

static void drop_byte_order_mark(struct source *source)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (source->filled >= 3 && memcmp(source->buffer, mark, 3) == 0)
        memset(source->buffer, ' ', 3);
}

rsbg_status source_open(struct source *source, const char *path, int64_t block_size,
                        rsbg_error *error)
{
    *source = (struct source){.capacity = block_size + LONGEST_DATA_LINE, .line = 1};
    int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, RSBG_ERROR_IO, "cannot open: %s", strerror(errno));
    source->file = gzdopen(descriptor, "rb");
    if (!source->file)
        close(descriptor);
    source->buffer = allocate(source->capacity + 1, 1);
    if (!source->file || !source->buffer)
        return OUT_OF_MEMORY(error, "reading");
    TRY(fill(source, error));
    source->block = (struct text){source->buffer, source->buffer + source->filled};
    return RSBG_OK;
}

rsbg_status source_begin_lines(struct source *source, rsbg_error *error)
{
    drop_byte_order_mark(source);
    return cut_block(source, error);
}

rsbg_status source_read_whole(struct source *source, rsbg_error *error)
{
    for (int64_t room = source->capacity + 1; !source->exhausted;) {
        source->capacity += min64(source->capacity, 1 << 30);
        if (!reserve(&source->buffer, &room, source->capacity + 1, 1))
            return OUT_OF_MEMORY(error, "reading");
        TRY(fill(source, error));
    }
    source->block = (struct text){source->buffer, source->buffer + source->filled};
    return RSBG_OK;
}

bool source_is_compressed(const struct source *source)
{
    return !gzdirect(source->file);
}

void source_close(struct source *source)
{
    if (source->file)
        gzclose_r(source->file);
    free(source->buffer);
}
