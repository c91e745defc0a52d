package forest

// A trail remembers where the latest rows fell in a tree, for when they are learned
// late. A tree only grows at its leaves, so a row can go on from there. Trails are
// not saved, and never change a result.
type trail [2 * longestLag]struct {
	row  int64 // from 1
	node int32
}

// mark notes that a labelled row fell at c.ends.
func (c *cohort) mark(row int64) {
	for i, t := range c.trees {
		if t.trail == nil {
			t.trail = new(trail)
		}
		step := &t.trail[row%int64(len(t.trail))]
		step.row, step.node = row, c.ends[i]
	}
}

// retrace sets c.ends for a row, from any marks that it left.
func (c *cohort) retrace(x []float32, row int64) {
	c.ends = zeroed(c.ends, len(c.trees))
	for i, t := range c.trees {
		if t.trail == nil {
			continue
		}
		if step := &t.trail[uint64(row)%uint64(len(t.trail))]; step.row == row {
			c.ends[i] = step.node
		}
	}
	if !c.large() { // or the round will take it further
		c.trees.resume(x, c.ends)
	}
}
