package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

// A tile's sums take 12 of the 16 vector registers. That leaves two for a row of
// b, one for an element of a and one for a mask.
const (
	tileRows    = 6
	tileVectors = 2
	tileCols    = tileVectors * lanes
)

// strip holds the registers that live from one tile to the next.
type strip struct {
	c, panel, cols Register
	rowOffsets     [tileRows]Register
}

func multiplyStrip() {
	TEXT("multiplyStripAVX2", NOSPLIT, `func(c *float64, cStride, rows, cols, depth int,
		a *float64, aDown, aAcross int, b *float64, bDown, bNext int, alpha, beta float64)`)
	s := strip{c: emit.LoadParam("c"), panel: emit.LoadParam("b"), cols: emit.LoadParam("cols"), rowOffsets: rowOffsets()}
	consume(s.cols, tileCols, func() {
		s.prefetch()
		s.tile(nil, nil)
		ADDQ(U8(tileCols*floatBytes), s.c)
		ADDQ(loadStride("bNext"), s.panel)
	})
	ifPositive(s.cols, func() {
		CMPQ(s.cols, U8(lanes))
		JLE(LabelRef("narrow"))
		s.tile(nil, maskBelow(s.cols, 1))
		emit.Leave()
		Label("narrow")
		s.tile(maskBelow(s.cols, 0))
	})
	emit.Leave()
}

// rowOffsets locates each row of a. Rows that a short strip lacks repeat the
// first, and their sums are dropped.
func rowOffsets() (offsets [tileRows]Register) {
	for i := 1; i < tileRows; i++ {
		offset, zero := GP64(), GP64()
		IMUL3Q(U8(i*floatBytes), emit.LoadParam("aDown"), offset)
		XORQ(zero, zero)
		CMPQ(address("rows"), U8(i))
		CMOVQLE(zero, offset)
		offsets[i] = offset
	}
	return offsets
}

// prefetch requests the tile of c, which then arrives while the sums are formed.
func (s strip) prefetch() {
	row, stride := clone(s.c), loadStride("cStride")
	for range tileRows {
		PREFETCHT0(Mem{Base: row, Disp: (tileCols - 1) * floatBytes})
		ADDQ(stride, row)
	}
}

// tile computes a tile with one vector of columns for each mask.
func (s strip) tile(masks ...VecVirtual) {
	sums := s.sum(masks)
	overwrite, done := emit.NewLabel("overwrite"), emit.NewLabel("stored")
	beta := GP64()
	MOVQ(address("beta"), beta)
	SHLQ(U8(1), beta) // without its sign, so that -0 is 0
	JZ(LabelRef(overwrite))
	s.store(sums, masks, broadcast(address("beta")), done)
	JMP(LabelRef(done))
	Label(overwrite)
	s.store(sums, masks, nil, done)
	Label(done)
}

// sum returns the tile of alpha·a·b.
func (s strip) sum(masks []VecVirtual) (sums [tileRows][]VecVirtual) {
	for i := range sums {
		sums[i] = zeros(len(masks))
	}
	a, aAcross := emit.LoadParam("a"), loadStride("aAcross")
	b, bDown := clone(s.panel), loadStride("bDown")
	depth, loop := emit.LoadParam("depth"), emit.NewLabel("depth")
	Label(loop)
	row := make([]VecVirtual, len(masks))
	for j, mask := range masks {
		row[j] = loadVector(vectorAt(b, j), mask)
	}
	for i, offset := range s.rowOffsets {
		element := broadcast(Mem{Base: a, Index: offset, Scale: 1})
		for j := range row {
			VFMADD231PD(row[j], element, sums[i][j])
		}
	}
	ADDQ(aAcross, a)
	ADDQ(bDown, b)
	DECQ(depth)
	JNZ(LabelRef(loop))

	alpha := broadcast(address("alpha"))
	for i := range sums {
		for _, sum := range sums[i] {
			VMULPD(alpha, sum, sum)
		}
	}
	return sums
}

// store writes sums + beta·c, or the sums alone if beta is nil.
func (s strip) store(sums [tileRows][]VecVirtual, masks []VecVirtual, beta VecVirtual, done string) {
	row, stride := clone(s.c), loadStride("cStride")
	for i := range sums {
		if i > 0 {
			CMPQ(address("rows"), U8(i))
			JLE(LabelRef(done))
			ADDQ(stride, row)
		}
		for j, sum := range sums[i] {
			if beta != nil {
				VFMADD231PD(loadVector(vectorAt(row, j), masks[j]), beta, sum)
			}
			storeVector(sum, vectorAt(row, j), masks[j])
		}
	}
}
