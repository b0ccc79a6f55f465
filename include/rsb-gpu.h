/* librsb-gpu: sparse matrix products that say beforehand how fast they will be.
 * SPDX-License-Identifier: LGPL-3.0-or-later
 *
 * In every call `error` and `options` may be NULL, and so may a profile that is only read: the
 * built-in model then serves. Input arrays are copied, unless they are borrowed. A call that fails
 * sets `*out` to NULL.
 * Scalars and vectors have the matrix's type; a complex number is a (real, imaginary) pair.
 * Threads may share an object that they all pass as const; a plan serves one call at a time. */
#ifndef RSB_GPU_H
#define RSB_GPU_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define RSBG_API __attribute__((visibility("default")))
#else
#define RSBG_API
#endif

/* ---- Status ---- */

typedef enum {
    RSBG_OK = 0,
    RSBG_ERROR_ARGUMENT = 1,    /* the call itself is wrong */
    RSBG_ERROR_MEMORY = 2,      /* on the host or on a device */
    RSBG_ERROR_IO = 3,          /* a file could not be opened, read or written */
    RSBG_ERROR_FORMAT = 4,      /* a file's content is wrong */
    RSBG_ERROR_LIMIT = 5,       /* past a documented limit */
    RSBG_ERROR_UNAVAILABLE = 6, /* this build or this machine cannot do it */
    RSBG_ERROR_DEVICE = 7,      /* a GPU's runtime reported a failure */
    RSBG_ERROR_NUMERIC = 8,     /* a zero pivot, or a result that failed its check */
    RSBG_ERROR_CANCELLED = 9    /* the progress function asked to stop */
} rsbg_status;

/* Written only by a call that fails. */
typedef struct {
    rsbg_status status;
    char message[512];
} rsbg_error;

RSBG_API const char *rsbg_version(void);

/* ---- Records ---- */

/* Whatever the library has to tell comes as a read-only tree of named values, so that later
 * releases can tell more. The keys are those of the tool's JSON output. */
typedef struct rsbg_record rsbg_record;

typedef enum {
    RSBG_ABSENT = 0,
    RSBG_BOOLEAN = 1,
    RSBG_INTEGER = 2,
    RSBG_REAL = 3,
    RSBG_TEXT = 4,
    RSBG_LIST = 5,
    RSBG_MAP = 6
} rsbg_kind;

/* Each of these accepts NULL, and answers for what is not there with RSBG_ABSENT, 0, NULL or NaN.
 * A NULL `key` means the record itself. Results live as long as the root. */
RSBG_API rsbg_kind rsbg_record_kind(const rsbg_record *record);
RSBG_API int64_t rsbg_record_count(const rsbg_record *record);
RSBG_API const rsbg_record *rsbg_record_at(const rsbg_record *record, int64_t index);
RSBG_API const char *rsbg_record_key(const rsbg_record *record, int64_t index);
RSBG_API const rsbg_record *rsbg_record_get(const rsbg_record *record, const char *key);
RSBG_API double rsbg_record_number(const rsbg_record *record, const char *key);
RSBG_API const char *rsbg_record_text(const rsbg_record *record, const char *key);
RSBG_API void rsbg_record_free(rsbg_record *root);

/* ---- Options ---- */

typedef struct rsbg_options rsbg_options;

/* Called on the caller's thread during long work, with a record that holds `stage`, `fraction`
 * and `seconds_left`, or else `warning`. Returning non-zero cancels the work. */
typedef int rsbg_progress_function(const rsbg_record *event, void *context);

RSBG_API rsbg_status rsbg_options_create(rsbg_options **out, rsbg_error *error);
RSBG_API rsbg_status rsbg_options_set(rsbg_options *options, const char *key, const char *value,
                                      rsbg_error *error);
RSBG_API void rsbg_options_set_progress(rsbg_options *options, rsbg_progress_function *function,
                                        void *context);
/* Every key, with its values, default and meaning. */
RSBG_API rsbg_status rsbg_options_describe(rsbg_record **out, rsbg_error *error);
RSBG_API void rsbg_options_free(rsbg_options *options);

/* ---- Matrices ---- */

typedef struct rsbg_matrix rsbg_matrix;

