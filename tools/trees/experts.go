package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

const linearSignature = "func(byModel, weights *float32, stride int, z *uint64, n int)"

// eachEntry gives body an entry's value, and its weights for a vector of models.
func eachEntry(firstModel Register, body func(value VecVirtual, weights Mem)) {
	weights, stride, z := emit.LoadParam("weights"), emit.LoadParam("stride"), emit.LoadParam("z")
	each(emit.LoadParam("n"), 1, func(i Register) {
		entry := Mem{Base: z, Index: i, Scale: entryBytes}
		at := index(entry.Offset(entrySlot))
		IMULQ(stride, at)
		ADDQ(firstModel, at)
		body(broadcast(entry.Offset(entryValue)), element(weights, at))
	})
}

func weigh() {
	TEXT("weighAVX2", NOSPLIT, linearSignature)
	scores := emit.LoadParam("byModel")
	each(emit.LoadParam("stride"), lanes, func(model Register) {
		score := zero()
		eachEntry(model, func(value VecVirtual, weights Mem) { VFMADD231PS(weights, value, score) })
		VMOVUPS(score, element(scores, model))
	})
	emit.Leave()
}

func nudge() {
	TEXT("nudgeAVX2", NOSPLIT, linearSignature)
	steps := emit.LoadParam("byModel")
	each(emit.LoadParam("stride"), lanes, func(model Register) {
		step := YMM()
		VMOVUPS(element(steps, model), step)
		eachEntry(model, func(value VecVirtual, weights Mem) {
			VFMADD213PS(weights, step, value)
			VMOVUPS(value, weights)
		})
	})
	emit.Leave()
}

// quickLogs takes a whole number of vectors.
func quickLogs() {
	TEXT("quickLogsAVX2", NOSPLIT, "func(dst, votes *float64, n int, gain float64)")
	dst, votes, gain := emit.LoadParam("dst"), emit.LoadParam("votes"), broadcastWord("gain")
	one, halfway, offset := double(1), double(math.Sqrt(0.5)), double(whole)
	ln2, series := double(math.Ln2), []VecVirtual{double(0.41), double(2.0 / 3), double(2)}
	each(emit.LoadParam("n"), lanes/2, func(i Register) {
		v, exponent, s, sum := YMM(), YMM(), YMM(), YMM()
		VMOVUPD(Mem{Base: votes, Index: i, Scale: 8}, v)
		VFMADD213PD(one, gain, v)
		VPSUBQ(halfway, v, exponent)
		VPSRLQ(U8(52), exponent, exponent)
		VPSLLQ(U8(52), exponent, s)
		VPSUBQ(s, v, v)
		VSUBPD(one, v, s)
		VADDPD(one, v, v)
		VDIVPD(v, s, s)
		VMULPD(s, s, v)
		VMOVAPD(series[0], sum)
		for _, coefficient := range series[1:] {
			VFMADD213PD(coefficient, v, sum)
		}
		VMULPD(s, sum, sum)
		VPOR(offset, exponent, exponent)
		VSUBPD(offset, exponent, exponent)
		VFMADD231PD(ln2, exponent, sum)
		VMOVUPD(sum, Mem{Base: dst, Index: i, Scale: 8})
	})
	emit.Leave()
}

func double(v float64) VecVirtual {
	all := YMM()
	VBROADCASTSD(ConstData(emit.NewLabel("constant"), U64(math.Float64bits(v))), all)
	return all
}
