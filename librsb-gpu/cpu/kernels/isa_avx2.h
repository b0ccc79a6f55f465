#ifndef RSBG_CPU_KERNELS_ISA_AVX2_H
#define RSBG_CPU_KERNELS_ISA_AVX2_H

#include <immintrin.h>

#define THIS_ISA avx2

typedef real vec __attribute__((vector_size(32)));

INLINE __m256i mask_of(int bytes)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(bytes),
                              _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
}

INLINE __m128 load_quad(const float *from, int bytes)
{
    if (bytes >= 16)
        return _mm_loadu_ps(from);
    if (bytes == 4)
        return _mm_load_ss(from);
    const __m128 two = _mm_castsi128_ps(_mm_loadl_epi64((const void *)from));
    return bytes == 8 ? two : _mm_insert_ps(two, _mm_load_ss(from + 2), 0x20);
}

/* In halves: on the first Zen a masked load takes ten cycles. */
INLINE vec load_bytes(const void *from, int bytes)
{
    if (bytes == sizeof(vec))
        return (vec)_mm256_loadu_ps(from);
    const __m128 low = load_quad(from, bytes);
    return bytes <= 16 ? (vec)_mm256_zextps128_ps256(low)
                       : (vec)_mm256_set_m128(load_quad((const float *)from + 4, bytes - 16), low);
}

INLINE vec load_some(const void *from, int bytes)
{
    return (vec)_mm256_maskload_ps(from, mask_of(bytes));
}

/* Masked stores are microcoded on AMD's processors, so whole doubles are spared them. */
INLINE void store_some(void *to, vec v, int bytes)
{
    const __m128 low = _mm256_castps256_ps128((__m256)v);
    if (bytes == sizeof v)
        _mm256_storeu_ps(to, (__m256)v);
    else if (bytes == 16)
        _mm_storeu_ps(to, low);
    else if (bytes == 8)
        _mm_storel_pi(to, low);
    else if (bytes == 24) {
        _mm_storeu_ps(to, low);
        _mm_storel_pi((__m64 *)to + 2, _mm256_extractf128_ps((__m256)v, 1));
    } else
        _mm256_maskstore_ps(to, mask_of(bytes), (__m256)v);
}

INLINE vec join_quads(const quad quads[], int count)
{
    return (vec)_mm256_set_m128(count > 1 ? (__m128)quads[1] : _mm_setzero_ps(), (__m128)quads[0]);
}

INLINE vec widen(vec v)
{
    return (vec)_mm256_cvtps_pd(_mm256_castps256_ps128((__m256)v));
}

INLINE vec slide(vec v, vec next)
{
    const __m256i middle = _mm256_permute2x128_si256((__m256i)v, (__m256i)next, 0x21);
    return (vec)_mm256_alignr_epi8(middle, (__m256i)v, SCALAR_BYTES);
}

INLINE vec swap_parts(vec v)
{
    return SINGLE ? (vec)_mm256_permute_ps((__m256)v, 0xb1) : (vec)_mm256_permute_pd((__m256d)v, 5);
}

INLINE vec real_parts(vec v)
{
    return SINGLE ? (vec)_mm256_moveldup_ps((__m256)v) : (vec)_mm256_movedup_pd((__m256d)v);
}

INLINE vec imaginary_parts(vec v)
{
    return SINGLE ? (vec)_mm256_movehdup_ps((__m256)v) : (vec)_mm256_permute_pd((__m256d)v, 15);
}

INLINE vec repeat_bytes(const void *from, int bytes)
{
    if (bytes == 4)
        return (vec)_mm256_set1_ps(*(const float *)from);
    if (bytes == 8)
        return (vec)_mm256_set1_pd(eight_bytes(from));
    return (vec)_mm256_broadcastsi128_si256(_mm_loadu_si128(from));
}

#endif
