/* A matrix as a solver holds it, which is where every contender starts. */
#ifndef BENCH_CSR_H
#define BENCH_CSR_H

#include <rsb-gpu.h>

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

/* Empty rows after a matrix, and zeros after a vector, for peers that work on whole blocks. */
enum { SLACK = 8 };

struct csr {
    rsbg_type type;
    int32_t rows, cols;
    int32_t *start, *columns;
    void *values;
};

static inline bool is_complex(rsbg_type type)
{
    return type == RSBG_FLOAT_COMPLEX || type == RSBG_DOUBLE_COMPLEX;
}

static inline bool is_single(rsbg_type type)
{
    return type == RSBG_FLOAT || type == RSBG_FLOAT_COMPLEX;
}

static inline size_t scalar_size(rsbg_type type)
{
    return (is_single(type) ? sizeof(float) : sizeof(double)) << is_complex(type);
}

static inline double complex scalar_get(rsbg_type type, const void *array, int64_t i)
{
    if (is_complex(type))
        return is_single(type) ? ((const float complex *)array)[i]
                               : ((const double complex *)array)[i];
    return is_single(type) ? ((const float *)array)[i] : ((const double *)array)[i];
}

static inline void scalar_set(rsbg_type type, void *array, int64_t i, double complex value)
{
    if (type == RSBG_FLOAT)
        ((float *)array)[i] = (float)creal(value);
    else if (type == RSBG_DOUBLE)
        ((double *)array)[i] = creal(value);
    else if (type == RSBG_FLOAT_COMPLEX)
        ((float complex *)array)[i] = (float complex)value;
    else
        ((double complex *)array)[i] = value;
}

static inline int32_t csr_entries(const struct csr *a)
{
    return a->start[a->rows];
}

double csr_bytes(const struct csr *a);

struct csr csr_create(rsbg_type type, int32_t rows, int32_t cols, int32_t entries);
struct csr csr_export(const rsbg_matrix *matrix);
/* A real value v becomes the complex v (1 + i/2), which keeps a matrix symmetric or skew. */
struct csr csr_convert(const struct csr *a, rsbg_type type, bool lower_triangle_only);
struct csr csr_transpose(const struct csr *a, bool conjugate);
void csr_destroy(struct csr *a);

#endif
