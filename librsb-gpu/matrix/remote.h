/* A matrix whose arrays are the caller's, on a GPU. Its arrays on the host are untouched memory
 * until someone fetches them, but for the last row start. */
#ifndef RSBG_MATRIX_REMOTE_H
#define RSBG_MATRIX_REMOTE_H

#include "base/constants.h"
#include "matrix/matrix.h"

#include <pthread.h>

struct ball;
struct excerpt;
struct neighbours;

/* The first member of a structure of the device's own. */
struct remote {
    const struct remote_methods *methods;
    char device[NAME_SIZE];
    /* The arrays there are the canonical matrix. If not, it was downloaded and imported. */
    bool canonical;
    uint64_t hash; /* if so, the sum of place_hash */

    pthread_mutex_t lock;             /* for these two, and for work on the device */
    bool lacks_pattern, lacks_values; /* on the host */
    bool overtaken;                   /* the host has been given later values */
};

struct remote_methods {
    rsbg_status (*fetch_pattern)(struct remote *remote, const struct pattern *to,
                                 rsbg_error *error);
    rsbg_status (*fetch_values)(struct remote *remote, void *to, rsbg_error *error);
    /* Of entry_of_stratum, for each of the strata. */
    rsbg_status (*find_neighbours)(struct remote *remote, struct neighbours *out, int64_t strata,
                                   uint64_t seed, rsbg_error *error);
    rsbg_status (*take_excerpt)(struct remote *remote, const struct excerpt *to, rsbg_error *error);
    rsbg_status (*grow_balls)(struct remote *remote, struct ball *out, rsbg_error *error);
    rsbg_status (*prove_symmetry)(struct remote *remote, enum symmetry symmetry, bool *holds,
                                  rsbg_error *error);
    void (*destroy)(struct remote *remote);
};

/* These bring a matrix's pattern, or all of it, to the host, if it is not there. Threads may call
 * them at once. */
rsbg_status matrix_fetch_pattern(const rsbg_matrix *matrix, rsbg_error *error);
rsbg_status matrix_fetch(const rsbg_matrix *matrix, rsbg_error *error);

/* Whether a device can read the matrix's pattern where it lies. */
static inline bool matrix_is_remote(const rsbg_matrix *matrix)
{
    return matrix->remote && matrix->remote->canonical;
}

/* And its latest values too. If not, all of it is on the host. */
static inline bool matrix_values_are_remote(const rsbg_matrix *matrix)
{
    return matrix_is_remote(matrix) && !matrix->remote->overtaken;
}

/* The sum of place_hash, which a remote matrix knows without being fetched. */
uint64_t matrix_place_hash(const rsbg_matrix *matrix);

#endif
