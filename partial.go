package accrete

import (
	"slices"

	"example.com/accrete/internal/array"
)

// TableOptions says how [Model.LearnWith] treats its table.
type TableOptions struct {
	// Rows, unless nil, lists the only rows to learn. The rest still show what the
	// columns and classes are, so models that divide a stream between them agree
	// on those, and refuse the same tables.
	Rows []int

	// Predicted, if set, holds what was predicted for the table's rows some time
	// ago. It is scored in place of what the model would predict now. Only its
	// Classes and Probabilities, or its Mean, Lower and Upper, are read.
	Predicted *Prediction
}

// LearnWith is [Model.Learn] with options.
func (m *Model) LearnWith(t *Table, opts TableOptions) error {
	if at := slices.IndexFunc(opts.Rows, func(row int) bool { return row < 0 || row >= t.Len() }); at >= 0 {
		return invalidSpec("a table of %d rows has no row %d; count them from 0", t.Len(), opts.Rows[at])
	}
	if p := opts.Predicted; p != nil && !p.covers(t.Len()) {
		return invalidSpec("the earlier prediction does not answer for each of the %d rows; give what Predict returned for them", t.Len())
	}
	return m.learnWhole(t, lesson{TableOptions: opts, found: new(Findings)})
}

// Check reports why [Model.Learn] would refuse t now, if it would, and otherwise
// what it would find amiss. It changes nothing, and does not wait for learning.
func (m *Model) Check(t *Table) (Findings, error) {
	m.readLock()
	defer m.mu.RUnlock()
	var b binding
	if err := b.match(m, t); err != nil {
		return Findings{}, err
	}
	if err := b.plan(m.kind.Goals, false); err != nil {
		return Findings{}, err
	}
	found := Findings{Absent: b.absent()}
	var scratch [len(timeParts)]float64
	for row := range t.Len() {
		for i := range b.fields {
			if f := &b.fields[i]; !b.readValue(scratch[:], f, row) {
				found.addDirty(&b, f, row)
			}
		}
	}
	return found, nil
}

// narrow turns the binding to some of its table's rows.
func (b *binding) narrow(rows []int) {
	some := *b.table
	some.Weights, some.Lines = pick(some.Weights, rows), pick(some.Lines, rows)
	some.Columns = slices.Clone(some.Columns)
	for i := range some.Columns {
		c := &some.Columns[i]
		c.Numbers, c.Text, c.Times = pick(c.Numbers, rows), pick(c.Text, rows), pick(c.Times, rows)
		b.fields[i].cells = c
	}
	b.table = &some
}

// pick returns some elements of s, unless it is unused.
func pick[T any](s []T, rows []int) []T {
	if len(s) == 0 {
		return s
	}
	return array.Pick(s, rows)
}

func (p *Prediction) covers(rows int) bool {
	if p.Mean != nil {
		return len(p.Mean) == rows && len(p.Lower) == rows && len(p.Upper) == rows
	}
	unsound := func(row []float64) bool {
		return len(row) != len(p.Classes) || slices.ContainsFunc(row, func(v float64) bool { return !(v >= 0 && v <= 1+1e-9) })
	}
	return len(p.Probabilities) == rows && !slices.ContainsFunc(p.Probabilities, unsound)
}

// restate returns some rows of an earlier prediction in the model's own terms. Rows
// have no answer if it was made for another goal, as an untrained model's may be.
func (m *Model) restate(earlier *Prediction, rows []int) *Prediction {
	p := new(Prediction)
	m.reset(p, len(rows))
	if p.Mean != nil && earlier.Mean != nil {
		p.Mean, p.Lower, p.Upper = pick(earlier.Mean, rows), pick(earlier.Lower, rows), pick(earlier.Upper, rows)
	}
	for from, name := range earlier.Classes {
		to, known := m.schema.classes.find(&term{key: appendKey(nil, name)})
		for i := 0; known && earlier.Mean == nil && i < len(p.Probabilities); i++ {
			p.Probabilities[i][to] = min(1, earlier.Probabilities[rows[i]][from])
		}
	}
	return p
}
