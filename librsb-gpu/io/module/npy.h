/* One of NumPy's arrays, from a zip archive. */
#ifndef RSBG_IO_MODULE_NPY_H
#define RSBG_IO_MODULE_NPY_H

#include "io/raw.h"

#include <rsb-gpu.h>

#include <zip.h>

enum { MOST_AXES = 3 };

struct npy {
    char *memory;             /* to be freed, after a failure too */
    struct raw_array numbers; /* row-major; a text is a number for each letter */
    int axes;
    int64_t shape[MOST_AXES];
};

bool npy_is_there(zip_t *archive, const char *name);

/* The member NAME.npy. */
rsbg_status npy_read(struct npy *array, zip_t *archive, const char *name, rsbg_error *error);

#endif
