/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What simd.h asks of a processor, from arm64's NEON. */
#ifndef INA_LIB_MATH_SIMD_NEON_H
#define INA_LIB_MATH_SIMD_NEON_H

#include <arm_neon.h>

static inline bool simd_present(void)
{
	return true;
}

/* An FPCR of 0 rounds to nearest, keeps denormals and traps nothing. */
static inline u64 simd_enter(void)
{
	u64 control, status;

	__asm__ volatile("mrs %0, fpcr" : "=r"(control));
	__asm__ volatile("mrs %0, fpsr" : "=r"(status));
	if (control)
		__asm__ volatile("msr fpcr, xzr" ::: "memory");
	return control << 32 | status;
}

static inline void simd_leave(u64 mode)
{
	if (mode >> 32)
		__asm__ volatile("msr fpcr, %0" ::"r"(mode >> 32) : "memory");
	__asm__ volatile("msr fpsr, %0" ::"r"(mode & ~0U) : "memory");
}

SIMD_INLINE s16v max_shorts(s16v a, s16v b)
{
	return vmaxq_s16(a, b);
}

SIMD_INLINE s32v max_ints(s32v a, s32v b)
{
	return vmaxq_s32(a, b);
}

SIMD_INLINE s32v min_ints(s32v a, s32v b)
{
	return vminq_s32(a, b);
}

SIMD_INLINE s32 largest_int(s32v all)
{
	return vmaxvq_s32(all);
}

SIMD_INLINE s32v load_shorts(const void *from)
{
	return vmovl_s16(vreinterpret_s16_u8(vld1_u8(from)));
}

SIMD_INLINE void store_shorts(void *to, s32v first, s32v second)
{
	vst1q_u8(to, (uint8x16_t)vuzp1q_s16((s16v)first, (s16v)second));
}

SIMD_INLINE f32v load_halves(const void *from)
{
	return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8(from)));
}

SIMD_INLINE void store_halves(void *to, f32v values)
{
	vst1_u8(to, vreinterpret_u8_f16(vcvt_f16_f32(values)));
}

SIMD_INLINE s32v floats_to_ints(f32v values)
{
	return vcvtnq_s32_f32(values);
}

SIMD_INLINE struct doubles floats_to_doubles(f32v values)
{
	return (struct doubles){ vcvt_f64_f32(vget_low_f32(values)),
				 vcvt_high_f64_f32(values) };
}

SIMD_INLINE struct doubles ints_to_doubles(s32v ints)
{
	return (struct doubles){ vcvtq_f64_s64(vmovl_s32(vget_low_s32(ints))),
				 vcvtq_f64_s64(vmovl_high_s32(ints)) };
}

SIMD_INLINE f32v doubles_to_floats(struct doubles values)
{
	return vcvt_high_f32_f64(vcvt_f32_f64(values.first), values.second);
}

SIMD_INLINE s32v doubles_to_ints(struct doubles values)
{
	return vuzp1q_s32((s32v)vcvtnq_s64_f64(values.first),
			  (s32v)vcvtnq_s64_f64(values.second));
}

SIMD_INLINE s64v doubles_to_longs(f64v values)
{
	return (s64v)vcvtnq_s64_f64(values);
}

SIMD_INLINE f64v longs_to_doubles(s64v longs)
{
	return vcvtq_f64_s64((int64x2_t)longs);
}

#endif /* INA_LIB_MATH_SIMD_NEON_H */
