//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// V0–V15 hold the sideCount elements of the row of x being solved. Strides are in bytes.
#define X       R1 // its first row
#define XDOWN   R2
#define TROW    R3
#define TDOWN   R4
#define TACROSS R5
#define N       R6
#define I       R7
#define J       R8 // solved rows left to subtract
#define XJ      R9
#define TIJ     R10
#define AT      R11

// SUBTRACT takes F24 times the next eight elements from the four registers from V(sums).
#define SUBTRACT(sums) \
	VLD1.P 64(AT), [V16.D2, V17.D2, V18.D2, V19.D2]; \
	FOUR(FMLS_BY, 24, 16, sums)

// func substituteNEON(x *float64, xDown int, t *float64, tDown, tAcross, n int)
TEXT ·substituteNEON(SB), NOSPLIT, $0-48
	MOVD  x+0(FP), X
	MOVD  xDown+8(FP), XDOWN
	MOVD  t+16(FP), TROW
	MOVD  tDown+24(FP), TDOWN
	MOVD  tAcross+32(FP), TACROSS
	MOVD  n+40(FP), N
	LSL   $3, XDOWN
	LSL   $3, TDOWN
	LSL   $3, TACROSS
	FMOVD $(1.0), F25
	MOVD  ZR, I

row:
	MADD   I, X, XDOWN, AT
	VLD1.P 64(AT), [V0.D2, V1.D2, V2.D2, V3.D2]
	VLD1.P 64(AT), [V4.D2, V5.D2, V6.D2, V7.D2]
	VLD1.P 64(AT), [V8.D2, V9.D2, V10.D2, V11.D2]
	VLD1   (AT), [V12.D2, V13.D2, V14.D2, V15.D2]
	MOVD   X, XJ
	MOVD   TROW, TIJ
	MOVD   I, J
	CBZ    J, divide

subtract:
	FMOVD (TIJ), F24
	MOVD  XJ, AT
	SUBTRACT(0)
	SUBTRACT(4)
	SUBTRACT(8)
	SUBTRACT(12)
	ADD   XDOWN, XJ
	ADD   TACROSS, TIJ
	SUBS  $1, J
	BNE   subtract

divide:
	// TIJ has reached the diagonal, and XJ this row.
	FMOVD  (TIJ), F24
	FDIVD  F24, F25, F24
	FOUR(FMUL_BY, 24, 0, 0)
	FOUR(FMUL_BY, 24, 4, 4)
	FOUR(FMUL_BY, 24, 8, 8)
	FOUR(FMUL_BY, 24, 12, 12)
	VST1.P [V0.D2, V1.D2, V2.D2, V3.D2], 64(XJ)
	VST1.P [V4.D2, V5.D2, V6.D2, V7.D2], 64(XJ)
	VST1.P [V8.D2, V9.D2, V10.D2, V11.D2], 64(XJ)
	VST1   [V12.D2, V13.D2, V14.D2, V15.D2], (XJ)
	ADD    TDOWN, TROW
	ADD    $1, I
	CMP    N, I
	BLT    row
	RET
