//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// Row i of a tile is summed in the four registers from V(4i). V24–V27 hold a row of b,
// and later one of c. F28 and F29 take turns to hold an element of a, and later hold
// alpha and beta. Strides are in bytes.
#define STRIP   R0
#define ROW0    R1 // of a
#define ROW1    R2
#define ROW2    R3
#define ROW3    R4
#define ROW4    R5
#define ROW5    R6
#define ROWS    R7
#define ACROSS  R8
#define K       R9 // the offset in each row of a
#define DEPTH   R10 // terms left
#define PANEL   R11
#define BROW    R12
#define BDOWN   R13
#define TILE    R14
#define CROW    R15
#define CSTRIDE R19
#define COLS    R20 // left
#define T       R21
#define KEEP    V30 // all zeros if beta is 0, and otherwise all ones

// The rows that a short strip lacks repeat the first, and their sums are dropped.
#define LOCATE(i, above, row) \
	ADD  T, above, row; \
	CMP  $i, ROWS; \
	CSEL GT, row, ROW0, row

#define ZERO(v0, v1, v2, v3) VMOVI $0, v0.B16; VMOVI $0, v1.B16; VMOVI $0, v2.B16; VMOVI $0, v3.B16

#define START_SUMS \
	MOVD (strip_a+view_cols)(STRIP), DEPTH; \
	MOVD PANEL, BROW; \
	MOVD ZR, K

#define NEXT_TERM(loop) \
	ADD  ACROSS, K; \
	SUBS $1, DEPTH; \
	BNE  loop

// EACH_ROW has TERM add to the sums of each row, given its element of a.
#define EACH_ROW(TERM) \
	FMOVD (ROW0)(K), F28; TERM(28, 0); \
	FMOVD (ROW1)(K), F29; TERM(29, 4); \
	FMOVD (ROW2)(K), F28; TERM(28, 8); \
	FMOVD (ROW3)(K), F29; TERM(29, 12); \
	FMOVD (ROW4)(K), F28; TERM(28, 16); \
	FMOVD (ROW5)(K), F29; TERM(29, 20)

#define WIDE_TERM(a, sums)  FOUR(FMLA_BY, a, 24, sums)
#define NARROW_TERM(a, sum) FMLA_BY(a, 24, sum)

// STORE_ROWS has STORE write each row that c has, and goes on at done.
#define STORE_ROWS(STORE, done) \
	FMOVD strip_alpha(STRIP), F28; \
	FMOVD strip_beta(STRIP), F29; \
	MOVD  TILE, CROW; \
	STORE(0);  CMP $1, ROWS; BEQ done; \
	STORE(4);  CMP $2, ROWS; BEQ done; \
	STORE(8);  CMP $3, ROWS; BEQ done; \
	STORE(12); CMP $4, ROWS; BEQ done; \
	STORE(16); CMP $5, ROWS; BEQ done; \
	STORE(20); JMP done

// UPDATE sets vector c, whose number is n, to alpha·sum + beta·c.
#define UPDATE(sum, c, n) \
	FMUL_BY(29, n, n); \
	VAND KEEP.B16, c.B16, c.B16; \
	FMLA_BY(28, sum, n)

#define STORE_EIGHT(sums) \
	VLD1   (CROW), [V24.D2, V25.D2, V26.D2, V27.D2]; \
	UPDATE(sums, V24, 24); \
	UPDATE(sums+1, V25, 25); \
	UPDATE(sums+2, V26, 26); \
	UPDATE(sums+3, V27, 27); \
	VST1.P [V24.D2, V25.D2, V26.D2, V27.D2], (CROW)(CSTRIDE)

#define STORE_TWO(sum) FMOVQ (CROW), F24; UPDATE(sum, V24, 24); FMOVQ F24, (CROW); ADD CSTRIDE, CROW
#define STORE_ONE(sum) FMOVD (CROW), F24; UPDATE(sum, V24, 24); FMOVD F24, (CROW); ADD CSTRIDE, CROW

#define START_NARROW_SUMS \
	START_SUMS; \
	ZERO(V0, V4, V8, V12); \
	VMOVI $0, V16.B16; \
	VMOVI $0, V20.B16

// func multiplyStripNEON(s *strip)
TEXT ·multiplyStripNEON(SB), NOSPLIT, $0-8
	MOVD s+0(FP), STRIP
	MOVD (strip_a+view_data)(STRIP), ROW0
	MOVD (strip_a+view_rows)(STRIP), ROWS
	MOVD (strip_a+view_down)(STRIP), T
	MOVD (strip_a+view_across)(STRIP), ACROSS
	MOVD (strip_b+panels_data)(STRIP), PANEL
	MOVD (strip_b+panels_down)(STRIP), BDOWN
	MOVD strip_c(STRIP), TILE
	MOVD strip_cStride(STRIP), CSTRIDE
	MOVD strip_cols(STRIP), COLS
	LSL  $3, T
	LSL  $3, ACROSS
	LSL  $3, BDOWN
	LSL  $3, CSTRIDE
	LOCATE(1, ROW0, ROW1)
	LOCATE(2, ROW1, ROW2)
	LOCATE(3, ROW2, ROW3)
	LOCATE(4, ROW3, ROW4)
	LOCATE(5, ROW4, ROW5)

	FMOVD strip_beta(STRIP), F29
	FCMPD $(0.0), F29
	CSETM NE, T
	VDUP  T, KEEP.D2

tile:
	CMP $const_tileCols, COLS
	BLT pair
	START_SUMS
	ZERO(V0, V1, V2, V3)
	CMP $1, ROWS
	BEQ loneRowTerm
	ZERO(V4, V5, V6, V7)
	ZERO(V8, V9, V10, V11)
	ZERO(V12, V13, V14, V15)
	ZERO(V16, V17, V18, V19)
	ZERO(V20, V21, V22, V23)

tileTerm:
	VLD1.P (BROW)(BDOWN), [V24.D2, V25.D2, V26.D2, V27.D2]
	EACH_ROW(WIDE_TERM)
	NEXT_TERM(tileTerm)

storeTile:
	STORE_ROWS(STORE_EIGHT, nextTile)

loneRowTerm:
	// Predicting a single row is too common to spend six rows' work on.
	VLD1.P (BROW)(BDOWN), [V24.D2, V25.D2, V26.D2, V27.D2]
	FMOVD  (ROW0)(K), F28
	WIDE_TERM(28, 0)
	NEXT_TERM(loneRowTerm)
	JMP    storeTile

nextTile:
	MOVD (strip_b+panels_next)(STRIP), T
	ADD  T<<3, PANEL
	ADD  $(const_tileCols*8), TILE
	SUB  $const_tileCols, COLS
	JMP  tile

pair:
	// NEON has no masked loads, so the last panel goes by two columns, and then one.
	CMP $2, COLS
	BLT column
	START_NARROW_SUMS

pairTerm:
	VLD1.P (BROW)(BDOWN), [V24.D2]
	EACH_ROW(NARROW_TERM)
	NEXT_TERM(pairTerm)
	STORE_ROWS(STORE_TWO, nextPair)

nextPair:
	ADD $16, PANEL
	ADD $16, TILE
	SUB $2, COLS
	JMP pair

column:
	CBZ COLS, done
	START_NARROW_SUMS

columnTerm:
	VLD1.P (BROW)(BDOWN), [V24.D1]
	EACH_ROW(NARROW_TERM)
	NEXT_TERM(columnTerm)
	STORE_ROWS(STORE_ONE, done)

done:
	RET
