#include "api/vectors.h"

#include "base/error.h"

rsbg_status check_form(const struct product *product, rsbg_error *error)
{
    if ((unsigned)product->op > RSBG_CONJ_TRANS)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "%d is not an rsbg_transpose", (int)product->op);
    if ((unsigned)product->order > RSBG_ROW_MAJOR)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "%d is not an rsbg_order", (int)product->order);
    if (product->vectors < 0)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "the number of vectors is negative");
    return RSBG_OK;
}

rsbg_status check_vectors(const char *name, const void *array, int64_t length, int64_t leading,
                          const struct product *product, size_t size, rsbg_error *error)
{
    bool by_rows = product->order == RSBG_ROW_MAJOR;
    int64_t least = by_rows ? product->vectors : length,
            lines = by_rows ? length : product->vectors;
    ptrdiff_t bytes;
    if (leading < least)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "ld%s is %lld, and must be at least %lld, the %s",
                    name, (long long)leading, (long long)least,
                    by_rows ? "number of vectors" : "length of a vector");
    if (__builtin_mul_overflow(leading, lines, &bytes) ||
        __builtin_mul_overflow(bytes, size, &bytes))
        return FAIL(error, RSBG_ERROR_LIMIT, "with ld%s = %lld, %s is larger than any memory", name,
                    (long long)leading, name);
    if (!array && length && product->vectors)
        return FAIL(error, RSBG_ERROR_ARGUMENT, "%s is NULL", name);
    return RSBG_OK;
}
