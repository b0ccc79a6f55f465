#include "io/format.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <string.h>

#define MAGIC(text) text, sizeof(text) - 1

static const char wide_text[] =
    "UTF-16 or UTF-32 text, in which no %%MatrixMarket banner can be read; save it as UTF-8";

static const struct signature {
    int64_t offset;
    const char *magic;
    size_t length;
    const char *verdict; /* on a file that is not read */
    enum format format;
} signatures[] = {
    {257, MAGIC("ustar\0"),
     .verdict = "a tar archive; unpack it with 'tar xf', and read the matrix inside"},
    {257, MAGIC("ustar  \0"),
     .verdict = "a tar archive; unpack it with 'tar xf', and read the matrix inside"},
    {0, MAGIC("BZh"),
     .verdict = "compressed with bzip2; decompress it with 'bunzip2', or pipe in 'bzcat'"},
    {0, MAGIC("\3757zXZ"),
     .verdict = "compressed with xz; decompress it with 'unxz', or pipe in 'xzcat'"},
    {0, MAGIC("\x28\xb5\x2f\xfd"),
     .verdict = "compressed with zstd; decompress it with 'unzstd', or pipe in 'zstdcat'"},
    {0, MAGIC("\x1f\x8b"), .verdict = "compressed with gzip twice; run 'gunzip' on it once"},
    {0, MAGIC("\xff\xfe"), .verdict = wide_text},
    {0, MAGIC("\xfe\xff"), .verdict = wide_text},
    {0, MAGIC("%\0"), .verdict = wide_text},
    {0, MAGIC("\0%"), .verdict = wide_text},
    {0, MAGIC("\211HDF"),
     .verdict = "an HDF5 file, which has no one layout for a matrix; load it with the program that "
                "wrote it, and save it as Matrix Market or with SciPy's save_npz"},
    {0, MAGIC("\223NUMPY"),
     .verdict = "one dense array of NumPy's; write a vector with numpy.savetxt, and a matrix with "
                "scipy.sparse.save_npz"},
    {0, MAGIC("PK\3\4"), .format = FORMAT_NPZ},
    {0, MAGIC("MATLAB "), .format = FORMAT_MATLAB},
    {0, MAGIC("\0\x12\x7b"), .format = FORMAT_PETSC},
    {0, MAGIC("\0\0\0\0\0\x12\x7b"), .format = FORMAT_PETSC},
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
           is_one_of(at[2], "AEae") && is_blank(at[3]);
}

rsbg_status format_of(enum format *format, struct text start, rsbg_error *error)
{
    for (int i = 0; i < COUNT_OF(signatures); i++) {
        const struct signature *signature = &signatures[i];
        if (start.end - start.begin < signature->offset + (int64_t)signature->length ||
            memcmp(start.begin + signature->offset, signature->magic, signature->length) != 0)
            continue;
        *format = signature->format;
        return signature->verdict ? FAIL(error, RSBG_ERROR_FORMAT, "this is %s", signature->verdict)
                                  : RSBG_OK;
    }
    *format = is_harwell_boeing(start) ? FORMAT_BOEING : FORMAT_MARKET;
    return RSBG_OK;
}