typedef enum {
    RSBG_FLOAT = 0,
    RSBG_DOUBLE = 1,
    RSBG_FLOAT_COMPLEX = 2,
    RSBG_DOUBLE_COMPLEX = 3
} rsbg_type;

enum {
    RSBG_ONE_BASED = 1 << 0,
    RSBG_SYMMETRIC = 1 << 1, /* with these three, the arrays hold one triangle */
    RSBG_HERMITIAN = 1 << 2,
    RSBG_SKEW = 1 << 3,
    RSBG_INDEX_64 = 1 << 4, /* both index arrays are int64_t, not int32_t */
    RSBG_UPPER = 1 << 5,    /* for rsbg_triangle_create */
    RSBG_UNIT_DIAGONAL = 1 << 6,
    /* The matrix and its plans may go on reading the arrays, and those of rsbg_matrix_set_values.
     * Keep them until that is over, and follow any change with that call and rsbg_plan_update. */
    RSBG_BORROW = 1 << 7,
    RSBG_PLAIN_ONLY = 1 << 8 /* a triangle that refuses transposed solves, at half the cost */
};

typedef enum { RSBG_COO = 0, RSBG_CSR = 1, RSBG_CSC = 2 } rsbg_format;

typedef enum { RSBG_NORM_ONE = 0, RSBG_NORM_INFINITY = 1, RSBG_NORM_FROBENIUS = 2 } rsbg_norm;

/* Reads Matrix Market, Harwell- or Rutherford-Boeing, .npz, .mat or PETSc's format, and writes the
 * first; plain or gzip. The path "-" is standard input, or output. */
RSBG_API rsbg_status rsbg_matrix_read(rsbg_matrix **out, const char *path,
                                      const rsbg_options *options, rsbg_error *error);
RSBG_API rsbg_status rsbg_matrix_write(const rsbg_matrix *matrix, const char *path,
                                       rsbg_error *error);

/* Entries may come in any order; duplicates are summed. */
RSBG_API rsbg_status rsbg_matrix_from_csr(rsbg_matrix **out, rsbg_type type, int64_t rows,
                                          int64_t cols, const int32_t *row_start,
                                          const int32_t *columns, const void *values,
                                          unsigned flags, rsbg_error *error);
/* In CSR `row_indices` holds the rows + 1 row starts, in CSC `col_indices` the column starts. */
RSBG_API rsbg_status rsbg_matrix_from_arrays(rsbg_matrix **out, rsbg_format format, rsbg_type type,
                                             int64_t rows, int64_t cols, int64_t entries,
                                             const void *row_indices, const void *col_indices,
                                             const void *values, unsigned flags,
                                             const rsbg_options *options, rsbg_error *error);
/* CSR arrays on a GPU, which work queued on `stream` may yet be filling. They are borrowed by the
 * matrix, but not by its plans, which are for that GPU unless the option `device` is set. */
RSBG_API rsbg_status rsbg_matrix_from_device_csr(rsbg_matrix **out, rsbg_type type, int64_t rows,
                                                 int64_t cols, int64_t entries,
                                                 const void *row_start, const void *columns,
                                                 const void *values, unsigned flags, void *stream,
                                                 const rsbg_options *options, rsbg_error *error);
/* A seeded matrix from a recipe such as "mesh:rows=9000,block=3,seed=7". */
RSBG_API rsbg_status rsbg_matrix_generate(rsbg_matrix **out, const char *recipe,
                                          const rsbg_options *options, rsbg_error *error);

RSBG_API rsbg_type rsbg_matrix_type(const rsbg_matrix *matrix);
RSBG_API int64_t rsbg_matrix_rows(const rsbg_matrix *matrix);
RSBG_API int64_t rsbg_matrix_cols(const rsbg_matrix *matrix);
RSBG_API int64_t rsbg_matrix_entries(const rsbg_matrix *matrix); /* in both triangles */
RSBG_API rsbg_status rsbg_matrix_describe(rsbg_record **out, const rsbg_matrix *matrix,
                                          rsbg_error *error);

/* New values, in the order of the arrays that the matrix was made from; for a matrix that was read
 * or generated, in the order of rsbg_matrix_export. Plans take them with rsbg_plan_update. */
