package boost

import (
	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/histtree"
	"example.com/accrete/learner"
)

// Routes are the leaves that some rows reach in a model's trees, and the scratch memory to find them.
type routes struct {
	ends  []int32 // by row, then tree
	trees int

	block   histtree.Block
	cells   []uint8
	values  [histtree.BlockRows]float32
	derived [histtree.BlockRows][]float32
	places  []int32
}

func (r *routes) of(row int) []int32 { return r.ends[row*r.trees:][:r.trees] }

// route takes up to [histtree.BlockRows] rows through every tree.
func (m *model) route(r *routes, rows [][]float32, terms [][]learner.Term) {
	r.ends, r.trees = num.Sized(r.ends, len(rows)*m.Trees()), m.Trees()
	for i, x := range rows {
		r.derived[i] = r.derived[i][:0]
		for k := range m.statistics {
			s := &m.statistics[k]
			r.places = s.find(r.places[:0], x, terms[i])
			r.derived[i] = s.appendValues(r.derived[i], r.places)
		}
	}
	if len(rows) >= leastBlockRows {
		m.routeTogether(r, rows)
		return
	}
	r.cells = num.Sized(r.cells, max(1, len(m.columns))*histtree.Fineness)
	for i, x := range rows {
		for j := range m.columns {
			c := &m.columns[j]
			c.Spread(r.cells[j*histtree.Fineness:], c.value(x, r.derived[i]))
		}
		m.Descend(r.of(i), r.cells)
	}
}

func (m *model) routeTogether(r *routes, rows [][]float32) {
	r.block.Reset(len(rows), len(m.columns))
	r.cells = num.Sized(r.cells, len(rows))
	for j := range m.columns {
		c := &m.columns[j]
		for i, x := range rows {
			r.values[i] = c.value(x, r.derived[i])
		}
		c.OfAll(r.cells, r.values[:len(rows)])
		r.block.Set(j, r.cells)
	}
	r.block.Descend(&m.Ensemble, r.ends)
}

// A lookahead is the routes of the coming rows of a batch. It is never saved, and changes no result.
type lookahead struct {
	routes
	model    *model
	from, to int64 // the rows, as the forest counts them
}

func (a *lookahead) has(m *model, row int64) bool { return a.model == m && row >= a.from && row < a.to }

// RowsAhead returns how many of the available rows, from this numbered one, are worth routing in advance.
func (e *Expert) RowsAhead(row int64, available int) int {
	if e.model == nil || available < leastBlockRows || e.ahead.has(e.model, row) {
		return 0
	}
	return min(available, histtree.BlockRows)
}

// LookAhead routes some coming rows, the first of which has this number.
func (e *Expert) LookAhead(rows [][]float32, terms [][]learner.Term, from int64) {
	a := &e.ahead
	a.model, a.from, a.to = e.model, from, from+int64(len(rows))
	e.model.route(&a.routes, rows, terms)
}

// known returns the leaves of m that the one row of b is known to reach, or nil.
func (e *Expert) known(m *model, b *expert.Block) []int32 {
	switch {
	case b.Learning && e.ahead.has(m, b.Row):
		return e.ahead.of(int(b.Row - e.ahead.from))
	case b.Live != nil && e.model != nil && m.Same(&e.model.Ensemble):
		return expert.Scratch[scratch](b.Live).ends
	}
	return nil
}
