package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

func axpy() {
	TEXT("axpyAVX2", NOSPLIT, "func(y *float64, alpha float64, x *float64, cols int)")
	addScaled([]Register{emit.LoadParam("x")}, []VecVirtual{broadcast(address("alpha"))})
	emit.Leave()
}

// axpyRows adds four rows for each pass over y.
func axpyRows() {
	TEXT("axpyRowsAVX2", NOSPLIT, "func(y *float64, alpha float64, a *float64, stride, rows, cols int, x *float64)")
	x, a, stride, rows := emit.LoadParam("x"), emit.LoadParam("a"), loadStride("stride"), emit.LoadParam("rows")
	alpha := broadcast(address("alpha"))
	for _, group := range []int{4, 1} {
		consume(rows, group, func() {
			factors := make([]VecVirtual, group)
			for i := range factors {
				factors[i] = broadcast(Mem{Base: x, Disp: i * floatBytes})
				VMULPD(alpha, factors[i], factors[i])
			}
			addScaled(rowStarts(a, stride, group), factors)
			ADDQ(U8(group*floatBytes), x)
		})
	}
	emit.Leave()
}

// addScaled adds each row times its factor to y. The last elements go one by
// one, because the next pass would stall on reading a masked store.
func addScaled(rows []Register, factors []VecVirtual) {
	y, cols, offset := emit.LoadParam("y"), emit.LoadParam("cols"), GP64()
	XORQ(offset, offset)
	at := func(base Register, v int) Mem { return vectorAt(base, v).Idx(offset, 1) }
	for _, vectors := range []int{4, 1} {
		consume(cols, vectors*lanes, func() {
			for v := range vectors {
				sum := loadVector(at(y, v), nil)
				for i, row := range rows {
					VFMADD231PD(at(row, v), factors[i], sum)
				}
				VMOVUPD(sum, at(y, v))
			}
			ADDQ(U32(vectors*vectorBytes), offset)
		})
	}
	consume(cols, 1, func() {
		sum := XMM()
		VMOVSD(at(y, 0), sum)
		for i, row := range rows {
			VFMADD231SD(at(row, 0), factors[i].AsX(), sum)
		}
		VMOVSD(sum, at(y, 0))
		ADDQ(U8(floatBytes), offset)
	})
}
