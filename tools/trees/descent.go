package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"example.com/accrete/tools/internal/emit"
)

// A descent has a lane for each of many trees, or else for each of many rows.
type descent struct {
	trees, rows   Register // by lane; one is nil
	at            Register // by lane
	lane          GPVirtual
	tree, x, node Register // the lane's
}

func descendTrees() {
	TEXT("descendTreesAVX2", NOSPLIT, "func(trees *uintptr, n int, x *float32, at *int32)")
	(&descent{trees: emit.LoadParam("trees"), tree: GP64(), x: emit.LoadParam("x")}).write()
}

func descendRows() {
	TEXT("descendRowsAVX2", NOSPLIT, "func(tree *uintptr, n int, rows *[]float32, at *int32)")
	(&descent{tree: emit.LoadParam("tree"), rows: emit.LoadParam("rows"), x: GP64()}).write()
}

func (d *descent) write() {
	d.at, d.lane, d.node = emit.LoadParam("at"), GP64(), GP64()
	active, awkward := AllocLocal(abreast), AllocLocal(abreast) // lists of lanes
	count, kept, deferred := emit.LoadParam("n"), GP64(), GP64()
	each(count, 1, func(i Register) { MOVB(i.(GPVirtual).As8(), active.Idx(i, 1)) })

	Label("round")
	XORQ(kept, kept)
	XORQ(deferred, deferred)
	each(count, 1, func(i Register) {
		Comment("The kind of node cannot be guessed, so nothing here branches on it.")
		d.visit(active.Idx(i, 1))
		MOVB(d.lane.As8(), active.Idx(kept, 1))
		MOVB(d.lane.As8(), awkward.Idx(deferred, 1))
		kind := GP64()
		MOVBQZX(field(d.node, nodeKind), kind)
		CMPQ(kind, U8(axisNode))
		SBBQ(I8(-1), kept)
		BTL(U8(1), kind.As32()) // a projection or a set
		ADCQ(U8(0), deferred)
		d.stepInPlace(kind)
	})
	TESTQ(deferred, deferred)
	JEQ(LabelRef("again"))
	each(deferred, 1, func(i Register) {
		d.visit(awkward.Idx(i, 1))
		d.prefetchTest()
	})
	each(deferred, 1, func(i Register) {
		d.visit(awkward.Idx(i, 1))
		CMPB(field(d.node, nodeKind), U8(projectionNode))
		JNE(LabelRef("category"))
		d.stepOnProjection()
		JMP(LabelRef("stepped"))
		Label("category")
		d.stepOnCategory()
		Label("stepped")
		d.moveTo(d.child())
	})
	Label("again")
	MOVQ(kept, count)
	TESTQ(count, count)
	JNE(LabelRef("round"))
	RET()
}

// visit turns to a listed lane, at the node that it has reached.
func (d *descent) visit(listed Mem) {
	MOVBQZX(listed, d.lane)
	if d.trees != nil {
		MOVQ(Mem{Base: d.trees, Index: d.lane, Scale: 8}, d.tree)
	} else {
		LEAQ(Mem{Base: d.lane, Index: d.lane, Scale: 2}, d.x) // a slice is three words
		MOVQ(Mem{Base: d.rows, Index: d.x, Scale: 8}, d.x)
	}
	MOVLQSX(element(d.at, d.lane), d.node)
	SHLQ(U8(nodeShift), d.node)
	ADDQ(field(d.tree, treeNodes), d.node)
}

// child returns the left child, or the right if the carry is set.
func (d *descent) child() GPVirtual {
	child := index(field(d.node, nodeLeft))
	ADCQ(U8(0), child)
	return child
}

// moveTo also asks for the node, a round before it is needed.
func (d *descent) moveTo(node GPVirtual) {
	MOVL(node.As32(), element(d.at, d.lane))
	SHLQ(U8(nodeShift), node)
	ADDQ(field(d.tree, treeNodes), node)
	PREFETCHT0(field(node, 0))
}

