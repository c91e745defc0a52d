package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

// decay shares its file, and so its constants, with exp.
func decay() {
	TEXT("decayAVX2", NOSPLIT, "func(x *float64, n, root int, scale, farthest, p0, p1, p2 float64)")
	x, n, root := emit.LoadParam("x"), emit.LoadParam("n"), emit.LoadParam("root")
	sweep(n, 3, func(vectors int, mask VecVirtual) {
		r, exponents := make([]VecVirtual, vectors), make([]VecVirtual, vectors)
		for v := range r {
			r[v] = loadVector(vectorAt(x, v), mask)
			VMULPD(broadcast(address("scale")), r[v], r[v])
			VMAXPD(r[v], constant(0), r[v])
		}
		ifPositive(root, func() {
			for v := range r {
				VSQRTPD(r[v], r[v])
			}
		})
		for v := range r {
			VMINPD(r[v], broadcast(address("farthest")), r[v])
			exponents[v] = constant(0)
			VSUBPD(r[v], exponents[v], exponents[v])
		}
		for v, factor := range exponentials(exponents) {
			p := broadcast(address("p2"))
			VFMADD213PD(broadcast(address("p1")), r[v], p)
			VFMADD213PD(broadcast(address("p0")), r[v], p)
			VMULPD(factor, p, p)
			storeVector(p, vectorAt(x, v), mask)
		}
		ADDQ(U32(vectors*vectorBytes), x)
	})
	emit.Leave()
}
