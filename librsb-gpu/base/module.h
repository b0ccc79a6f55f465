/* Parts of the library that are loaded only when they are needed. */
#ifndef RSBG_BASE_MODULE_H
#define RSBG_BASE_MODULE_H

#include <rsb-gpu.h>

/* The table `symbol` of rsb-gpu-NAME.so, which starts with an int that must be `version`. A module
 * is never unloaded: the vendors' runtimes would not survive it. */
rsbg_status module_load(const void **table, const char *name, const char *symbol, int version,
                        rsbg_error *error);

#endif
