package forest

import (
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/forest/internal/inherit"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
)

// DropRows replaces the stored rows by stand-ins and grows new tasks from those, so that
// no threshold, range, leaf or weight of the old ones is left to spell out a row.
func (f *forest) DropRows() {
	each := f.standInsPerRow()
	for t := range f.all() {
		if (t.role == mainRole || t.role == gateRole) && t.ready() { // the others are made again from these rows
			var samples []*rows.Reservoir
			for _, c := range t.concepts.Summaries() {
				samples = append(samples, c.Sample)
			}
			from := inherit.Source{Rows: &t.rows, Concepts: samples, Record: &t.lifetime.Record, Teacher: f.teacher(t)}
			copies := each
			if t.role == gateRole {
				copies = 1
			}
			inherit.ReplaceRows(from, copies)
		}
	}
	for t := range f.all() {
		if t.sparse != nil {
			t.sparse.Forget()
		}
	}
	moves := f.features.ForgetValues(f.standInValue)
	old := site{tasks: f.tasks, gate: f.gate, joint: f.joint, translate: func(x []float32) []float32 {
		moved := slices.Repeat([]float32{float32(math.NaN())}, len(moves))
		for j, v := range x {
			moved[j] = float32(max(-num.Largest, min(float64(v)-moves[j], num.Largest))) // NaN stays so
		}
		return moved
	}}
	f.store, f.tasks, f.gate, f.joint = &rows.Store{Features: &f.features}, nil, nil, nil
	f.inherit([]site{old})
	for t := range f.all() {
		t.panel.DropCopies() // which would nearly double the file; the next row renews them
		t.far.snapshot = nil
		t.measure()
	}
	for i, t := range f.tasks {
		if t != nil {
			t.monitor.Alignments = old.tasks[i].monitor.Alignments
			for j := range t.monitor.Alignments {
				a := &t.monitor.Alignments[j]
				a.Offset += (a.Gain - 1) * moves[j]
			}
		}
	}
}

// standInsPerRow returns how many the lifetime sample has room for. More of them show more of what the teacher knows.
func (f *forest) standInsPerRow() int {
	held := 0
	for _, t := range f.tasks {
		if t != nil {
			held += len(t.rows.Sample.Slots)
		}
	}
	return num.Clamp(f.budget.Rows(f.layout.lifetime.Rows)/max(held, 1), 1, mostStandIns)
}

// teacher returns the task's far answers, by its own outputs.
func (f *forest) teacher(t *task) inherit.Teacher {
	p, answer, classes := f.predictor(accrete.Query{Horizon: accrete.Far}), make([]float64, t.rows.Outputs()), 0
	for other := range f.all() {
		for _, class := range other.rows.Classes {
			classes = max(classes, int(class)+1)
		}
	}
	probabilities := make([]float64, classes)
	return func(row *rows.Example) []float64 {
		clear(probabilities)
		p.mixture.reset(probabilities)
		weight := 1.0
		if t.role == mainRole {
			weight = p.askJoint(t, row.X, row.Terms, weight)
		}
		p.askAlone(t, row.X, row.Terms, weight)
		for _, part := range p.mixture.numbers {
			probabilities[0] += part.Weight * part.Mean
		}
		for output, class := range t.rows.Classes {
			answer[output] = probabilities[class]
		}
		return answer
	}
}

// standInValue returns some stand-in's value of a feature, if any has one.
func (f *forest) standInValue(feature int) (float32, bool) {
	for row := range f.store.All() {
		if row.StandIn && feature < len(row.X) && !num.Missing(row.X[feature]) {
			return row.X[feature], true
		}
	}
	return 0, false
}
