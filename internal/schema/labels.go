package schema

import (
	"math"

	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// Labels appends each row's target to dst, as a number or the index of a class, or NaN.
// New classes join the schema. Dirty labels and stray values are added to found.
func (b *Binding) Labels(dst []float64, found *table.Findings) []float64 {
	b.noteStrays(found)
	return b.labels(dst, &b.schema.classes, found)
}

func (b *Binding) labels(dst []float64, classes *vocabulary, found *table.Findings) []float64 {
	if b.target != nil && !b.Goal.Numeric() {
		classes.survey(b.target.cells)
	}
	for row := range b.table.Len() {
		dst = append(dst, math.NaN())
		switch {
		case b.target == nil:
		case b.Goal.Numeric():
			if !b.readValue(dst[len(dst)-1:], b.target, row) {
				b.addDirty(found, b.target, row)
			}
		case classes.read(&b.term, b.target.cells, row):
			dst[len(dst)-1] = float64(classes.intern(&b.term))
		}
	}
	return dst
}

// A TestSet reads the labels of rows that are scored but not learned. It numbers classes
// apart from the schema, which may lack some of them, and may grow meanwhile.
type TestSet struct{ classes vocabulary }

// NewTestSet returns a test set whose first classes are those of s.
func (s *Schema) NewTestSet() *TestSet {
	return &TestSet{s.classes.clone()}
}

// Classes returns those of the schema, and then the others that have been read.
func (t *TestSet) Classes() []string { return t.classes.names }

// Check reports a table that cannot be scored.
func (t *TestSet) Check(b *Binding) error {
	switch {
	case b.target == nil:
		return b.lacks(b.schema.Declared.Target, "scoring needs the true labels in it")
	case b.Goal.Numeric():
		return nil
	}
	return b.checkRoom(b.target, &t.classes, 2*maxClasses, "classes; check that this is the model's target")
}

// Labels returns the table's labels, and puts the probabilities of p in the same order of classes.
func (t *TestSet) Labels(b *Binding, p *learner.Prediction, found *table.Findings) []float64 {
	order := t.classes.internVerbatim(p.Classes)
	for i, given := range p.Probabilities {
		p.Probabilities[i] = make([]float64, len(t.classes.names))
		for class, probability := range given {
			p.Probabilities[i][order[class]] = probability
		}
	}
	return b.labels(nil, &t.classes, found)
}