RSBG_API rsbg_status rsbg_matrix_set_values(rsbg_matrix *matrix, const void *values,
                                            rsbg_error *error);
/* The same from a GPU, for a matrix that came from there. rsbg_plan_update then queues its work on
 * `stream`, and returns without waiting. */
RSBG_API rsbg_status rsbg_matrix_set_device_values(rsbg_matrix *matrix, const void *values,
                                                   void *stream, rsbg_error *error);
/* A = diag(left) A diag(right); NULL stands for ones. */
RSBG_API rsbg_status rsbg_matrix_scale(rsbg_matrix *matrix, const void *left, const void *right,
                                       rsbg_error *error);
RSBG_API rsbg_status rsbg_matrix_diagonal(const rsbg_matrix *matrix, void *diagonal,
                                          rsbg_error *error);
RSBG_API rsbg_status rsbg_matrix_norm(const rsbg_matrix *matrix, rsbg_norm which, double *norm,
                                      rsbg_error *error);
/* Sorted CSR of both triangles; an array may be NULL. Flags: RSBG_ONE_BASED, RSBG_INDEX_64. */
RSBG_API rsbg_status rsbg_matrix_export(const rsbg_matrix *matrix, void *row_start, void *columns,
                                        void *values, unsigned flags, rsbg_error *error);
/* For a square matrix: a numbering that keeps neighbours together, as the old number of each new
 * row and column. Flags: RSBG_ONE_BASED, RSBG_INDEX_64. */
RSBG_API rsbg_status rsbg_matrix_ordering(const rsbg_matrix *matrix, void *order, unsigned flags,
                                          rsbg_error *error);
RSBG_API void rsbg_matrix_free(rsbg_matrix *matrix);

/* ---- Profiles ---- */

typedef struct rsbg_profile rsbg_profile;

RSBG_API rsbg_status rsbg_profile_create(rsbg_profile **out, rsbg_error *error);
/* A NULL path is the tool's default file; where that does not exist, the profile is empty. */
RSBG_API rsbg_status rsbg_profile_load(rsbg_profile **out, const char *path, rsbg_error *error);
/* Adds to what the file holds, and replaces it atomically. */
RSBG_API rsbg_status rsbg_profile_save(rsbg_profile *profile, const char *path, rsbg_error *error);
/* Measures the device and adds its models. If cancelled, it keeps what it has measured. */
RSBG_API rsbg_status rsbg_profile_train(rsbg_profile *profile, const rsbg_options *options,
                                        rsbg_error *error);
RSBG_API rsbg_status rsbg_profile_refit(rsbg_profile *profile, rsbg_error *error);
/* Where both have a model of the same thing, the one measured later stays. */
RSBG_API rsbg_status rsbg_profile_merge(rsbg_profile *profile, const rsbg_profile *other,
                                        rsbg_error *error);
RSBG_API rsbg_status rsbg_profile_describe(rsbg_record **out, const rsbg_profile *profile,
                                           rsbg_error *error);
RSBG_API void rsbg_profile_free(rsbg_profile *profile);

/* ---- Rankings ---- */

/* The variants, best first, under `candidates`: from the model alone, with nothing built; */
RSBG_API rsbg_status rsbg_predict(rsbg_record **out, const rsbg_matrix *matrix,
                                  const rsbg_profile *profile, const rsbg_options *options,
                                  rsbg_error *error);
/* and built, checked and timed, as many of them as the option `effort` asks for. */
RSBG_API rsbg_status rsbg_measure(rsbg_record **out, const rsbg_matrix *matrix,
                                  const rsbg_profile *profile, const rsbg_options *options,
                                  rsbg_error *error);

RSBG_API rsbg_status rsbg_devices_describe(rsbg_record **out, rsbg_error *error);
RSBG_API rsbg_status rsbg_cache_describe(rsbg_record **out, const char *path, rsbg_error *error);
/* Forgets the measurements that were last used more than `days` ago. */
RSBG_API rsbg_status rsbg_cache_prune(const char *path, double days, int64_t *removed,
                                      rsbg_error *error);

/* ---- Plans and products ---- */

