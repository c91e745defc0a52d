package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

const (
	wordBytes = 8
	words     = vectorBytes / wordBytes
	whole     = 1 << 52 // a small integer in the last bits of this float is added to it
)

func word(base, i Register) Mem { return Mem{Base: base, Index: i, Scale: wordBytes} }

// vector returns a constant of these words, repeated until they fill it.
func vector(values ...uint64) Mem {
	table := GLOBL(emit.NewLabel("vector"), RODATA|NOPTR)
	for i := range words {
		DATA(i*wordBytes, U64(values[i%len(values)]))
	}
	return table
}

func broadcastWord(name string) VecVirtual {
	v := YMM()
	VBROADCASTSD(emit.Resolve(Param(name)), v)
	return v
}

// foldWords is fold, for doubles.
func foldWords(combine func(...Op), v VecVirtual) Register {
	other := YMM()
	VPERM2F128(U8(1), v, v, other)
	combine(other, v, v)
	VPERMILPD(U8(0b0101), v, other)
	combine(other, v, v)
	return v.AsX()
}

// scan reads a whole number of vectors. Each score carries its bin in its last bits, so the greatest has both.
func scan() {
	TEXT("scanAVX2", NOSPLIT,
		"func(sums *int64, n int, left, all int64, l2 float64) (last int, bestLeft int64, score float64)")
	sums, lefts := emit.LoadParam("sums"), AllocLocal(bins*wordBytes)
	countMask, curvatureMask := vector(1<<countBits-1), vector(1<<curvatureBits-1)
	wholeBits, sign := vector(math.Float64bits(whole)), vector(1<<63)
	middle := vector(math.Float64bits(whole + 1<<(63-countBits-curvatureBits)))
	unpack := func(totals VecVirtual) (count, curvature, residual VecVirtual) {
		count, curvature, residual = YMM(), YMM(), YMM()
		VPAND(countMask, totals, count)
		VPSRLQ(U8(countBits), totals, curvature)
		VPAND(curvatureMask, curvature, curvature)
		VPOR(wholeBits, curvature, curvature)
		VSUBPD(wholeBits, curvature, curvature)
		VPXOR(sign, totals, residual)
		VPSRLQ(U8(countBits+curvatureBits), residual, residual)
		VPOR(wholeBits, residual, residual)
		VSUBPD(middle, residual, residual)
		return count, curvature, residual
	}
	tooFew, binMask, step := vector(leastLeafRows-1), vector(bins-1), vector(words)
	tooMany, allCurvature, allResidual := unpack(broadcastWord("all"))
	VPSUBQ(tooFew, tooMany, tooMany)
	before, l2, best, remaining := broadcastWord("left"), broadcastWord("l2"), zero(), YMM()
	VMOVDQU(vector(bins-1, bins-2, bins-3, bins-4), remaining) // so that the first of equals wins
	each(emit.LoadParam("n"), words, func(i Register) {
		left := runningSums(word(sums, i), before)
		VMOVDQU(left, lefts.Idx(i, wordBytes))
		count, hl, gl := unpack(left)
		hr, gr, allowed := YMM(), YMM(), YMM()
		VPCMPGTQ(count, tooMany, allowed)
		VPCMPGTQ(tooFew, count, count)
		VPAND(count, allowed, allowed)
		VSUBPD(hl, allCurvature, hr)
		VSUBPD(gl, allResidual, gr)
		VADDPD(l2, hl, hl)
		VADDPD(l2, hr, hr)
		VMULPD(gl, gl, gl)
		VMULPD(gr, gr, gr)
		VMULPD(hr, gl, gl)
		VMULPD(hl, gr, gr)
		VADDPD(gr, gl, gl)
		VMULPD(hr, hl, hl)
		VDIVPD(hl, gl, gl)
		VPOR(binMask, gl, gl)
		VPXOR(binMask, gl, gl)
		VPOR(remaining, gl, gl)
		VPAND(allowed, gl, gl)
		VMAXPD(best, gl, best)
		VPSUBQ(step, remaining, remaining)
	})
	score, last, bestLeft := GP64(), GP64(), GP64()
	VMOVQ(foldWords(VMAXPD, best), score)
	MOVQ(score, last)
	NOTQ(last)
	ANDQ(U8(bins-1), last)
	ANDQ(I8(-bins), score)
	CMOVQEQ(score, last)
	MOVQ(lefts.Idx(last, wordBytes), bestLeft)
	CMOVQEQ(score, bestLeft)
	Store(last, Return("last"))
	Store(bestLeft, Return("bestLeft"))
	MOVQ(score, emit.Resolve(Return("score")))
	emit.Leave()
}

// runningSums returns those of a vector of integers, starting from before, which it advances.
func runningSums(from Mem, before VecVirtual) VecVirtual {
	sums, moved := YMM(), YMM()
	VMOVDQU(from, sums)
	VPSLLDQ(U8(wordBytes), sums, moved)
	VPADDQ(moved, sums, sums)
	VPSHUFD(U8(0b11_10_11_10), sums, moved)
	VPERM2I128(U8(0x08), moved, moved, moved) // the lower half goes up, and zeros come in
	VPADDQ(moved, sums, sums)
	VPERMQ(U8(0xff), sums, moved)
	VPADDQ(before, sums, sums)
	VPADDQ(moved, before, before)
	return sums
}

