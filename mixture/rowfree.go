package mixture

import "slices"

// DropRows sums the pool into the archives and a sketch. Moments of a very few rows spell those
// rows out, so they go too, along with the outliers.
func (l *learner) DropRows() {
	l.sketch = l.sketched(l.random())
	l.conceal(&l.sketch.within)
	l.retire(0, l.random())
	l.clusters = slices.DeleteFunc(l.clusters, func(c *cluster) bool { return c.archive.rows < leastRows-0.5 })
	for _, c := range l.clusters {
		l.conceal(&c.archive)
		c.total = c.archive.times(1)
	}
	for j := range l.dimensions {
		if !slices.ContainsFunc(l.clusters, func(c *cluster) bool { return c.total.seen[j] > 0 }) {
			l.dimensions[j].columnScale = columnScale{}
		}
	}
	for _, c := range l.clusters {
		c.refresh(l.dimensions)
	}
}

// conceal forgets what rests on too few rows.
func (l *learner) conceal(m *moments) {
	for j, d := range l.dimensions {
		if m.rowsIn(j) < leastRows-0.5 {
			m.forget(j)
		} else if m.rowsIn(j)*m.variance(j) < (leastRows-1)*d.step*d.step {
			m.uncouple(j) // a covariance with a rare flag is the flagged rows' distance from the mean
		}
	}
}
