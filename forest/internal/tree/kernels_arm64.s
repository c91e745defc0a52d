//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Vector instructions on four float32 that Go's assembler lacks. Operands are register
// numbers, in Go's order: the destination is last.
#define ENCODE(opcode, m, n, d) WORD $((opcode) | (m)<<16 | (n)<<5 | (d))

#define FADD_4S(m, n, d)  ENCODE(0x4e20d400, m, n, d)
#define FSUB_4S(m, n, d)  ENCODE(0x4ea0d400, m, n, d) // Vd = Vn - Vm
#define FMUL_4S(m, n, d)  ENCODE(0x6e20dc00, m, n, d)
#define FMAX_4S(m, n, d)  ENCODE(0x4e20f400, m, n, d)
#define FMIN_4S(m, n, d)  ENCODE(0x4ea0f400, m, n, d)
#define FCMEQ_4S(m, n, d) ENCODE(0x4e20e400, m, n, d)
#define FADDP_2S(n, d)    ENCODE(0x7e30d800, 0, n, d) // Fd = Vn[0] + Vn[1]

// Vd += Vn·Vm[lane], rounded once
#define FMLA_LANE(m, lane, n, d) ENCODE(0x4f801000 | ((lane)&1)<<21 | ((lane)>>1)<<11, m, n, d)

#define DST     R0
#define ITEM    R1
#define N       R2 // rows left
#define X       R3
#define FEATURE R4
#define QUADS   R5
#define SIZE    R6
#define QUAD    R7
#define LEFT    R8 // quads
#define LOW     F16
#define HIGH    F17
#define ANY     F18 // is NaN once any value has been

#define INFINITY 0x7f800000
#define SIGN     0x80000000

#define START_EXTENT \
	MOVW  $INFINITY, R9; \
	FMOVS R9, LOW; \
	FNEGS LOW, HIGH; \
	FMOVS LOW, ANY

#define NEXT_ROW \
	MOVD item_x(ITEM), X; \
	ADD  $item__size, ITEM

// KEEP stores F0 and widens the extent. FMINNM and FMAXNM skip a NaN only if it is quiet,
// which the first FMAX makes it.
#define KEEP \
	FMOVS.P F0, 4(DST); \
	FMAXS   F0, F0; \
	FMINNMS F0, LOW; \
	FMAXNMS F0, HIGH; \
	FMAXS   F0, ANY

// END_EXTENT sets R9 to whether any value was missing.
#define END_EXTENT \
	FCMPS ANY, ANY; \
	CSET  VS, R9

// PROJECT sets F0 to the sum for row X. Like its twin, it rounds each product before adding it.
// V1 gets a quad's four values, one load at a time, and V2 marks those that are present.
#define PROJECT \
	VMOVI $0, V0.B16; \
	MOVD  QUADS, QUAD; \
	MOVD  SIZE, LEFT; \
	CBZ   LEFT, fold; \
terms: \
	LDPSW quad_features(QUAD), (R9, R10); \
	LDPSW (quad_features+8)(QUAD), (R11, R12); \
	FMOVS (X)(R9<<2), F1; \
	FMOVS (X)(R10<<2), F2; \
	FMOVS (X)(R11<<2), F3; \
	FMOVS (X)(R12<<2), F4; \
	VZIP1 V2.S4, V1.S4, V1.S4; \
	VZIP1 V4.S4, V3.S4, V3.S4; \
	VZIP1 V3.D2, V1.D2, V1.D2; \
	FMOVQ quad_lows(QUAD), F3; \
	FMOVQ quad_highs(QUAD), F4; \
	FMOVQ quad_means(QUAD), F5; \
	FMOVQ quad_weights(QUAD), F6; \
	FCMEQ_4S(1, 1, 2); \
	FMAX_4S(3, 1, 1); \
	FMIN_4S(4, 1, 1); \
	FSUB_4S(5, 1, 1); \
	FMUL_4S(6, 1, 1); \
	VAND  V2.B16, V1.B16, V1.B16; \
	FADD_4S(1, 0, 0); \
	ADD   $quad__size, QUAD; \
	SUBS  $1, LEFT; \
	BNE   terms; \
fold: \
	VEXT  $8, V0.B16, V0.B16, V1.B16; \
	FADD_4S(1, 0, 0); \
	FADDP_2S(0, 0)

// func gatherNEON(dst *float32, items []item, feature int) (low, high float32, hasMissing bool)
TEXT ·gatherNEON(SB), NOSPLIT, $0-49
	MOVD dst+0(FP), DST
	MOVD items_base+8(FP), ITEM
	MOVD items_len+16(FP), N
	MOVD feature+32(FP), FEATURE
	START_EXTENT
	CBZ  N, done

