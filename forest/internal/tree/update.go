package tree

import (
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
)

// A Row is a stored row, ready to be counted.
type Row struct {
	rows.Example
	link link
}

// RowAt returns a task's stored row.
func RowAt(m *rows.Memory, at int32) Row {
	return Row{m.Example(at), link{slot: at, stamp: m.Store.At(at).Stamp}}
}

// An Updater teaches trees rows online. It is one goroutine's scratch memory, and its
// fields are set before each use.
type Updater struct {
	Rows        *rows.Memory
	Recipe      Recipe
	PlannedRows int
	Random      num.Random

	grower  grower
	items   []item
	due     []dueLeaf
	fetched int32 // only keeps the compiler from dropping reads
}

// A dueLeaf is one that new rows have contradicted or filled.
type dueLeaf struct {
	tree       *Tree
	node       int32
	next, rows int32 // of its chain: the link to read, and how many have been
	chain      [deepenRows]int32
}

// AddToEach counts a row in each tree, at the leaf where it ends.
func (u *Updater) AddToEach(trees Ensemble, ends []int32, row *Row) {
	for i, t := range trees {
		u.add(t, ends[i], row)
	}
	u.deepen()
}

// AddAll counts rows, whose inputs are x, in one tree. Each starts from a node on its
// way, in at.
func (u *Updater) AddAll(t *Tree, added []Row, x [][]float32, at []int32) {
	// Each step is taken for all rows before the next, so that its waits overlap.
	t.resumeAll(x, at)
	for _, end := range at {
		u.fetched += t.leafAt(end).rows
	}
	for i, end := range at {
		u.add(t, end, &added[i])
	}
	u.deepen()
}

// add counts a row in one tree, and notes if its leaf is due to be deepened.
func (u *Updater) add(t *Tree, node int32, row *Row) {
	it := t.item(&row.Example, none)
	if u.Recipe.Deepens {
		it.link, t.links = int32(len(t.links)), append(t.links, row.link)
	}
	l := t.leafAt(node)
	own := t.count(l, &it)
	t.countInCell(l.cell, &it)
	if !u.Recipe.Deepens || l.rows < l.retry {
		return
	}
	numeric, least := u.Recipe.Classes == 0, int32(u.Recipe.leastRows())
	if numeric && l.rows < 2*least || !numeric && (2*own > l.weight || l.rows < least) {
		return
	}
	if len(t.links) > max(u.PlannedRows, leastOvergrownRows) && u.Random.Float64() > overgrownShare {
		return
	}
	for i := len(u.due) - 1; i >= 0 && u.due[i].tree == t; i-- {
		if u.due[i].node == node {
			return
		}
	}
	u.due = append(u.due, dueLeaf{tree: t, node: node})
}

// deepen splits the leaves that are due.
func (u *Updater) deepen() {
	readChains(u.due)
	for i := range u.due { // in a loop this short, the waits for the slots overlap
		due := &u.due[i]
		for _, at := range due.chain[:due.rows] {
			u.fetched += u.Rows.Store.At(due.tree.links[at].slot).Stamp
		}
	}
	for i := range u.due {
		u.split(&u.due[i])
		u.due[i].tree = nil
	}
	u.due = u.due[:0]
}

func (u *Updater) split(due *dueLeaf) {
	t, g := due.tree, &u.grower
	u.items = u.items[:0]
	for _, at := range due.chain[:due.rows] {
		if l := t.links[at]; u.Rows.Holds(l.slot, l.stamp) {
			e := u.Rows.Example(l.slot)
			u.items = append(u.items, t.item(&e, at))
		}
	}
	g.Recipe, g.tree, g.rng = u.Recipe, t, &u.Random
	if !g.deepen(due.node, u.items) {
		l := t.leafAt(due.node)
		l.retry = l.rows + l.rows/2
	}
}

// readChains walks the chains abreast, as nearly every link is a wait for memory.
func readChains(leaves []dueLeaf) {
	for i := range leaves {
		leaves[i].next = leaves[i].tree.leafAt(leaves[i].node).chain
	}
	for step, walking := 0, true; step < deepenRows && walking; step++ {
		walking = false
		for i := range leaves {
			if l := &leaves[i]; l.next != none {
				l.chain[step], l.next = l.next, l.tree.links[l.next].next
				l.rows++
				walking = true
			}
		}
	}
}

// routes remembers where the latest rows fell in a tree, for when they are learned
// late. A tree only grows at its leaves, so a row can go on from there. Routes are
// not saved, and never change a result.
type routes [2 * Lag]struct {
	row  int64 // from 1
	node int32
}

// Remember notes where a numbered row fell in each tree.
func (e Ensemble) Remember(row int64, ends []int32) {
	for i, t := range e {
		if t.routes == nil {
			t.routes = new(routes)
		}
		route := &t.routes[uint64(row)%uint64(len(t.routes))]
		route.row, route.node = row, ends[i]
	}
}

// Recall returns, in the memory of dst, a node on a numbered row's way in each tree.
func (e Ensemble) Recall(dst []int32, row int64) []int32 {
	dst = num.Zeroed(dst, len(e))
	for i, t := range e {
		if t.routes == nil {
			continue
		}
		if route := &t.routes[uint64(row)%uint64(len(t.routes))]; route.row == row {
			dst[i] = route.node
		}
	}
	return dst
}
