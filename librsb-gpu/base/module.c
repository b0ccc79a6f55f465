#include "base/module.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Modules lie in a folder beside the installed library, and in a build tree next to it. */
static bool find_module(char path[PATH_MAX], const char *module)
{
    static const char *const places[] = {"librsb-gpu/", ""};
    const char *folder = secure_getenv("RSBG_MODULE_PATH");
    if (folder && *folder) {
        snprintf(path, PATH_MAX, "%s/rsb-gpu-%s.so", folder, module);
        return access(path, F_OK) == 0;
    }
    Dl_info library;
    const char *name = dladdr(places, &library) ? library.dli_fname : "";
    const char *slash = strrchr(name, '/');
    for (int i = COUNT_OF(places) - 1; i >= 0; i--) {
        snprintf(path, PATH_MAX, "%.*s%srsb-gpu-%s.so", slash ? (int)(slash + 1 - name) : 0, name,
                 places[i], module);
        if (slash && access(path, F_OK) == 0)
            return true;
    }
    return false;
}

rsbg_status module_load(const void **table, const char *name, const char *symbol, int version,
                        rsbg_error *error)
{
    char path[PATH_MAX];
    if (!find_module(path, name))
        return FAIL(error, RSBG_ERROR_UNAVAILABLE,
                    "the %s module was not built or not installed (no %s)", name, path);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle)
        return FAIL(error, RSBG_ERROR_UNAVAILABLE, "the %s module does not load: %s", name,
                    dlerror());
    *table = dlsym(handle, symbol);
    dlclose(handle);
    if (!*table || *(const int *)*table != version)
        return FAIL(error, RSBG_ERROR_UNAVAILABLE, "%s is not a module of this release", path);
    return RSBG_OK;
}