// stepInPlace takes a step at a node that holds all of its test: a threshold or a mask. At any
// other kind it tests feature 0, and stays.
func (d *descent) stepInPlace(kind Register) {
	feature, zero, v, threshold := index(field(d.node, nodeIndex)), GP64(), XMM(), XMM()
	XORQ(zero, zero)
	inPlace := func() {
		kinds := GP64()
		MOVQ(U32(1<<axisNode|1<<maskNode), kinds)
		BTQ(kind, kinds)
	}
	inPlace()
	CMOVQCC(zero, feature)
	VMOVSS(element(d.x, feature), v)
	VMOVSS(field(d.node, nodeThreshold), threshold)

	right, listed := GP64(), d.inMask(v)
	MOVBQZX(field(d.node, nodeMissingRight), right)
	XORQ(right, listed)
	VUCOMISS(v, threshold)
	SETCS(zero.As8())
	CMOVQPC(zero, right)
	CMPQ(kind, U8(maskNode))
	CMOVQEQ(listed, right)
	ADDL(field(d.node, nodeLeft), right.As32())
	inPlace()
	CMOVLCC(element(d.at, d.lane), right.As32())
	d.moveTo(right)
}

// inMask returns 1 if the node's mask lists the category v, and otherwise 0.
func (d *descent) inMask(v Register) Register {
	category, listed := GP32(), GP64()
	VCVTTSS2SI(v, category) // a missing one is past every set
	MOVL(field(d.node, nodeThreshold), listed.As32())
	BTL(category, listed.As32())
	SBBL(listed.As32(), listed.As32())
	CMPL(category, U8(32))
	SBBL(category, category)
	ANDL(category, listed.As32())
	ANDL(U8(1), listed.As32())
	return listed
}

// prefetchTest asks for a node's quads or its set, so that the waits for all overlap.
func (d *descent) prefetchTest() {
	at, quad := index(field(d.node, nodeIndex)), GP64()
	IMUL3Q(U8(quadBytes), at, quad)
	ADDQ(field(d.tree, treeQuads), quad)
	SHLQ(U8(3), at)
	ADDQ(field(d.tree, treeSets), at)
	CMPB(field(d.node, nodeKind), U8(projectionNode))
	CMOVQEQ(quad, at)
	PREFETCHT0(field(at, 0))
	PREFETCHT0(field(at, 63))
}

// stepOnProjection sets the carry if the row goes right.
func (d *descent) stepOnProjection() {
	quad, count, threshold := index(field(d.node, nodeIndex)), GP64(), XMM()
	IMUL3Q(U8(quadBytes), quad, quad)
	ADDQ(field(d.tree, treeQuads), quad)
	MOVBQZX(field(d.node, nodeSize), count)
	total := projection(quad, count, d.x)
	VMOVSS(field(d.node, nodeThreshold), threshold)
	VUCOMISS(total, threshold)
	JPC(LabelRef("ordered"))
	CLC()
	Label("ordered")
}

// projection returns the sum for a row over some quads. It uses up quad and count.
func projection(quad, count, x Register) Register {
	total, v, present, loop := XMM(), XMM(), XMM(), emit.NewLabel("quad")
	VXORPS(total, total, total)
	Label(loop)
	VMOVSS(element(x, index(field(quad, quadFeatures))), v)
	for i := 1; i < 4; i++ {
		VINSERTPS(U8(i<<4), element(x, index(field(quad, quadFeatures+i*floatBytes))), v, v)
	}
	VCMPPS(ordered, v, v, present)
	VMAXPS(field(quad, quadLows), v, v)
	VMINPS(field(quad, quadHighs), v, v)
	VSUBPS(field(quad, quadMeans), v, v)
	VMULPS(field(quad, quadWeights), v, v)
	VANDPS(present, v, v)
	VADDPS(v, total, total)
	ADDQ(U8(quadBytes), quad)
	DECQ(count)
	JG(LabelRef(loop))
	VMOVHLPS(total, total, v)
	VADDPS(v, total, total)
	VMOVSHDUP(total, v)
	VADDSS(v, total, total)
	return total
}

// stepOnCategory sets the carry if the row goes right.
func (d *descent) stepOnCategory() {
	set, category, size, right := index(field(d.node, nodeIndex)), GP64(), GP64(), GP64()
	SHLQ(U8(3), set)
	ADDQ(field(d.tree, treeSets), set)
	VCVTTSS2SI(element(d.x, index(field(set, 0))), category.As32()) // a missing one is past every set
	MOVBQZX(field(d.node, nodeSize), size)
	SHLQ(U8(6), size)
	MOVBQZX(field(d.node, nodeMissingRight), right)
	CMPQ(category, size)
	JAE(LabelRef("unlisted"))
	word := GP64()
	MOVQ(category, word)
	SHRQ(U8(6), word)
	MOVQ(Mem{Base: set, Index: word, Scale: 8, Disp: 8}, word)
	BTQ(category, word)
	ADCQ(U8(0), right)
	Label("unlisted")
	BTQ(U8(0), right)
}
