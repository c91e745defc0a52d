package tree

import (
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/vote"
)

// A Descent takes rows through several ensembles together, which then vote in the same
// order. It is one goroutine's scratch memory.
type Descent struct {
	trees   Ensemble
	ends    Ends
	voted   int     // trees so far
	one     []int32 // by tree: one row's ends
	fetched int32   // only keeps the compiler from dropping reads
}

// Ends are the nodes at which some rows end in some trees.
type Ends struct {
	nodes []int32 // by tree, then row
	rows  int
}

func (e Ends) at(tree, row int) int32 { return e.nodes[tree*e.rows+row] }

func (e Ends) in(tree int) []int32 { return e.nodes[tree*e.rows:][:e.rows] }

// Of returns where one row ends in each tree, in the memory of dst.
func (e Ends) Of(dst []int32, row int) []int32 {
	dst = dst[:0]
	for i := row; i < len(e.nodes); i += e.rows {
		dst = append(dst, e.nodes[i])
	}
	return dst
}

// OneRow returns the ends of a single row, given its node in each tree.
func OneRow(nodes []int32) Ends { return Ends{nodes, 1} }

// Add has an ensemble join the next Route.
func (d *Descent) Add(e Ensemble) { d.trees = append(d.trees, e...) }

// Route takes rows through the ensembles added since the last time. Many rows go
// through one tree after another, which then stays in the cache while it is needed.
func (d *Descent) Route(rows [][]float32) {
	d.ends, d.voted = Ends{num.Zeroed(d.ends.nodes, len(d.trees)*len(rows)), len(rows)}, 0
	switch {
	case len(rows) == 1:
		d.resume(d.trees, rows[0])
	case len(rows) >= leastBlockRows:
		for k, t := range d.trees {
			t.resumeAll(rows, d.ends.in(k))
		}
	default:
		for i, x := range rows {
			d.one = num.Zeroed(d.one, len(d.trees))
			d.trees.Resume(x, d.one)
			for k, end := range d.one {
				d.ends.in(k)[i] = end
			}
		}
	}
	clear(d.trees) // so that scratch memory keeps no tree alive
	d.trees = d.trees[:0]
}

// Vote writes the mean [Votes] votes of the next ensemble to out. It returns where the
// rows ended, which is valid until the next Route.
func (d *Descent) Vote(e Ensemble, out vote.Block) Ends {
	rows := d.ends.rows
	ends := Ends{d.ends.nodes[d.voted*rows:][:len(e)*rows], rows}
	d.voted += len(e)
	for i := range rows {
		clear(out.At(i).Cells)
	}
	if rows == 1 {
		votes := out.At(0)
		for k, t := range e {
			t.vote(ends.nodes[k], votes)
		}
	} else {
		for k, t := range e {
			d.voteOnAll(t, ends.in(k), out)
		}
	}
	for i := range rows {
		num.Scale(out.At(i).Cells, 1/float64(max(len(e), 1)))
	}
	return ends
}

func (d *Descent) voteOnAll(t *Tree, ends []int32, out vote.Block) {
	for _, end := range ends {
		d.fetched += t.fetchCell(end)
	}
	for i, end := range ends {
		t.vote(end, out.At(i))
	}
}

// Follow has copies of some trees vote on one row, which has these ends in the live ones. A tree
// grows only at its leaves, so the row mostly ends at the same node of its copy.
func (d *Descent) Follow(copies, live Ensemble, ends []int32, x []float32, out vote.Block) Ends {
	d.ends, d.voted = OneRow(num.Zeroed(d.ends.nodes, len(copies))), 0
	next := 0 // of the live trees, which have lost the oldest and gained new ones
	for k, t := range copies {
		if next == len(live) || t.kin == nil || t.kin != live[next].kin {
			continue
		}
		if int(ends[next]) < len(t.nodes) {
			d.ends.nodes[k] = ends[next]
		}
		next++
	}
	d.resume(copies, x)
	return d.Vote(copies, out)
}

// resume takes one row on from d.ends.
func (d *Descent) resume(trees Ensemble, x []float32) {
	trees.Resume(x, d.ends.nodes)
	for k, t := range trees { // in a loop this short, the waits for the cells overlap
		d.fetched += t.fetchCell(d.ends.nodes[k])
	}
}

// Alone has a single ensemble vote on rows.
func (d *Descent) Alone(e Ensemble, rows [][]float32, out vote.Block) Ends {
	d.Add(e)
	d.Route(rows)
	return d.Vote(e, out)
}
