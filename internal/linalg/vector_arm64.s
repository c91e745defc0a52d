//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// Both routines take eight elements at a time, and then the rest one by one.
#define X      R0
#define Y      R1
#define EIGHTS R2
#define REST   R3

// func dotNEON(x, y *float64, n int) float64
TEXT ·dotNEON(SB), NOSPLIT, $0-32
	MOVD  x+0(FP), X
	MOVD  y+8(FP), Y
	MOVD  n+16(FP), REST
	LSR   $3, REST, EIGHTS
	AND   $7, REST
	VMOVI $0, V0.B16
	CBZ   EIGHTS, rest
	VMOVI $0, V1.B16
	VMOVI $0, V2.B16
	VMOVI $0, V3.B16

eight:
	VLD1.P 64(X), [V4.D2, V5.D2, V6.D2, V7.D2]
	VLD1.P 64(Y), [V16.D2, V17.D2, V18.D2, V19.D2]
	VFMLA  V4.D2, V16.D2, V0.D2
	VFMLA  V5.D2, V17.D2, V1.D2
	VFMLA  V6.D2, V18.D2, V2.D2
	VFMLA  V7.D2, V19.D2, V3.D2
	SUBS   $1, EIGHTS
	BNE    eight
	FADD_2D(1, 0, 0)
	FADD_2D(3, 2, 2)
	FADD_2D(2, 0, 0)
	FADDP_2D(0, 0)

rest:
	CBZ REST, done

one:
	FMOVD.P 8(X), F4
	FMOVD.P 8(Y), F5
	FMADDD  F4, F0, F5, F0
	SUBS    $1, REST
	BNE     one

done:
	FMOVD F0, ret+24(FP)
	RET

// func axpyNEON(y *float64, alpha float64, x *float64, n int)
TEXT ·axpyNEON(SB), NOSPLIT, $0-32
	MOVD  y+0(FP), Y
	FMOVD alpha+8(FP), F16
	MOVD  x+16(FP), X
	MOVD  n+24(FP), REST
	LSR   $3, REST, EIGHTS
	AND   $7, REST
	CBZ   EIGHTS, rest

eight:
	VLD1.P 64(X), [V4.D2, V5.D2, V6.D2, V7.D2]
	VLD1   (Y), [V0.D2, V1.D2, V2.D2, V3.D2]
	FOUR(FMLA_BY, 16, 4, 0)
	VST1.P [V0.D2, V1.D2, V2.D2, V3.D2], 64(Y)
	SUBS   $1, EIGHTS
	BNE    eight

rest:
	CBZ REST, done

one:
	FMOVD.P 8(X), F4
	FMOVD   (Y), F0
	FMADDD  F4, F0, F16, F0
	FMOVD.P F0, 8(Y)
	SUBS    $1, REST
	BNE     one

done:
	RET
