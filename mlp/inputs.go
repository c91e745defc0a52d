package mlp

import (
	"math"

	"example.com/accrete"
)

const (
	taskSource = -1 // the row's task, which is one more category
	noCategory = -1
)

// A key says what one of the network's inputs reads.
type key struct {
	source   int // among the schema's inputs, or taskSource
	category int // the one that the input marks, or noCategory for a number
}

// An input is a number or a category that some learned row has had. Inputs are
// adopted as rows fill them, because the schema may have read further ahead.
type input struct {
	key
	scaler
	absent float64 // its source's value in rows from before that appeared
}

// An example is a row in the schema's terms.
type example struct {
	cells         []float64
	task          int // -1 for none
	label, weight float64
}

// exampleAt returns row i, whose cells the batch owns.
func exampleAt(b *accrete.Batch, i int) example {
	e := example{cells: b.Row(i), task: b.Task(i), label: b.Label(i), weight: b.Weight(i)}
	if len(b.Schema().Tasks()) == 0 {
		e.task = -1
	}
	return e
}

// read returns the input's value in the user's units, or NaN.
func (in *input) read(e *example) float64 {
	v := in.absent
	switch {
	case in.source == taskSource && e.task >= 0:
		v = float64(e.task)
	case in.source >= 0 && in.source < len(e.cells):
		v = e.cells[in.source]
	}
	switch {
	case in.category == noCategory || math.IsNaN(v):
		return v
	case v == float64(in.category):
		return 1
	}
	return 0
}

func absentValue(s *accrete.Schema, source int) float64 {
	if source == taskSource {
		return math.NaN()
	}
	return s.Inputs()[source].Absent()
}

// standardise sets a row of a signal, clipping each value at limit. It returns the
// limit's share of the largest value, or 1 if none was clipped.
func (l *learner) standardise(signal []float64, e *example, limit float64) (trust float64) {
	trust = 1
	for j := range l.inputs {
		in := &l.inputs[j]
		z := in.standard(in.read(e))
		if size := math.Abs(z); size > limit {
			z, trust = math.Copysign(limit, z), min(trust, limit/size)
		}
		signal[1+j] = z
	}
	return trust
}

func (l *learner) addInput(in input) {
	if l.inputAt == nil {
		l.inputAt = map[key]int{}
	}
	l.inputAt[in.key], l.inputs = len(l.inputs), append(l.inputs, in)
}

// adoptInputs adds the numbers and categories that the examples are the first to have.
func (l *learner) adoptInputs(examples []example, s *accrete.Schema) {
	known, described := len(l.inputs), s.Inputs()
	room := l.roomFor(l.network.first().weights.Rows + weightsPerInput)
	adopt := func(k key, absent float64) {
		if _, ok := l.inputAt[k]; ok {
			return
		}
		if int64(len(l.inputs)-known) >= room {
			l.full = true
			return
		}
		in := input{key: k, absent: absent}
		if k.category != noCategory || absent == 0 {
			in.tally.count = float64(min(l.rows, horizon)) // it has been zero so far
		}
		l.addInput(in)
	}
	numbers := make([]bool, len(described)) // spares most cells the map
	for _, in := range l.inputs {
		if in.category == noCategory {
			numbers[in.source] = true
		}
	}
	for _, e := range examples {
		if e.task >= 0 {
			adopt(key{taskSource, e.task}, math.NaN())
		}
		for source, v := range e.cells {
			switch d := &described[source]; {
			case numbers[source] || math.IsNaN(v) || v == d.Absent():
			case d.Categorical:
				adopt(key{source, int(v)}, d.Absent())
			default:
				adopt(key{source, noCategory}, d.Absent())
			}
		}
	}
	l.network.first().grow(0, len(l.inputs)-known)
}

// observeInputs updates the tallies, and the frames with them.
func (l *learner) observeInputs(examples []example) {
	for j := range l.inputs {
		in := &l.inputs[j]
		for i := range examples {
			if v := in.read(&examples[i]); !math.IsNaN(v) {
				in.tally.add(v)
			}
		}
		switch old, moved := in.follow(l.network.first().unbiased); {
		case !moved:
		case old.scale == 0:
			l.wakeInput(j)
		case in.settled():
			l.reframeInput(j, old)
		}
	}
}

// wakeInput gives weights to an input that has just begun to vary. They are zero
// once the network knows anything that random ones would spoil.
func (l *learner) wakeInput(j int) {
	const youth = 4 * minibatch
	weights := l.network.first().weights
	if l.age < youth && l.inputs[j].scale > 0 {
		for i := range weights.Rows {
			weights.Set(i, 1+j, l.initialWeight(len(l.inputs)))
		}
	}
}

// reframeInput keeps the answers as they were in the old frame, unless the column
// has grown so much that its weights would swamp all others.
func (l *learner) reframeInput(j int, old frame) {
	const heaviest = 4
	weights := l.network.first().weights
	gain, offset := old.from(l.inputs[j].frame)
	for i := range weights.Rows {
		row := weights.Row(i)
		w := row[1+j] * gain
		if !l.inputs[j].inherited {
			w = clip(w, max(heaviest, math.Abs(row[1+j])))
		}
		row[0], row[1+j] = bounded(row[0]+w/gain*offset), bounded(w)
	}
}

// bounded keeps a weight finite whatever the frames have done to it.
func bounded(w float64) float64 {
	if math.IsNaN(w) {
		return 0
	}
	return clip(w, huge)
}
