/* The canonical matrix: CSR from 0, with sorted and distinct columns in each row. It always holds
 * both triangles; `symmetry` is a promise about them that plans may use. */
#ifndef RSBG_MATRIX_MATRIX_H
#define RSBG_MATRIX_MATRIX_H

#include "base/scalar.h"
#include "matrix/indices.h"
#include "matrix/numbers.h"
#include "matrix/pattern.h"

/* As Matrix Market spells them; indexed by enum symmetry. */
extern const char *const symmetry_names[SYMMETRY_SKEW + 1];

/* A real Hermitian matrix is known as symmetric. */
static inline enum symmetry symmetry_for_type(enum symmetry symmetry, rsbg_type type)
{
    return symmetry == SYMMETRY_HERMITIAN && !type_is_complex(type) ? SYMMETRY_SYMMETRIC : symmetry;
}

/* Of the types that have a bit in `allowed` (0: all), the most precise: complex if `imaginary`
 * parts are to be held and real if not, where there is a choice. */
rsbg_type type_among(unsigned allowed, bool imaginary);

/* How the entries come from the values that the caller gave. Entry k is the given entry t =
 * twin[k], or the mirror image of ~t; that is the sum of values[source[q]] for q from first[t] up
 * to first[t + 1]. For sorted, distinct entries of both triangles, all three are the identity. */
struct assembly {
    struct indices twin, first, source;
    bool one_triangle; /* was given, so that only the diagonal can break the symmetry */
};

/* The head of an allocation that lasts as long as the matrix. */
struct note {
    struct note *next;
};

/* Arrays that are freed when the last matrix that shows them lets go. */
struct holding {
    _Atomic int64_t holders;
    void *arrays[2]; /* NULL for one that is the caller's */
};

struct rsbg_matrix {
    struct pattern pattern;
    rsbg_type type;
    enum symmetry symmetry;
    void *values;
    struct holding *held_pattern, *held_values; /* the second is NULL for the caller's values */
    bool borrows;                               /* new values too */
    _Atomic uint64_t pattern_hash;              /* 0 until matrix_hash is called */
    int threads;                                /* for work on the matrix itself */
    int64_t duplicates;     /* input entries that were added to an earlier one */
    enum symmetry declared; /* `symmetry` is this whenever the values bear it out */
    struct assembly assembly;
    struct note *_Atomic notes;
    struct remote *remote; /* NULL unless it was made from arrays on a GPU */
};

/* a(row, column), which is zero where there is no entry. */
static inline double _Complex matrix_at(const rsbg_matrix *matrix, int32_t row, int32_t column)
{
    const int64_t k = pattern_find(&matrix->pattern, row, column);
    return k < 0 ? 0 : scalar_get(matrix->type, matrix->values, k);
}

static inline struct numbers numbers_of(rsbg_type type, const void *values)
{
    return (struct numbers){values, type_is_single(type), type_is_complex(type)};
}

/* Allocates both arrays, and sets row_start[0] and row_start[rows]. */
rsbg_status pattern_create(struct pattern *pattern, int32_t rows, int32_t cols, int64_t entries,
                           rsbg_error *error);
void pattern_destroy(struct pattern *pattern);

/* Entry k of `out` is entry (*origin)[k] of `pattern`; `origin` may be NULL. */
rsbg_status pattern_transpose(struct pattern *out, int64_t **origin, const struct pattern *pattern,
                              int threads, rsbg_error *error);

/* A general matrix with no values yet. It takes over the pattern even if it fails, but for columns
 * that are `lent`. */
rsbg_status matrix_around(rsbg_matrix **out, struct pattern pattern, bool lent, rsbg_type type,
                          int threads, rsbg_error *error);
/* Gives it values that nobody else sees, and so may be written: with `keep`, the same as before. */
rsbg_status matrix_own_values(rsbg_matrix *matrix, bool keep, rsbg_error *error);
void matrix_borrow_values(rsbg_matrix *matrix, const void *values);
/* The matrix as it is now, on the same arrays; it takes no new values. NULL if memory ran out. */
rsbg_matrix *matrix_snapshot(const rsbg_matrix *matrix);
void matrix_destroy(rsbg_matrix *matrix);

/* Of the sizes and the pattern. Threads may ask at once. */
uint64_t matrix_hash(const rsbg_matrix *matrix);

/* Threads may do this at once. It is no change to the matrix that its users could see. */
void matrix_note(const rsbg_matrix *matrix, struct note *note);

/* Frees the maps, which leaves the identity. */
void assembly_destroy(struct assembly *assembly);

/* With 32-bit columns and row starts, as solvers keep it: the unit of memory. */
int64_t matrix_csr_bytes(const rsbg_matrix *matrix);

#endif
