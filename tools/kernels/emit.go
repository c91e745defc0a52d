package main

import (
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

const (
	floatBytes  = 8
	lanes       = 4
	vectorBytes = lanes * floatBytes
)

// consume emits: for ; count >= step; count -= step { body }.
func consume(count Register, step int, body func()) {
	loop, done := emit.NewLabel("loop"), emit.NewLabel("done")
	CMPQ(count, U8(step))
	JL(LabelRef(done))
	Label(loop)
	body()
	SUBQ(U8(step), count)
	CMPQ(count, U8(step))
	JGE(LabelRef(loop))
	Label(done)
}

// ifPositive emits: if count > 0 { body }.
func ifPositive(count Register, body func()) {
	skip := emit.NewLabel("skip")
	TESTQ(count, count)
	JLE(LabelRef(skip))
	body()
	Label(skip)
}

func address(param string) Mem { return emit.Resolve(Param(param)) }

// loadStride loads a count of floats as a count of bytes.
func loadStride(param string) Register {
	r := emit.LoadParam(param)
	SHLQ(U8(3), r)
	return r
}

func clone(src Register) Register {
	r := GP64()
	MOVQ(src, r)
	return r
}

// rowStarts returns the addresses of n consecutive rows, and moves first past them.
func rowStarts(first, stride Register, n int) []Register {
	rows := make([]Register, n)
	for i := range rows {
		rows[i] = clone(first)
		ADDQ(stride, first)
	}
	return rows
}

func vectorAt(base Register, i int) Mem { return Mem{Base: base, Disp: i * vectorBytes} }

func broadcast(src Op) VecVirtual {
	v := YMM()
	VBROADCASTSD(src, v)
	return v
}

func zeros(n int) []VecVirtual {
	vectors := make([]VecVirtual, n)
	for i := range vectors {
		vectors[i] = YMM()
		VXORPD(vectors[i], vectors[i], vectors[i])
	}
	return vectors
}

// loadVector reads the lanes that mask selects, or all if it is nil. The other
// lanes are zero, and their memory is not touched.
func loadVector(src Mem, mask VecVirtual) VecVirtual {
	v := YMM()
	if mask == nil {
		VMOVUPD(src, v)
	} else {
		VMASKMOVPD(src, mask, v)
	}
	return v
}

func storeVector(v VecVirtual, dst Mem, mask VecVirtual) {
	if mask == nil {
		VMOVUPD(v, dst)
	} else {
		VMASKMOVPD(v, mask, dst)
	}
}

var laneNumbers = sync.OnceValue(func() Mem {
	table := GLOBL("laneNumbers", RODATA|NOPTR)
	for i := range 2 * lanes {
		DATA(i*floatBytes, U64(i))
	}
	return table
})

// maskBelow selects the lanes of the first or second vector of a row that lie
// among its first count elements.
func maskBelow(count Register, vector int) VecVirtual {
	scalar, mask := XMM(), YMM()
	VMOVQ(count, scalar)
	VPBROADCASTQ(scalar, mask)
	VPCMPGTQ(laneNumbers().Offset(vector*vectorBytes), mask, mask)
	return mask
}
