#include "rsb/view.h"

#include "base/error.h"
#include "matrix/rows.h"

#include <stdlib.h>

static void drop_copy(struct view *view)
{
    if (view->origin)
        pattern_destroy(&view->pattern);
    free(view->origin);
    view->origin = NULL;
}

static rsbg_status pack(struct view *view, int threads, rsbg_error *error)
{
    struct pattern packed;
    int64_t *origin;
    TRY(packing_create(&view->packing, &view->pattern, threads, error));
    TRY(packing_apply(&packed, &origin, &view->packing, &view->pattern, threads, error));
    if (view->origin)
        indices_follow((struct indices){origin, true}, pattern_entries(&packed),
                       (struct indices){view->origin, true}, threads);
    drop_copy(view);
    view->pattern = packed;
    view->origin = origin;
    return RSBG_OK;
}

rsbg_status view_create(struct view *view, const struct pattern *pattern, bool transposed,
                        bool packed, int threads, rsbg_error *error)
{
    *view = (struct view){.pattern = *pattern};
    if ((transposed || packed) && pattern_entries(pattern) >= UINT32_MAX)
        return FAIL(error, RSBG_ERROR_LIMIT,
                    "stored transposes and packed columns are limited to 2^32 - 2 entries");
    if (transposed)
        TRY(pattern_transpose(&view->pattern, &view->origin, pattern, threads, error));
    view->unpacked_cols = view->pattern.cols;
    rsbg_status status = packed ? pack(view, threads, error) : RSBG_OK;
    if (status != RSBG_OK)
        view_destroy(view);
    return status;
}

void view_destroy(struct view *view)
{
    drop_copy(view);
    packing_destroy(&view->packing);
}
