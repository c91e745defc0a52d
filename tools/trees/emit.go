package main

import (
	"math"
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

const (
	floatBytes  = 4
	lanes       = 8
	vectorBytes = lanes * floatBytes
)

// The predicates of VCMPPS. Only unordered holds for a NaN.
const (
	equal, unordered, ordered = U8(0x00), U8(0x03), U8(0x07)
	less, atLeast             = U8(0x11), U8(0x1d)
)

// each emits: for i := 0; i < n; i += step { body(i) }, for n > 0.
func each(n Register, step int, body func(i Register)) {
	i, loop := GP64(), emit.NewLabel("loop")
	XORQ(i, i)
	Label(loop)
	body(i)
	ADDQ(U8(step), i)
	CMPQ(i, n)
	JL(LabelRef(loop))
}

// eachVector is each, by whole vectors. Its body gets a mask of the lanes before n.
func eachVector(n Register, body func(i Register, mask VecVirtual)) {
	left, step := YMM(), broadcast(constant(lanes))
	VXORPS(left, left, left)
	VCVTSI2SSQ(n, left.AsX(), left.AsX())
	VBROADCASTSS(left.AsX(), left)
	each(n, lanes, func(i Register) {
		mask := YMM()
		VCMPPS(atLeast, counting(), left, mask)
		body(i, mask)
		VSUBPS(step, left, left)
	})
}

func field(base Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func element(base, i Register) Mem { return Mem{Base: base, Index: i, Scale: floatBytes} }

// index loads a 32-bit number, leaving the flags alone.
func index(from Mem) GPVirtual {
	r := GP64()
	MOVLQSX(from, r)
	return r
}

func zero() VecVirtual {
	v := YMM()
	VXORPS(v, v, v)
	return v
}

func broadcast(from Op) VecVirtual {
	v := YMM()
	VBROADCASTSS(from, v)
	return v
}

func broadcastParam(name string) VecVirtual { return broadcast(emit.Resolve(Param(name))) }

// masked reads the lanes that mask selects. The others are zero, and their memory is not touched.
func masked(from Mem, mask VecVirtual) VecVirtual {
	v := YMM()
	VMASKMOVPS(from, mask, v)
	return v
}

// fold combines all the lanes of v, and leaves the result in each.
func fold(combine func(...Op), v VecVirtual) Register {
	other := YMM()
	VPERM2F128(U8(1), v, v, other)
	combine(other, v, v)
	for _, order := range []U8{0b01_00_11_10, 0b10_11_00_01} {
		VPERMILPS(order, v, other)
		combine(other, v, v)
	}
	return v.AsX()
}

var constants = map[float64]Mem{}

func constant(v float64) Mem {
	if _, ok := constants[v]; !ok {
		constants[v] = ConstData(emit.NewLabel("constant"), U32(math.Float32bits(float32(v))))
	}
	return constants[v]
}

// counting is the numbers from 1, as many as there are edges.
var counting = sync.OnceValue(func() Mem {
	table := GLOBL("counting", RODATA|NOPTR)
	for i := range edges {
		DATA(i*floatBytes, F32(i+1))
	}
	return table
})
