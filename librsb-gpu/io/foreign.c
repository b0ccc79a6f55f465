#include "io/foreign.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <string.h>

#define MAGIC(text) text, sizeof(text) - 1

static const char wide_text[] =
    "UTF-16 or UTF-32 text, in which no %%MatrixMarket banner can be read; save it as UTF-8";

static const struct signature {
    int offset;
    const char *magic;
    size_t length;
    const char *verdict;
} signatures[] = {
    {257, MAGIC("ustar\0"), "a tar archive; unpack it with 'tar xf', and read the .mtx inside"},
    {257, MAGIC("ustar  \0"), "a tar archive; unpack it with 'tar xf', and read the .mtx inside"},
    {0, MAGIC("PK\3\4"), "a zip archive; unpack it with 'unzip', and read the .mtx inside"},
    {0, MAGIC("BZh"), "compressed with bzip2; decompress it with 'bunzip2', or pipe in 'bzcat'"},
    {0, MAGIC("\3757zXZ"), "compressed with xz; decompress it with 'unxz', or pipe in 'xzcat'"},
    {0, MAGIC("\x28\xb5\x2f\xfd"),
     "compressed with zstd; decompress it with 'unzstd', or pipe in 'zstdcat'"},
    {0, MAGIC("\x1f\x8b"), "compressed with gzip twice; run 'gunzip' on it once"},
    {0, MAGIC("\xff\xfe"), wide_text},
    {0, MAGIC("\xfe\xff"), wide_text},
    {0, MAGIC("%\0"), wide_text},
    {0, MAGIC("\0%"), wide_text},
    {0, MAGIC("MATLAB "), "a MATLAB file; convert it to Matrix Market, as with mmwrite"},
};

static bool is_one_of(char c, const char *letters)
{
    return c && strchr(letters, c);
}

/* The third line starts with a type such as RSA, for real, symmetric and assembled. */
static bool is_harwell_boeing(struct text start)
{
    const char *at = start.begin;
    for (int line = 1; line < 3 && at < start.end; line++)
        at = next_line(at, start.end);
    return start.end - at > 4 && *skip_blanks(start.begin) != '%' &&
           is_one_of(at[0], "RCPIQrcpiq") && is_one_of(at[1], "SUHZRsuhzr") &&
           is_one_of(at[2], "AEae") && at[3] == ' ';
}

rsbg_status refuse_foreign_format(struct text start, rsbg_error *error)
{
    for (int i = 0; i < COUNT_OF(signatures); i++) {
        const struct signature *signature = &signatures[i];
        if (start.end - start.begin >= signature->offset + (int64_t)signature->length &&
            memcmp(start.begin + signature->offset, signature->magic, signature->length) == 0)
            return FAIL(error, RSBG_ERROR_FORMAT, "this is %s", signature->verdict);
    }
    if (is_harwell_boeing(start))
        return FAIL(error, RSBG_ERROR_FORMAT,
                    "this is a Harwell-Boeing or Rutherford-Boeing file; fetch its Matrix Market "
                    "form, or convert it with SciPy's hb_read and mmwrite");
    return RSBG_OK;
}