typedef struct rsbg_plan rsbg_plan;

typedef enum { RSBG_NO_TRANS = 0, RSBG_TRANS = 1, RSBG_CONJ_TRANS = 2 } rsbg_transpose;

typedef enum { RSBG_COL_MAJOR = 0, RSBG_ROW_MAJOR = 1 } rsbg_order;

/* Builds the best variant. The plan outlives its matrix, profile and options. */
RSBG_API rsbg_status rsbg_plan_create(rsbg_plan **out, const rsbg_matrix *matrix,
                                      const rsbg_profile *profile, const rsbg_options *options,
                                      rsbg_error *error);
/* Takes the values of a matrix with the planned pattern and type. If they have lost the planned
 * symmetry, the plan is rebuilt once without it. */
RSBG_API rsbg_status rsbg_plan_update(rsbg_plan *plan, const rsbg_matrix *matrix,
                                      rsbg_error *error);
RSBG_API rsbg_status rsbg_plan_describe(rsbg_record **out, const rsbg_plan *plan,
                                        rsbg_error *error);
RSBG_API void rsbg_plan_free(rsbg_plan *plan);

/* y = alpha op(A) x + beta y, on host vectors that do not overlap. If beta = 0, y is not read. */
RSBG_API rsbg_status rsbg_spmv(rsbg_plan *plan, rsbg_transpose op, const void *alpha, const void *x,
                               const void *beta, void *y, rsbg_error *error);
/* The same for many vectors, the columns of X and Y. */
RSBG_API rsbg_status rsbg_spmm(rsbg_plan *plan, rsbg_transpose op, rsbg_order order,
                               int64_t vectors, const void *alpha, const void *x, int64_t ldx,
                               const void *beta, void *y, int64_t ldy, rsbg_error *error);
/* The same with x and y on the plan's GPU, queued on `stream`, a hipStream_t or cudaStream_t.
 * alpha and beta stay on the host. Neither call waits or allocates. */
RSBG_API rsbg_status rsbg_spmv_device(rsbg_plan *plan, rsbg_transpose op, const void *alpha,
                                      const void *x, const void *beta, void *y, void *stream,
                                      rsbg_error *error);
RSBG_API rsbg_status rsbg_spmm_device(rsbg_plan *plan, rsbg_transpose op, rsbg_order order,
                                      int64_t vectors, const void *alpha, const void *x,
                                      int64_t ldx, const void *beta, void *y, int64_t ldy,
                                      void *stream, rsbg_error *error);

/* ---- Triangular solves ---- */

typedef struct rsbg_triangle rsbg_triangle;

/* Prepares the lower part T of a square matrix. Flags: RSBG_UPPER, RSBG_UNIT_DIAGONAL,
 * RSBG_PLAIN_ONLY. */
RSBG_API rsbg_status rsbg_triangle_create(rsbg_triangle **out, const rsbg_matrix *matrix,
                                          unsigned flags, const rsbg_options *options,
                                          rsbg_error *error);
/* Takes the values of a matrix with the same pattern and type, or keeps the old if a pivot is 0. */
RSBG_API rsbg_status rsbg_triangle_update(rsbg_triangle *triangle, const rsbg_matrix *matrix,
                                          rsbg_error *error);
RSBG_API void rsbg_triangle_free(rsbg_triangle *triangle);

/* The `seconds` of a solve with such a triangle, for the options `op`, `vectors` and `threads`. */
RSBG_API rsbg_status rsbg_triangle_predict(rsbg_record **out, const rsbg_matrix *matrix,
                                           unsigned flags, const rsbg_profile *profile,
                                           const rsbg_options *options, rsbg_error *error);

/* Solves op(T) x = b, on the CPU; x may be b. */
RSBG_API rsbg_status rsbg_spsv(rsbg_triangle *triangle, rsbg_transpose op, const void *b, void *x,
                               rsbg_error *error);
RSBG_API rsbg_status rsbg_spsm(rsbg_triangle *triangle, rsbg_transpose op, rsbg_order order,
                               int64_t vectors, const void *b, int64_t ldb, void *x, int64_t ldx,
                               rsbg_error *error);

#ifdef __cplusplus
}
#endif

#endif
