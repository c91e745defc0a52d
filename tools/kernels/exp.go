package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

const (
	// The result is 0 at and below lowest, and +Inf at and above highest.
	lowest, highest = -746, 710
	// Adding rounder leaves the nearest integer in the low bits of a float.
	rounder = 3 << 51
	// ln2Head has 32 bits, so its product with any exponent is exact.
	ln2Head = 0x1.62e42feep-1
	ln2Tail = math.Ln2 - ln2Head
	// For |r| ≤ ln(2)/2, the first term left out of the series is below 2⁻⁵⁷.
	degree = 13

	mantissaBits, exponentBias = 52, 1023
)

func exp() {
	TEXT("expAVX2", NOSPLIT, "func(dst, src *float64, n int)")
	dst, src, n := emit.LoadParam("dst"), emit.LoadParam("src"), emit.LoadParam("n")
	sweep(n, 4, func(vectors int, mask VecVirtual) {
		x := make([]VecVirtual, vectors)
		for v := range x {
			x[v] = loadVector(vectorAt(src, v), mask)
		}
		for v, result := range exponentials(x) {
			storeVector(result, vectorAt(dst, v), mask)
		}
		ADDQ(U32(vectors*vectorBytes), src)
		ADDQ(U32(vectors*vectorBytes), dst)
	})
	emit.Leave()
}

// sweep steps over n values. Several vectors at once hide the latency of the series.
func sweep(n Register, vectors int, step func(vectors int, mask VecVirtual)) {
	consume(n, vectors*lanes, func() { step(vectors, nil) })
	consume(n, 1, func() {
		step(1, maskBelow(n, 0))
		SUBQ(U8(lanes-1), n)
	})
}

// exponentials uses exp(x) = 2ᵏ·exp(r), where x = k·ln(2) + r. It overwrites x with r.
func exponentials(x []VecVirtual) []VecVirtual {
	k, series := make([]VecVirtual, len(x)), make([]VecVirtual, len(x))
	for v := range x {
		k[v] = reduce(x[v])
		series[v] = constant(inverseFactorial(degree))
	}
	for power := degree - 1; power >= 0; power-- {
		coefficient := constant(inverseFactorial(power))
		for v := range x {
			VFMADD213PD(coefficient, x[v], series[v])
		}
	}
	for v := range x {
		scale(series[v], k[v])
	}
	return series
}

// reduce replaces x by r, and returns k + 2·exponentBias in the low bits of each lane.
func reduce(x VecVirtual) VecVirtual {
	// In this order of operands, a NaN in x survives.
	VMAXPD(x, constant(lowest), x)
	VMINPD(x, constant(highest), x)
	shift, biased, k := constant(rounder+2*exponentBias), constant(math.Log2E), YMM()
	VFMADD213PD(shift, x, biased)
	VSUBPD(shift, biased, k)
	VFNMADD231PD(constant(ln2Head), k, x)
	VFNMADD231PD(constant(ln2Tail), k, x)
	return biased
}

// scale multiplies by 2ᵏ in two halves. Each is a normal number, so the
// hardware does the overflow and the gradual underflow.
func scale(y, biased VecVirtual) {
	half := YMM()
	VPSRLQ(U8(1), biased, half)
	VPSUBQ(half, biased, biased)
	for _, exponent := range []VecVirtual{half, biased} {
		VPSLLQ(U8(mantissaBits), exponent, exponent)
		VMULPD(exponent, y, y)
	}
}

func inverseFactorial(n int) float64 {
	factorial := 1
	for i := range n {
		factorial *= i + 1
	}
	return 1 / float64(factorial)
}

var constants = map[float64]Mem{}

func constant(value float64) VecVirtual {
	if _, ok := constants[value]; !ok {
		constants[value] = ConstData(fmt.Sprint("constant", len(constants)), U64(math.Float64bits(value)))
	}
	return broadcast(constants[value])
}
