// Command trees writes the AVX2 assembly of the forest and of histtree, one family of routines a
// run. Use it through go generate in their packages, where each routine has a twin
// that says in plain Go what it computes.
package main

import "example.com/accrete/tools/internal/emit"

// These mirror the forest's types. Each TestAssemblyKnowsTheLayout there, or a test against
// a twin, holds them to that.
const (
	abreast, edges = 128, 16

	treeNodes, treeQuads, treeSets = 0, 24, 48

	nodeThreshold, nodeIndex, nodeLeft, nodeSize, nodeKind, nodeMissingRight = 0, 4, 8, 12, 14, 15

	quadFeatures, quadWeights, quadMeans, quadLows, quadHighs, quadBytes = 0, 16, 32, 48, 64, 80

	entrySlot, entryValue, entryBytes = 0, 4, 8

	bins, finenessShift, countBits, curvatureBits, leastLeafRows = 64, 2, 16, 23, 5 // of histtree

	tiny = 1e-20

	itemBytes = 40 // it starts with the row

	nodeShift                                    = 4 // log₂ of its size
	leafNode, axisNode, projectionNode, maskNode = 0, 1, 2, 4
)

var families = map[string]func(){
	"descent":   func() { descendTrees(); descendRows() },
	"histogram": func() { scan(); subtract(); divide() },
	"slopes":    slopes,
	"linear":    func() { weigh(); nudge() },
	"log":       quickLogs,
	"split": func() {
		gather()
		project()
		sumMoments()
		sweep()
		sweepClasses()
		gap()
	},
}

func main() { emit.Run(families) }
