package forest

// abreast is how many trees, or rows, are descended together.
const abreast = 128

// route returns the node at which x ends in each tree, in the memory of ends.
func (g grove) route(x []float32, ends []int32) []int32 {
	ends = zeroed(ends, len(g))
	g.resume(x, ends)
	return ends
}

// resume takes x on from a node on its way in each tree, to a leaf.
//
// The trees are too big for the cache, so most of the time goes in waiting for
// nodes. Taking one step in every tree before the next lets those waits overlap.
func (g grove) resume(x []float32, at []int32) {
	for from := 0; from < len(g) && len(x) > 0; from += abreast {
		g[from:min(from+abreast, len(g))].descend(x, at[from:len(g)])
	}
}

func (g grove) descendGo(x []float32, at []int32) {
	var (
		order    [abreast]uint8
		nodes    [abreast]node
		awkward  [abreast]uint8
		descents = order[:len(g)]
	)
	for i := range descents {
		descents[i] = uint8(i)
	}
	for len(descents) > 0 {
		for _, i := range descents {
			nodes[i%abreast] = g[i].nodes[at[i]]
		}
		// Sorting the nodes by kind without branching spares a misprediction on each.
		inner, others := 0, 0
		for _, i := range descents {
			n := &nodes[i%abreast]
			plain := bit(n.kind == axisNode)
			v := x[n.index*plain]
			plain &= bit(!missing(v))
			at[i] += plain * (n.left + bit(v > n.threshold) - at[i])
			order[inner%abreast], awkward[others%abreast] = i, i
			inner += int(bit(n.kind != leafNode))
			others += int(bit(n.kind != leafNode) - plain)
		}
		descents = order[:inner]
		for _, i := range awkward[:others] {
			n := &nodes[i%abreast]
			at[i] = n.left + bit(g[i].goesRight(n, x))
		}
	}
}

// routeAll returns the node at which each row ends, in the memory of ends.
func (t *tree) routeAll(rows [][]float32, ends []int32) []int32 {
	ends = zeroed(ends, len(rows))
	t.resumeAll(rows, ends)
	return ends
}

// resumeAll takes each of many rows on from a node on its way, to a leaf.
func (t *tree) resumeAll(rows [][]float32, at []int32) {
	for from := 0; from < len(rows) && len(t.nodes) > 1; from += abreast {
		t.descend(rows[from:min(from+abreast, len(rows))], at[from:len(rows)])
	}
}

func (t *tree) descendGo(rows [][]float32, at []int32) {
	for i, x := range rows {
		at[i] = t.resume(at[i], x)
	}
}
