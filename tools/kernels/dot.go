package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

func dot() {
	TEXT("dotAVX2", NOSPLIT, "func(a, x *float64, cols int) float64")
	VMOVSD(dots([]Register{emit.LoadParam("a")}, 4)[0], emit.Resolve(ReturnIndex(0)))
	emit.Leave()
}

// dotRows sums every row in the same order, in a group of four or alone.
func dotRows() {
	TEXT("dotRowsAVX2", NOSPLIT, "func(y *float64, alpha float64, a *float64, stride, rows, cols int, x *float64)")
	y, a, stride, rows := emit.LoadParam("y"), emit.LoadParam("a"), loadStride("stride"), emit.LoadParam("rows")
	alpha := broadcast(address("alpha")).AsX()
	for _, group := range []int{4, 1} {
		consume(rows, group, func() {
			for i, sum := range dots(rowStarts(a, stride, group), 2) {
				out := Mem{Base: y, Disp: i * floatBytes}
				VFMADD213SD(out, alpha, sum)
				VMOVSD(sum, out)
			}
			ADDQ(U8(group*floatBytes), y)
		})
	}
	emit.Leave()
}

// dots returns the product of each row with x, from unroll partial sums a row.
func dots(rows []Register, unroll int) []Register {
	x, cols, offset := emit.LoadParam("x"), emit.LoadParam("cols"), GP64()
	XORQ(offset, offset)
	partials := make([][]VecVirtual, len(rows))
	for i := range partials {
		partials[i] = zeros(unroll)
	}
	add := func(vectors int, mask VecVirtual) {
		for v := range vectors {
			factor := loadVector(vectorAt(x, v).Idx(offset, 1), mask)
			for i, row := range rows {
				VFMADD231PD(loadVector(vectorAt(row, v).Idx(offset, 1), mask), factor, partials[i][v])
			}
		}
		ADDQ(U32(vectors*vectorBytes), offset)
	}
	consume(cols, unroll*lanes, func() { add(unroll, nil) })
	consume(cols, lanes, func() { add(1, nil) })
	ifPositive(cols, func() { add(1, maskBelow(cols, 0)) })

	sums := make([]Register, len(rows))
	for i := range sums {
		sums[i] = total(partials[i])
	}
	return sums
}

// total adds up every lane of the vectors.
func total(vectors []VecVirtual) Register {
	for _, v := range vectors[1:] {
		VADDPD(v, vectors[0], vectors[0])
	}
	sum, upper := vectors[0].AsX(), XMM()
	VEXTRACTF128(U8(1), vectors[0], upper)
	VADDPD(upper, sum, sum)
	VUNPCKHPD(sum, sum, upper)
	VADDSD(upper, sum, sum)
	return sum
}