row:
	NEXT_ROW
	FMOVS (X)(FEATURE<<2), F0
	KEEP
	SUBS  $1, N
	BNE   row

done:
	END_EXTENT
	FMOVS LOW, low+40(FP)
	FMOVS HIGH, high+44(FP)
	MOVB  R9, hasMissing+48(FP)
	RET

// func projectNEON(dst *float32, items []item, p projection) (low, high float32, hasMissing bool)
TEXT ·projectNEON(SB), NOSPLIT, $0-65
	MOVD dst+0(FP), DST
	MOVD items_base+8(FP), ITEM
	MOVD items_len+16(FP), N
	MOVD p_base+32(FP), QUADS
	MOVD p_len+40(FP), SIZE
	START_EXTENT
	CBZ  N, done

row:
	NEXT_ROW
	PROJECT
	KEEP
	SUBS $1, N
	BNE  row

done:
	END_EXTENT
	FMOVS LOW, low+56(FP)
	FMOVS HIGH, high+60(FP)
	MOVB  R9, hasMissing+64(FP)
	RET

// func projectRowNEON(p projection, x *float32) float32
TEXT ·projectRowNEON(SB), NOSPLIT, $0-36
	MOVD  p_base+0(FP), QUADS
	MOVD  p_len+8(FP), SIZE
	MOVD  x+24(FP), X
	PROJECT
	FMOVS F0, ret+32(FP)
	RET

// The sums keep their twin's order of rows, so the lanes are different sums. Each row is
// turned into a vector (w, w·d, z, w·d). V16 adds these up, and V17 adds them times d.
#define VALUES  R0
#define WEIGHTS R1
#define ZS      R3

// WEIGH takes four rows' values, weights and z in V0–V2. It leaves their d in V0, the pairs
// (w, z) in V4 and V5, and the pairs (w·d, w·d) in V6 and V7. A missing value gets a d of -0
// and no weight, which changes no sum.
#define WEIGH \
	FCMEQ_4S(0, 0, 3); \
	FSUB_4S(20, 0, 0); \
	FMUL_4S(21, 0, 0); \
	VBIF  V3.B16, V22.B16, V0.B16; \
	VAND  V3.B16, V1.B16, V1.B16; \
	VAND  V3.B16, V2.B16, V2.B16; \
	FMUL_4S(0, 1, 3); \
	VZIP1 V2.S4, V1.S4, V4.S4; \
	VZIP2 V2.S4, V1.S4, V5.S4; \
	VZIP1 V3.S4, V3.S4, V6.S4; \
	VZIP2 V3.S4, V3.S4, V7.S4

#define ADD_ROW(lane, ZIP, pairs, products) \
	ZIP products.S4, pairs.S4, V1.S4; \
	FADD_4S(1, 16, 16); \
	FMLA_LANE(0, lane, 1, 17)

#define RETURN_SUM(lane, field) VMOV lane, R9; MOVW R9, field(R0)

// func sumMomentsNEON(values, weights, z *float32, n int, low, scale float32, m *sums)
TEXT ·sumMomentsNEON(SB), NOSPLIT, $0-48
	MOVD  values+0(FP), VALUES
	MOVD  weights+8(FP), WEIGHTS
	MOVD  z+16(FP), ZS
	MOVD  n+24(FP), N
	FMOVS low+32(FP), F20
	FMOVS scale+36(FP), F21
	VDUP  V20.S[0], V20.S4
	VDUP  V21.S[0], V21.S4
	MOVW  $SIGN, R9
	VDUP  R9, V22.S4
	VMOVI $0, V16.B16
	VMOVI $0, V17.B16
	SUBS  $4, N
	BLT   rest

four:
	VLD1.P 16(VALUES), [V0.S4]
	VLD1.P 16(WEIGHTS), [V1.S4]
	VLD1.P 16(ZS), [V2.S4]
	WEIGH
	ADD_ROW(0, VZIP1, V4, V6)
	ADD_ROW(1, VZIP2, V4, V6)
	ADD_ROW(2, VZIP1, V5, V7)
	ADD_ROW(3, VZIP2, V5, V7)
	SUBS   $4, N
	BGE    four

rest:
	ADDS $4, N
	BEQ  done

one:
	FMOVS.P 4(VALUES), F0
	FMOVS.P 4(WEIGHTS), F1
	FMOVS.P 4(ZS), F2
	WEIGH
	ADD_ROW(0, VZIP1, V4, V6)
	SUBS    $1, N
	BNE     one

done:
	MOVD m+40(FP), R0
	RETURN_SUM(V16.S[0], sums_weight)
	RETURN_SUM(V16.S[2], sums_z)
	RETURN_SUM(V17.S[0], sums_total)
	RETURN_SUM(V17.S[1], sums_squared)
	RETURN_SUM(V17.S[2], sums_product)
	RET
