#include "store/cache.h"

#include "base/error.h"
#include "base/record.h"

#include <stddef.h>

static rsbg_status check_path(const char *path, rsbg_error *error)
{
    return path && path[0] ? RSBG_OK : FAIL(error, RSBG_ERROR_ARGUMENT, "a cache needs a path");
}

rsbg_status rsbg_cache_describe(rsbg_record **out, const char *path, rsbg_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    TRY(check_path(path, error));
    rsbg_record *root = record_create();
    rsbg_status status = cache_describe(root, path, error);
    if (status == RSBG_OK)
        return record_finish(out, root, error);
    record_destroy(root);
    return status;
}

rsbg_status rsbg_cache_prune(const char *path, double days, int64_t *removed, rsbg_error *error)
{
    int64_t unwanted;
    removed = removed ? removed : &unwanted;
    *removed = 0;
    TRY(check_path(path, error));
    if (!(days >= 0))
        return FAIL(error, RSBG_ERROR_ARGUMENT, "the age in days must be 0 or more");
    return cache_prune(path, days, removed, error);
}
