package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

// Eight independent sums keep two multipliers with a latency of four cycles busy.
const sideVectors = 8

func substitute() {
	TEXT("substituteAVX2", NOSPLIT, "func(x *float64, xDown int, t *float64, tDown, tAcross, n int)")
	first, xDown := emit.LoadParam("x"), loadStride("xDown")
	tRow, tDown, tAcross := emit.LoadParam("t"), loadStride("tDown"), loadStride("tAcross")
	one := ConstData("one", F64(1))
	current := clone(first)
	consume(emit.LoadParam("n"), 1, func() {
		var row [sideVectors]VecVirtual
		for v := range row {
			row[v] = loadVector(vectorAt(current, v), nil)
		}
		solved, t := clone(first), clone(tRow)
		JMP(LabelRef("next"))
		Label("eliminate")
		factor := broadcast(Mem{Base: t})
		for v := range row {
			VFNMADD231PD(vectorAt(solved, v), factor, row[v])
		}
		ADDQ(xDown, solved)
		ADDQ(tAcross, t)
		Label("next")
		CMPQ(solved, current)
		JNE(LabelRef("eliminate"))

		inverse := broadcast(one)
		VDIVPD(broadcast(Mem{Base: t}), inverse, inverse)
		for v := range row {
			VMULPD(inverse, row[v], row[v])
			VMOVUPD(row[v], vectorAt(current, v))
		}
		ADDQ(xDown, current)
		ADDQ(tDown, tRow)
	})
	emit.Leave()
}
