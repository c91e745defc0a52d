package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

// transpose takes eight rows at a time while it can, so that it fills whole
// cache lines of dst. Both rows and cols are multiples of four.
func transpose() {
	TEXT("transposeAVX2", NOSPLIT, "func(dst *float64, dstStride int, src *float64, srcStride, rows, cols int)")
	dst, dstStride := emit.LoadParam("dst"), loadStride("dstStride")
	src, srcStride := emit.LoadParam("src"), loadStride("srcStride")
	rows := emit.LoadParam("rows")
	for _, blocks := range []int{2, 1} {
		consume(rows, blocks*lanes, func() {
			from, to := clone(src), clone(dst)
			consume(emit.LoadParam("cols"), lanes, func() {
				transposeBlocks(to, dstStride, from, srcStride, blocks)
				ADDQ(U8(vectorBytes), from)
			})
			IMUL3Q(U8(blocks*lanes), srcStride, from)
			ADDQ(from, src)
			ADDQ(U8(blocks*vectorBytes), dst)
		})
	}
	emit.Leave()
}

// transposeBlocks turns a stack of 4×4 blocks into four rows, and moves to past them.
func transposeBlocks(to, toStride, from, fromStride Register, blocks int) {
	row := clone(from)
	columns := make([][lanes]VecVirtual, blocks)
	for b := range columns {
		columns[b] = loadColumns(rowStarts(row, fromStride, lanes))
	}
	for j := range lanes {
		for b := range columns {
			VMOVUPD(columns[b][j], vectorAt(to, b))
		}
		ADDQ(toStride, to)
	}
}

// loadColumns pairs half rows as it loads them, which is cheaper than moving
// elements between the halves of a register.
func loadColumns(rows []Register) (columns [lanes]VecVirtual) {
	for j := 0; j < lanes; j += 2 {
		var pairs [2]VecVirtual
		for i := range pairs {
			pairs[i] = YMM()
			VBROADCASTF128(Mem{Base: rows[i], Disp: j * floatBytes}, pairs[i])
			VINSERTF128(U8(1), Mem{Base: rows[i+2], Disp: j * floatBytes}, pairs[i], pairs[i])
		}
		columns[j], columns[j+1] = YMM(), YMM()
		VUNPCKLPD(pairs[1], pairs[0], columns[j])
		VUNPCKHPD(pairs[1], pairs[0], columns[j+1])
	}
	return columns
}
