/* The four types, for code off the hot path: there, every value is a double complex. */
#ifndef RSBG_BASE_SCALAR_H
#define RSBG_BASE_SCALAR_H

#include <rsb-gpu.h>

#include <stdbool.h>
#include <stddef.h>

enum { TYPE_COUNT = 4 };

/* "float", "double", "float-complex", "double-complex"; indexed by rsbg_type. */
extern const char *const type_names[TYPE_COUNT];

static inline bool type_is_complex(rsbg_type type)
{
    return type == RSBG_FLOAT_COMPLEX || type == RSBG_DOUBLE_COMPLEX;
}

static inline bool type_is_single(rsbg_type type)
{
    return type == RSBG_FLOAT || type == RSBG_FLOAT_COMPLEX;
}

static inline size_t type_size(rsbg_type type)
{
    return (type_is_single(type) ? sizeof(float) : sizeof(double)) << type_is_complex(type);
}

/* Floating-point operations in one multiply-add. */
static inline int type_flops(rsbg_type type)
{
    return type_is_complex(type) ? 8 : 2;
}

static inline double _Complex scalar_get(rsbg_type type, const void *array, int64_t index)
{
    switch (type) {
    case RSBG_FLOAT:
        return ((const float *)array)[index];
    case RSBG_DOUBLE:
        return ((const double *)array)[index];
    case RSBG_FLOAT_COMPLEX:
        return ((const float _Complex *)array)[index];
    default:
        return ((const double _Complex *)array)[index];
    }
}

static inline void scalar_set(rsbg_type type, void *array, int64_t index, double _Complex value)
{
    switch (type) {
    case RSBG_FLOAT:
        ((float *)array)[index] = (float)value;
        break;
    case RSBG_DOUBLE:
        ((double *)array)[index] = (double)value;
        break;
    case RSBG_FLOAT_COMPLEX:
        ((float _Complex *)array)[index] = (float _Complex)value;
        break;
    default:
        ((double _Complex *)array)[index] = value;
    }
}

#endif
