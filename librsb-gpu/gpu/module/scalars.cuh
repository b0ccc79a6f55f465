/* Arithmetic that reads the same for the four types. */
#ifndef RSBG_GPU_MODULE_SCALARS_CUH
#define RSBG_GPU_MODULE_SCALARS_CUH

#include "gpu/module/lanes.cuh"

/* Aligned like its parts, as the caller's vectors may be. */
template <class Real> struct Complex {
    Real re, im;
};

template <class Real> DEVICE Complex<Real> operator+(Complex<Real> a, Complex<Real> b)
{
    return {a.re + b.re, a.im + b.im};
}

template <class Real> DEVICE Complex<Real> operator-(Complex<Real> a)
{
    return {-a.re, -a.im};
}

template <class Real> DEVICE Complex<Real> operator*(Complex<Real> a, Complex<Real> b)
{
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* sum += a b */
template <class Real> DEVICE void accumulate(Real &sum, Real a, Real b)
{
    sum += a * b;
}

template <class Real> DEVICE void accumulate(Complex<Real> &sum, Complex<Real> a, Complex<Real> b)
{
    sum = {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

template <class Real> DEVICE Real conjugate_if(bool, Real a)
{
    return a;
}

template <class Real> DEVICE Complex<Real> conjugate_if(bool conjugate, Complex<Real> a)
{
    return {a.re, conjugate ? -a.im : a.im};
}

template <class Real> DEVICE Real choose(bool first, Real a, Real b)
{
    return first ? a : b;
}

/* ?: on two structs chooses between their addresses, and so forces both out of registers. */
template <class Real> DEVICE Complex<Real> choose(bool first, Complex<Real> a, Complex<Real> b)
{
    return {first ? a.re : b.re, first ? a.im : b.im};
}

template <class Real> DEVICE bool is_zero(Real a)
{
    return a == 0;
}

template <class Real> DEVICE bool is_zero(Complex<Real> a)
{
    return a.re == 0 && a.im == 0;
}

template <class Real> DEVICE Complex<Real> from_lane(Complex<Real> a, int lane)
{
    return {from_lane(a.re, lane), from_lane(a.im, lane)};
}

template <class Real> DEVICE void settle(Complex<Real> &sum)
{
    settle(sum.re);
    settle(sum.im);
}

template <class Real> DEVICE Complex<Real> read_once(const Complex<Real> *a)
{
    return {read_once(&a->re), read_once(&a->im)};
}

template <class Real> DEVICE Complex<Real> read_cached(const Complex<Real> *a)
{
    return {read_cached(&a->re), read_cached(&a->im)};
}

/* What another block of threads has written during this launch. */
template <class Real> DEVICE Real read_fresh(const Real *a)
{
    return *static_cast<const volatile Real *>(a);
}

template <class Real> DEVICE Complex<Real> read_fresh(const Complex<Real> *a)
{
    return {read_fresh(&a->re), read_fresh(&a->im)};
}

template <class Real> DEVICE void add_atomically(Real *sum, Real a)
{
    atomicAdd(sum, a);
    settle(a); /* or two branches' additions are merged, into one that loops on compare-and-swap */
}

#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 600 /* which has no such instruction for doubles */
DEVICE void add_atomically(double *sum, double a)
{
    auto *bits = reinterpret_cast<unsigned long long *>(sum);
    for (unsigned long long seen = *bits, expected = ~seen; seen != expected;) {
        expected = seen;
        seen = atomicCAS(bits, expected, __double_as_longlong(__longlong_as_double(expected) + a));
    }
}
#endif

template <class Real> DEVICE void add_atomically(Complex<Real> *sum, Complex<Real> a)
{
    add_atomically(&sum->re, a.re);
    add_atomically(&sum->im, a.im);
}

/* The sum over each 2^levels neighbouring lanes, in all of them. */
template <class T> DEVICE T sum_over_lanes(T value, int levels)
{
    for (int level = 0; level < levels; level++)
        value = value + from_lane(value, lane_number() ^ 1 << level);
    return value;
}

/* HIP's own memcpy goes byte by byte, and the compiler does not put them together again. */
template <class T> DEVICE T scalar(const double (&room)[2])
{
    T value;
    __builtin_memcpy(&value, room, sizeof value);
    return value;
}

template <class T> DEVICE T *element(const strided &vectors, int64_t index, int vector)
{
    return static_cast<T *>(vectors.base) + index * vectors.stride + vector * vectors.vector_stride;
}

/* y = alpha sum + beta y */
template <class T> DEVICE void finish(const launch &call, T *y, T sum)
{
    const T beta = scalar<T>(call.beta), scaled = scalar<T>(call.alpha) * sum;
    *y = is_zero(beta) ? scaled : scaled + beta * *y;
}

#endif