func subtract() {
	TEXT("subtractAVX2", NOSPLIT, "func(from, less *int64, n int)")
	from, less := emit.LoadParam("from"), emit.LoadParam("less")
	const unrolled = 4
	each(emit.LoadParam("n"), unrolled*words, func(i Register) {
		for k := range unrolled {
			v := YMM()
			VMOVDQU(word(from, i).Offset(k*vectorBytes), v)
			VPSUBQ(word(less, i).Offset(k*vectorBytes), v, v)
			VMOVDQU(v, word(from, i).Offset(k*vectorBytes))
		}
	})
	emit.Leave()
}

// divide takes a whole number of vectors, and the bins that go right in two halves.
func divide() {
	TEXT("divideAVX2", NOSPLIT,
		"func(rows, spare *int32, n int, cells *uint8, offset uint8, low, high uint32) (lefts int)")
	rows, spare, cells := emit.LoadParam("rows"), emit.LoadParam("spare"), emit.LoadParam("cells")
	offset, half := YMM(), vector(32<<32|32)
	VPBROADCASTB(emit.Resolve(Param("offset")), offset)
	low, high := broadcastParam("low"), broadcastParam("high")
	orders, lefts := GP64(), GP64()
	LEAQ(packingOrders(), orders)
	XORQ(lefts, lefts)
	each(emit.LoadParam("n"), lanes, func(i Register) {
		bin, upper, listed := zero(), YMM(), YMM()
		for k := range lanes { // which is quicker than a gather on many processors
			row := index(element(rows, i).Offset(k * floatBytes))
			VPINSRB(U8(k), Mem{Base: cells, Index: row, Scale: 1}, bin.AsX(), bin.AsX())
		}
		VPADDB(offset.AsX(), bin.AsX(), bin.AsX())
		VPMOVZXBD(bin.AsX(), bin)
		VPSRLD(U8(finenessShift), bin, bin)
		VPSUBD(half, bin, upper)
		VPSRLVD(bin, low, bin) // a shift out of range leaves nothing
		VPSRLVD(upper, high, upper)
		VPOR(upper, bin, bin)
		VPSLLD(U8(31), bin, bin)
		side := GP64()
		VMOVMSKPS(bin, side.As32())
		VMOVDQU(element(rows, i), listed)
		pack := func(to Mem) GPVirtual {
			order, count := YMM(), GP64()
			VPMOVZXBD(word(orders, side), order)
			VPERMD(listed, order, order)
			VMOVDQU(order, to)
			POPCNTQ(side, count)
			return count
		}
		LEAQ(element(spare, pack(field(spare, 0))), spare)
		XORQ(U32(1<<lanes-1), side)
		ADDQ(pack(element(rows, lefts)), lefts)
	})
	Store(lefts, Return("lefts"))
	emit.Leave()
}

// packingOrders lists, for each set of lanes, those that are in it.
func packingOrders() Mem {
	table := GLOBL("packingOrders", RODATA|NOPTR)
	for set := range 1 << lanes {
		var order uint64
		for lane := lanes - 1; lane >= 0; lane-- {
			if set>>lane&1 == 1 {
				order = order<<8 | uint64(lane)
			}
		}
		DATA(set*wordBytes, U64(order))
	}
	return table
}

// slopes takes a whole number of vectors.
func slopes() {
	TEXT("slopesAVX2", NOSPLIT, "func(dst *uint64, linked, totals *float64, targets, weights *float32, n int, "+
		"constant, linear, square float64) (squares, sizes, curvature float64)")
	dst, linked, totals := emit.LoadParam("dst"), emit.LoadParam("linked"), emit.LoadParam("totals")
	targets, weights := emit.LoadParam("targets"), emit.LoadParam("weights")
	series := []VecVirtual{broadcastWord("square"), broadcastWord("linear"), broadcastWord("constant")}
	squares, sizes, curvature := zero(), zero(), zero()
	unsigned, least := vector(1<<63-1), broadcast(constant(tiny))
	each(emit.LoadParam("n"), words, func(i Register) {
		mean, g, h, w := YMM(), YMM(), YMM(), YMM()
		VMOVUPD(word(linked, i), mean)
		VDIVPD(word(totals, i), mean, mean)
		VCVTPS2PD(element(targets, i), g)
		VCVTPS2PD(element(weights, i), w)
		VSUBPD(mean, g, g)
		VMOVAPD(series[0], h)
		for _, coefficient := range series[1:] {
			VFMADD213PD(coefficient, mean, h)
		}
		VMULPD(w, h, h)
		VMULPD(g, w, w)
		VFMADD231PD(w, g, squares)
		VANDPD(unsigned, w, g)
		VADDPD(g, sizes, sizes)
		VADDPD(h, curvature, curvature)
		residuals, curvatures, pairs := XMM(), XMM(), XMM()
		VCVTPD2PSY(w, residuals)
		VCVTPD2PSY(h, curvatures)
		VADDPS(least.AsX(), curvatures, curvatures)
		VUNPCKLPS(curvatures, residuals, pairs)
		VMOVUPS(pairs, word(dst, i))
		VUNPCKHPS(curvatures, residuals, pairs)
		VMOVUPS(pairs, word(dst, i).Offset(vectorBytes/2))
	})
	for k, sum := range []VecVirtual{squares, sizes, curvature} {
		VMOVSD(foldWords(VADDPD, sum), emit.Resolve(ReturnIndex(k)))
	}
	emit.Leave()
}
