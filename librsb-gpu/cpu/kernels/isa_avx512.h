#ifndef RSBG_CPU_KERNELS_ISA_AVX512_H
#define RSBG_CPU_KERNELS_ISA_AVX512_H

#include <immintrin.h>

#define THIS_ISA avx512

typedef real vec __attribute__((vector_size(64)));

INLINE __mmask16 mask_of(int bytes)
{
    return (__mmask16)((1U << bytes / 4) - 1);
}

INLINE vec load_some(const void *from, int bytes)
{
    return (vec)_mm512_maskz_loadu_ps(mask_of(bytes), from);
}

INLINE void store_some(void *to, vec v, int bytes)
{
    _mm512_mask_storeu_ps(to, mask_of(bytes), (__m512)v);
}

/* By the narrowest load that will do: even masked lanes pay for crossing a cache line. */
INLINE vec load_bytes(const void *from, int bytes)
{
    __mmask8 mask = (__mmask8)mask_of(bytes);
    switch (bytes) {
    case 4:
        return (vec)_mm512_zextps128_ps512(_mm_load_ss(from));
    case 8:
        return (vec)_mm512_zextsi128_si512(_mm_loadl_epi64(from));
    case 12:
        return (vec)_mm512_zextps128_ps512(_mm_maskz_loadu_ps(mask, from));
    case 16:
        return (vec)_mm512_zextps128_ps512(_mm_loadu_ps(from));
    case 32:
        return (vec)_mm512_zextps256_ps512(_mm256_loadu_ps(from));
    case 64:
        return (vec)_mm512_loadu_ps(from);
    default:
        return bytes < 32 ? (vec)_mm512_zextps256_ps512(_mm256_maskz_loadu_ps(mask, from))
                          : load_some(from, bytes);
    }
}

INLINE vec join_quads(const quad quads[], int count)
{
    __m256 low = _mm256_set_m128((__m128)quads[1], (__m128)quads[0]);
    if (count == 2)
        return (vec)_mm512_zextps256_ps512(low);
    __m256 high = _mm256_set_m128((__m128)quads[3], (__m128)quads[2]);
    return (vec)_mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
}

INLINE vec widen(vec v)
{
    return (vec)_mm512_cvtps_pd(_mm512_castps512_ps256((__m512)v));
}

INLINE vec slide(vec v, vec next)
{
    return (vec)_mm512_alignr_epi32((__m512i)next, (__m512i)v, SCALAR_BYTES / 4);
}

INLINE vec swap_parts(vec v)
{
    return SINGLE ? (vec)_mm512_permute_ps((__m512)v, 0xb1)
                  : (vec)_mm512_permute_pd((__m512d)v, 0x55);
}

INLINE vec real_parts(vec v)
{
    return SINGLE ? (vec)_mm512_moveldup_ps((__m512)v) : (vec)_mm512_movedup_pd((__m512d)v);
}

INLINE vec imaginary_parts(vec v)
{
    return SINGLE ? (vec)_mm512_movehdup_ps((__m512)v) : (vec)_mm512_permute_pd((__m512d)v, 0xff);
}

INLINE vec repeat_bytes(const void *from, int bytes)
{
    if (bytes == 4)
        return (vec)_mm512_set1_ps(*(const float *)from);
    if (bytes == 8)
        return (vec)_mm512_set1_pd(eight_bytes(from));
    return (vec)_mm512_broadcast_f32x4(_mm_loadu_ps(from));
}

#endif
