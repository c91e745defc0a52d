package forest

import "slices"

const (
	borrowedTrees = 16
	borrowedRows  = 2048 // past this many rows a task has little need of others' trees
	trialRows     = 128
	mostBorrowed  = 0.8
)

// A borrowing is one task's use of the others: trees that divide the inputs as a
// lender's do, but count the borrower's labels. Lenders are never changed.
type borrowing struct {
	cohort
	lenders []int32 // by tree
	share   float64 // of the pooled vote

	// The borrower's own votes on its latest rows, from before it learned them.
	trial [][]float64

	// Squared errors on those rows: by its own trees, with the trees borrowed by its
	// last row, and with those borrowed since.
	own, then, all float64
}

// lend is called when t has learned a row. It refreshes t's own borrowing, and
// offers t's trees to another task, each as often as they go stale.
func (t *task) lend() {
	others := t.otherTasks[:0]
	for _, other := range t.tasks {
		if other != t && other.ready() {
			others = append(others, other)
		}
	}
	if t.otherTasks = others; len(others) == 0 {
		return
	}
	other := others[t.rng.below(len(others))]
	if t.borrowed.due(float64(t.recent.len())) {
		t.borrowFrom(other)
		t.borrowed.then = t.borrowed.all
	}
	if other.borrowed.due(max(float64(len(t.reservoir.slots)), float64(other.recent.len())/4) / float64(len(others))) {
		other.borrowFrom(t)
		other.measure()
	}
}

// due earns the credit for one row in a turnover of this many.
func (b *borrowing) due(rows float64) bool {
	if b.credit += min(1, borrowedTrees/rows); b.credit < 1 {
		return false
	}
	b.credit--
	return true
}

// borrowFrom fills one of the lender's newer trees with t's rows.
func (t *task) borrowFrom(lender *task) {
	b, w := &t.borrowed, &t.workshop
	guides := lender.lifetime.trees
	guide := guides[len(guides)-1-t.rng.below((len(guides)+1)/2)]
	fresh := b.makeRoom(int32(lender.index), min(borrowedTrees, w.wanted(&t.lifetime)))
	fresh.reset(w.outputs, w.origin())
	w.items = w.items[:0]
	for i, at := range t.recent.latest(borrowedRows) {
		e := w.example(at)
		w.items = append(w.items, fresh.item(&e, int32(i)))
	}
	w.builder.tree = fresh
	w.builder.trace(guide, w.items)
	b.trees, b.lenders = append(b.trees, fresh), append(b.lenders, int32(lender.index))
	t.weighBorrowed()
}

// makeRoom returns a tree to fill: if there are enough, the oldest from whichever
// lender has supplied most.
func (b *borrowing) makeRoom(lender int32, most int) *tree {
	if len(b.trees) < most {
		return new(tree)
	}
	oldest, largest := 0, int32(0)
	for i, from := range b.lenders {
		supplied := bit(from == lender)
		for _, other := range b.lenders {
			supplied += bit(other == from)
		}
		if supplied > largest {
			oldest, largest = i, supplied
		}
	}
	spare := b.trees[oldest]
	b.trees, b.lenders = slices.Delete(b.trees, oldest, oldest+1), slices.Delete(b.lenders, oldest, oldest+1)
	return spare
}

// trace builds a tree with those of the guide's splits that divide the items.
func (b *builder) trace(guide *tree, items []item) {
	b.guide = guide
	b.build(items, nil, nil)
	b.guide = nil
}

// follow descends the guide from a node to the first split that divides items, and
// copies it. It returns the split, or a leaf, and the number of rows on its left.
func (b *builder) follow(from int32, items []item) (n node, middle int) {
	guide, t := b.guide, b.tree
	for n = guide.nodes[from]; n.kind != leafNode; n = guide.nodes[from] {
		if middle = b.partition(guide, &n, items, nil); middle > 0 && middle < len(items) {
			break
		}
		from = n.left + bit(middle == 0)
	}
	switch start := n.index; n.kind {
	case projectionNode:
		n.index, t.quads = int32(len(t.quads)), append(t.quads, guide.quads[start:][:n.size]...)
	case categoryNode:
		n.index, t.sets = int32(len(t.sets)), append(t.sets, guide.sets[start:][:int(n.size)+1]...)
	}
	return n, middle
}

// remember keeps the task's own vote on the row that it is about to learn.
func (b *borrowing) remember(own []float64) {
	var spare []float64
	if len(b.trial) == trialRows {
		spare = b.trial[0]
		b.trial = slices.Delete(b.trial, 0, 1)
	}
	b.trial = append(b.trial, append(spare[:0], own...))
}

// weighBorrowed finds the share for the borrowed trees that would have done best
// on the latest rows, leaving each row out of its own vote.
func (t *task) weighBorrowed() {
	b, w := &t.borrowed, &t.workshop
	// The earlier votes came from a much younger forest.
	rows := t.recent.latest(min(len(b.trial), int(t.sequence.rows/2)))
	var own, cross, apart float64
	for i, at := range rows {
		e := w.example(at)
		w.mean = zeroed(w.mean, w.outputs)
		for _, tree := range b.trees {
			tree.voteWithout(&e, w.mean)
		}
		before := b.trial[len(b.trial)-len(rows)+i]
		for output, borrowed := range w.mean {
			vote := 0.0
			if output < len(before) {
				vote = before[output]
			}
			miss, step := float64(bit(output == int(e.output)))*e.value-vote, borrowed/float64(len(b.trees))-vote
			own, cross, apart = own+miss*miss, cross+miss*step, apart+step*step
		}
	}
	b.share = clamp(cross/apart, 0, mostBorrowed)
	n := float64(max(len(rows), 1))
	b.own, b.all = own/n, (own-b.share*(2*cross-b.share*apart))/n
}

// voteWithout adds the leaf vote that the tree would cast had it not counted e, or
// its cell's if the leaf has no other row.
func (t *tree) voteWithout(e *example, vote []float64) {
	it, l := t.item(e, none), t.leafAt(t.route(e.x))
	weight := l.weight - it.weight
	if l.rows > 1 && weight > 0 {
		for part := range t.tallies(l) {
			vote[part.output] += float64(part.sum / weight)
		}
	} else {
		cell := t.cell(l.cell)
		if weight = cell[0] - it.weight; weight <= 0 {
			return
		}
		addScaled(vote, 1/float64(weight), cell[cellHeader:][:t.outputs])
	}
	vote[it.output] -= float64(it.weight * it.value / weight)
	vote[0] += t.origin
}

// lean moves a pooled vote towards that of borrowed trees.
func (p *poll) lean(pooled []float64, borrowed grove, share float64) {
	if share > 0 && len(borrowed) > 0 {
		p.spare.resize(cohortVotes, len(pooled))
		p.tour.alone(borrowed, p.x, p.spare)
		mix(pooled, pooled, p.spare.row(leafVote), share)
	}
}

func (b *borrowing) size(outputs int) int64 {
	return b.trees.size() + int64(len(b.trial)*(24+8*outputs))
}
