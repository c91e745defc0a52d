package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"example.com/accrete/tools/internal/emit"
)

// addGaps adds |x − from| to y. The last elements go one by one, as in addScaled.
func addGaps() {
	TEXT("addGapsAVX2", NOSPLIT, "func(y *float64, from float64, x *float64, cols int)")
	y, x, cols := emit.LoadParam("y"), emit.LoadParam("x"), emit.LoadParam("cols")
	from, magnitude := broadcast(address("from")), YMM()
	VPCMPEQQ(from, from, magnitude)
	VPSRLQ(U8(1), magnitude, magnitude) // every bit but the sign
	for _, vectors := range []int{4, 1} {
		consume(cols, vectors*lanes, func() {
			for v := range vectors {
				sum := YMM()
				VSUBPD(vectorAt(x, v), from, sum)
				VANDPD(magnitude, sum, sum)
				VADDPD(vectorAt(y, v), sum, sum)
				VMOVUPD(sum, vectorAt(y, v))
			}
			ADDQ(U32(vectors*vectorBytes), x)
			ADDQ(U32(vectors*vectorBytes), y)
		})
	}
	consume(cols, 1, func() {
		sum := XMM()
		VSUBSD(Mem{Base: x}, from.AsX(), sum)
		VANDPD(magnitude.AsX(), sum, sum)
		VADDSD(Mem{Base: y}, sum, sum)
		VMOVSD(sum, Mem{Base: y})
		ADDQ(U8(floatBytes), x)
		ADDQ(U8(floatBytes), y)
	})
	emit.Leave()
}
