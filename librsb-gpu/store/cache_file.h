/* What the cache's statements must agree on with its tables. */
#ifndef RSBG_STORE_CACHE_FILE_H
#define RSBG_STORE_CACHE_FILE_H

#include "store/database.h"

#define KEY                                                                                        \
    "device, model, software, fingerprint, device_threads, kernel_version, training, type, "       \
    "pattern, operation, variant, threads"
#define RESULT                                                                                     \
    "wrong, seconds, spread, trials, mflops, bandwidth, fill, bytes, build_seconds, width"
#define NOW "CAST(strftime('%s') AS INTEGER)"

/* Creates the tables in a new file. The caller closes `*database`, also after a failure. */
rsbg_status cache_file_open(sqlite3 **database, const char *path, rsbg_error *error);

#endif
