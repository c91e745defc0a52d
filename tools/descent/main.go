// Command descent writes the assembly with which package forest sends a row down
// many trees at once. Use it through go generate in that package, whose descent.go
// says in plain Go what it computes. It needs only SSE, which every amd64 has.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These mirror the forest's types. Its TestAssemblyKnowsTheLayout holds them to that.
const (
	abreast = 128

	treeNodes, treeTerms, treeSets, treeLeaves = 0, 24, 48, 72

	nodeThreshold, nodeIndex, nodeLeft, nodeSize, nodeKind, nodeMissingRight = 0, 4, 8, 12, 14, 15

	termFeature, termWeight, termMean, termLow, termHigh, termBytes = 0, 4, 8, 12, 16, 20

	nodeShift, leafShift               = 4, 5 // log₂ of their sizes
	leafNode, axisNode, projectionNode = 0, 1, 2

	lineBytes = 64
)

// A descent holds the arguments, and the tree whose turn it is.
type descent struct {
	trees, x, at Register
	lane         GPVirtual // the tree's number
	tree, node   Register
}

func main() {
	ConstraintExpr("!purego")
	TEXT("descendSSE", NOSPLIT, "func(trees *uintptr, n int, x *float32, at *int32)")
	d := descent{trees: load("trees"), x: load("x"), at: load("at"), lane: GP64(), tree: GP64(), node: GP64()}
	active, awkward := AllocLocal(abreast), AllocLocal(abreast) // lists of lanes
	count, i, kept, deferred := load("n"), GP64(), GP64(), GP64()

	XORQ(d.lane, d.lane)
	Label("list")
	MOVB(d.lane.As8(), active.Idx(d.lane, 1))
	INCQ(d.lane)
	CMPQ(d.lane, count)
	JL(LabelRef("list"))

	Label("round")
	XORQ(i, i)
	XORQ(kept, kept)
	XORQ(deferred, deferred)
	Label("step")
	d.visit(active.Idx(i, 1))
	MOVB(d.lane.As8(), active.Idx(kept, 1))
	CMPB(field(d.node, nodeKind), U8(axisNode))
	JNE(LabelRef("other"))
	d.stepOnAxis()
	Label("keep")
	INCQ(kept)
	Label("next")
	INCQ(i)
	CMPQ(i, count)
	JL(LabelRef("step"))

	Comment("The other tests come last, by when their terms and sets have arrived.")
	XORQ(i, i)
	Label("awkward")
	CMPQ(i, deferred)
	JGE(LabelRef("again"))
	d.visit(awkward.Idx(i, 1))
	INCQ(i)
	CMPB(field(d.node, nodeKind), U8(projectionNode))
	JNE(LabelRef("category"))
	d.stepOnProjection()
	JMP(LabelRef("awkward"))
	Label("category")
	d.stepOnCategory()
	JMP(LabelRef("awkward"))

	Label("again")
	MOVQ(kept, count)
	TESTQ(count, count)
	JNE(LabelRef("round"))
	RET()

	Label("other")
	JB(LabelRef("leaf"))
	MOVB(d.lane.As8(), awkward.Idx(deferred, 1))
	INCQ(deferred)
	CMPB(field(d.node, nodeKind), U8(projectionNode))
	JNE(LabelRef("set"))
	terms := d.terms()
	PREFETCHT0(field(terms, 0))
	PREFETCHT0(field(terms, lineBytes))
	JMP(LabelRef("keep"))
	Label("set")
	PREFETCHT0(field(d.set(), 0))
	JMP(LabelRef("keep"))

	Label("leaf")
	leaf := index(d.node, nodeIndex)
	SHLQ(U8(leafShift), leaf)
	ADDQ(field(d.tree, treeLeaves), leaf)
	PREFETCHT0(field(leaf, 0))
	JMP(LabelRef("next"))
	Generate()
}

// visit turns to a listed tree, at the node that the row has reached.
func (d *descent) visit(listed Mem) {
	MOVBQZX(listed, d.lane)
	MOVQ(Mem{Base: d.trees, Index: d.lane, Scale: 8}, d.tree)
	MOVLQSX(Mem{Base: d.at, Index: d.lane, Scale: 4}, d.node)
	SHLQ(U8(nodeShift), d.node)
	ADDQ(field(d.tree, treeNodes), d.node)
}

// move goes to the left child, or the right if the carry is set, and fetches it.
func (d *descent) move() {
	child := index(d.node, nodeLeft)
	ADCQ(U8(0), child)
	MOVL(child.As32(), Mem{Base: d.at, Index: d.lane, Scale: 4})
	SHLQ(U8(nodeShift), child)
	ADDQ(field(d.tree, treeNodes), child)
	PREFETCHT0(field(child, 0))
}

func (d *descent) stepOnAxis() {
	threshold := XMM()
	MOVSS(field(d.node, nodeThreshold), threshold)
	UCOMISS(d.value(index(d.node, nodeIndex)), threshold)
	JPC(LabelRef("present"))
	BTL(U8(8*(nodeMissingRight-nodeSize)), field(d.node, nodeSize))
	Label("present")
	d.move()
}

func (d *descent) stepOnProjection() {
	term, left, total, v, present := d.terms(), GP64(), XMM(), XMM(), XMM()
	MOVBQZX(field(d.node, nodeSize), left)
	XORPS(total, total)
	Label("term")
	MOVSS(d.value(index(term, termFeature)), v)
	MOVAPS(v, present)
	CMPSS(v, present, U8(7)) // ordered
	MAXSS(field(term, termLow), v)
	MINSS(field(term, termHigh), v)
	SUBSS(field(term, termMean), v)
	MULSS(field(term, termWeight), v)
	ANDPS(present, v)
	ADDSS(v, total)
	ADDQ(U8(termBytes), term)
	DECQ(left)
	JG(LabelRef("term"))
	UCOMISS(field(d.node, nodeThreshold), total)
	right := GP8()
	SETHI(right)
	NEGB(right)
	d.move()
}

func (d *descent) stepOnCategory() {
	set, feature, category, word, size, right := d.set(), GP64(), GP64(), GP64(), GP64(), GP64()
	MOVQ(field(set, 0), feature)
	CVTTSS2SL(d.value(feature), category.As32()) // a missing one is past every set
	MOVQ(category, word)
	SHRQ(U8(6), word)
	MOVBQZX(field(d.node, nodeSize), size)
	MOVBQZX(field(d.node, nodeMissingRight), right)
	CMPQ(word, size)
	JAE(LabelRef("unlisted"))
	MOVQ(Mem{Base: set, Index: word, Scale: 8, Disp: 8}, word)
	BTQ(category, word)
	ADCQ(U8(0), right)
	Label("unlisted")
	BTQ(U8(0), right)
	d.move()
}

// terms returns the address of the node's first term.
func (d *descent) terms() Register {
	terms := index(d.node, nodeIndex)
	IMUL3Q(U8(termBytes), terms, terms)
	ADDQ(field(d.tree, treeTerms), terms)
	return terms
}

// set returns the address of the node's feature and categories.
func (d *descent) set() Register {
	set := index(d.node, nodeIndex)
	SHLQ(U8(3), set)
	ADDQ(field(d.tree, treeSets), set)
	return set
}

func (d *descent) value(feature Register) Mem { return Mem{Base: d.x, Index: feature, Scale: 4} }

func field(base Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

// index loads a 32-bit field, leaving the flags alone.
func index(base Register, offset int) GPVirtual {
	r := GP64()
	MOVLQSX(field(base, offset), r)
	return r
}

func load(param string) Register { return Load(Param(param), GP64()) }
