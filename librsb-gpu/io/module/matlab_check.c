/* A header of 128 bytes ends with the version, and with "IM" if it is little-endian. Each variable
 * then has a type and a length, of 32 bits each. */
#include "io/module/matlab_check.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "io/raw.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { VERSION_5 = 0x100, COMPRESSED = 15, CHUNK = 4096 };

static int inflate_chunk(z_stream *stream)
{
    unsigned char discarded[CHUNK];
    int code = Z_OK;
    for (stream->avail_out = 0; code == Z_OK && !stream->avail_out;) {
        stream->next_out = discarded;
        stream->avail_out = sizeof discarded;
        code = inflate(stream, Z_NO_FLUSH);
    }
    stream->next_out = NULL;
    return code == Z_BUF_ERROR ? Z_OK : code;
}

static bool is_whole(FILE *file, int64_t bytes, bool compressed)
{
    unsigned char chunk[CHUNK];
    z_stream stream = {0};
    int code = compressed ? inflateInit(&stream) : Z_STREAM_END;
    for (size_t got; bytes > 0 && (got = fread(chunk, 1, (size_t)min64(bytes, CHUNK), file));
         bytes -= (int64_t)got) {
        stream.next_in = chunk;
        stream.avail_in = (unsigned)got;
        code = code == Z_OK ? inflate_chunk(&stream) : code;
    }
    inflateEnd(&stream);
    return !bytes && code == Z_STREAM_END;
}

static bool all_are_whole(FILE *file)
{
    char header[128], tag[8];
    if (!fread(header, sizeof header, 1, file))
        return false;
    const struct raw_array version = {header + 124, NULL, 1, 'u', 2, 2, header[126] == 'M'},
                           words = {tag, NULL, 2, 'u', 4, 4, version.big_endian};
    while (raw_integer(&version, 0) == VERSION_5 && fread(tag, sizeof tag, 1, file))
        if (!is_whole(file, raw_integer(&words, 1), raw_integer(&words, 0) == COMPRESSED))
            return false;
    return true;
}

rsbg_status matlab_check(const char *path, rsbg_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL(error, RSBG_ERROR_IO, "cannot open: %s", strerror(errno));
    const bool whole = all_are_whole(file);
    (void)fclose(file);
    return whole ? RSBG_OK
                 : FAIL(error, RSBG_ERROR_FORMAT,
                        "this MATLAB file is truncated or damaged; fetch the file again");
}
