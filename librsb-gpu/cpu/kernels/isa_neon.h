#ifndef RSBG_CPU_KERNELS_ISA_NEON_H
#define RSBG_CPU_KERNELS_ISA_NEON_H

#include <arm_neon.h>

#define THIS_ISA neon

typedef quad vec;

/* There are no masks, so a part of a vector is two floats, a float, or both. */
INLINE vec load_bytes(const void *from, int bytes)
{
    if (bytes == sizeof(vec))
        return (vec)vld1q_u8(from);
    const float32x2_t none = vdup_n_f32(0);
    const float32x2_t two = bytes & 8 ? vreinterpret_f32_u8(vld1_u8(from)) : none;
    const float32x2_t one =
        bytes & 4 ? vld1_lane_f32((const float *)from + (bytes & 8) / 4, none, 0) : none;
    return (vec)(bytes & 8 ? vcombine_f32(two, one) : vcombine_f32(one, none));
}

INLINE vec load_some(const void *from, int bytes)
{
    return load_bytes(from, bytes);
}

INLINE void store_some(void *to, vec v, int bytes)
{
    if (bytes == sizeof v)
        vst1q_u8(to, (uint8x16_t)v);
    if (bytes & 8)
        vst1_u8(to, vget_low_u8((uint8x16_t)v));
    if (SINGLE && bytes & 4)
        ((real *)to)[(bytes & 8) / 4] = bytes & 8 ? v[2 * SINGLE] : v[0];
}

INLINE vec join_quads(const quad quads[], int count)
{
    return quads[count - 1];
}

INLINE vec widen(vec v)
{
    return (vec)vcvt_f64_f32(vget_low_f32((float32x4_t)v));
}

INLINE vec slide(vec v, vec next)
{
    if (SCALAR_BYTES == sizeof v)
        return next;
    return (vec)vextq_u8((uint8x16_t)v, (uint8x16_t)next, SCALAR_BYTES % sizeof v);
}

INLINE vec swap_parts(vec v)
{
    return SINGLE ? (vec)vrev64q_f32((float32x4_t)v)
                  : (vec)vextq_f64((float64x2_t)v, (float64x2_t)v, 1);
}

INLINE vec real_parts(vec v)
{
    return SINGLE ? (vec)vtrn1q_f32((float32x4_t)v, (float32x4_t)v)
                  : (vec)vdupq_laneq_f64((float64x2_t)v, 0);
}

INLINE vec imaginary_parts(vec v)
{
    return SINGLE ? (vec)vtrn2q_f32((float32x4_t)v, (float32x4_t)v)
                  : (vec)vdupq_laneq_f64((float64x2_t)v, 1);
}

INLINE vec repeat_bytes(const void *from, int bytes)
{
    if (bytes == 4)
        return (vec)vld1q_dup_f32(from);
    return bytes == 8 ? (vec)vdupq_n_f64(eight_bytes(from)) : (vec)vld1q_u8(from);
}

#endif
