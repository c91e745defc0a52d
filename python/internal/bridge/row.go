package bridge

import (
	"math"
	"slices"
	"sync"

	"example.com/accrete"
)

// A Verb is what to do with one row.
type Verb int

// The verbs.
const (
	Learn Verb = iota
	PredictFar
	PredictNext
)

var (
	// Each verb has decoders of its own, since its rows tend to have one shape.
	rowDecoders [PredictNext + 1]sync.Pool
	firstRow    = []int{0}
)

// withRow calls work with a model and a table of one row, which it must not keep.
func withRow(id int64, verb Verb, data []byte, work func(*accrete.Model, *accrete.Table) error) error {
	d, ok := rowDecoders[verb].Get().(*decoder)
	if !ok {
		d = new(decoder)
	}
	defer rowDecoders[verb].Put(d)
	t := d.decode(data)
	t.Lines = firstRow
	return lookup[model](id).use(func(m *accrete.Model) error { return work(m, t) })
}

// Row serves a table of one row at once. Its reply is empty if there is nothing to tell.
func Row(id int64, verb Verb, data []byte) []byte {
	var r reply
	r.guard(func() error {
		return withRow(id, verb, data, func(m *accrete.Model, t *accrete.Table) error {
			if verb == Learn {
				return r.learnRow(m, t)
			}
			return r.predictRow(m, t, verb)
		})
	})
	if r.Error == "" && r.Notes == nil && r.parts == nil {
		return nil
	}
	return r.encode()
}

func (r *reply) learnRow(m *accrete.Model, t *accrete.Table) error {
	var progress accrete.Progress
	if err := m.LearnWith(t, accrete.TableOptions{Progress: &progress}); err != nil {
		return err
	}
	r.noteDirty(&progress.Findings)
	if r.noteGoal(m, m.Rows()-1) {
		r.attach(new(accrete.Table)) // any answer makes Python look at the model afresh
	}
	return nil
}

func (r *reply) predictRow(m *accrete.Model, t *accrete.Table, verb Verb) error {
	horizon := accrete.Far
	if verb == PredictNext {
		horizon = accrete.Next
	}
	p, err := m.PredictWith(t, accrete.Query{Horizon: horizon})
	if err != nil {
		return err
	}
	r.noteDirty(&p.Findings)
	r.attach(answers(p))
	return nil
}

// plainNext returns the prediction for the next row, or nil if there is an error or
// a note as well. As predicting changes nothing, the caller can then ask [Row].
func plainNext(id int64, data []byte) (p *accrete.Prediction) {
	var r reply
	r.guard(func() error {
		return withRow(id, PredictNext, data, func(m *accrete.Model, t *accrete.Table) (err error) {
			p, err = m.PredictWith(t, accrete.Query{Horizon: accrete.Next})
			return err
		})
	})
	if r.Error != "" || p.Findings.DirtyCells > 0 {
		return nil
	}
	return p
}

// Best is a short way to the next row's number, component or index of a class. It is
// NaN if there is none, or if [Row] has more to tell.
func Best(id int64, data []byte) float64 {
	switch p := plainNext(id, data); {
	case p == nil:
	case p.Mean != nil:
		return p.Mean[0]
	case p.Components != nil && p.Components[0] >= 0:
		return float64(p.Components[0])
	case p.Labels != nil && p.Labels[0] != "":
		return float64(slices.Index(p.Classes, p.Labels[0]))
	}
	return math.NaN()
}

// Shares is a short way to the next row's probabilities. It reports whether there are
// some, as many as dst holds, and [Row] has no more to tell.
func Shares(id int64, data []byte, dst []float64) bool {
	p := plainNext(id, data)
	if p == nil || p.Labels == nil || p.Labels[0] == "" || len(p.Classes) != len(dst) {
		return false
	}
	copy(dst, p.Probabilities[0])
	return true
}
