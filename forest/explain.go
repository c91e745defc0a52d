package forest

import (
	"slices"

	"example.com/accrete"
)

const (
	explainedColumns = 12
	standIns         = 8
)

// Explain measures a column's effect by putting other rows' values in its place. It
// tries only the columns that the lifetime trees consulted most for this row.
func (f *forest) Explain(b *accrete.Batch, i int, q accrete.Query) accrete.Explanation {
	c := f.consultation(q)
	defer f.consultations.Put(c)
	x := f.features.encode(nil, b.Row(i))
	e := explainer{consultation: c, schema: b.Schema(), index: b.Task(i), class: -1}
	answer := e.answer(x)
	t := f.task(e.index)
	if e.index < 0 && f.gate.ready() {
		t = f.task(greatest(c.shares))
	}
	if !t.ready() {
		return accrete.Explanation{}
	}
	aligned := slices.Clone(x)
	t.watch.align(aligned)
	voice, heard := e.loudest(t, aligned)
	columns := f.byColumn(e.schema, voice.consulted(heard))
	columns = slices.DeleteFunc(columns[:min(len(columns), explainedColumns)], func(r accrete.Reason) bool { return r.Effect == 0 })
	for k := range columns {
		columns[k].Effect = answer - e.without(columns[k].Name, x, t)
	}
	return accrete.Explanation{Columns: strongestFirst(columns), Experts: e.experts(voice, heard)}
}

// loudest returns the task or specialist with most say on x, and x as it sees it.
func (e *explainer) loudest(t *task, x []float32) (*task, []float32) {
	most, specialists := t.practice(&e.poll, x)
	voice, heard := t, x
	for group, s := range t.specialists {
		if specialists > 0 && s.ready() && e.poll.present[group] && float64(s.sequence.rows) > most {
			voice, heard, most = s, e.features.isolate(nil, x, group), float64(s.sequence.rows)
		}
	}
	return voice, heard
}

type explainer struct {
	*consultation
	schema *accrete.Schema
	index  int // of the task
	class  int // the predicted one, once known
}

// answer returns the number predicted for x, or the probability of the class that
// was predicted at the first call.
func (e *explainer) answer(x []float32) float64 {
	e.x = append(e.x[:0], x...)
	e.ask(e.index, make([]float64, len(e.schema.Classes())))
	if e.goal != accrete.Classify || e.weight == 0 {
		return e.number()
	}
	if e.class < 0 {
		e.class = greatest(e.probabilities)
	}
	return e.probabilities[e.class] / e.weight
}

// without returns the mean answer with a column's values taken from recent rows.
func (e *explainer) without(column string, x []float32, t *task) float64 {
	rows := t.watch.inputs.latest(watchedRows)
	altered, total := slices.Clone(x), 0.0
	for k := 0; k < standIns && len(rows) > 0; k++ {
		// Clipped, so that completing it leaves the store alone.
		standIn := e.features.complete(slices.Clip(e.store.slots[rows[k*len(rows)/standIns]].x))
		for j, f := range e.features.list {
			if e.schema.Inputs()[f.input].Column == column {
				altered[j] = standIn[j]
			}
		}
		total += e.answer(altered)
	}
	return total / standIns
}

// consulted returns how much each feature that x has figures on the way to x's leaves.
func (t *task) consulted(x []float32) []float64 {
	uses := make([]float64, len(x))
	for _, tree := range t.lifetime.trees {
		for n := &tree.nodes[0]; n.kind != leafNode; n = &tree.nodes[n.left+bit(tree.goesRight(n, x))] {
			use := 1 / float64(1+n.depth)
			switch n.kind {
			case projectionNode:
				features := tree.projection(n).features()
				for _, feature := range features {
					uses[feature] += use / float64(len(features))
				}
			case categoryNode:
				uses[tree.sets[n.index]] += use
			default:
				uses[n.index] += use
			}
		}
	}
	for j, v := range x {
		uses[j] *= float64(bit(!missing(v)))
	}
	return uses
}

// experts returns each expert's pull on the task's answer: on a number, away from
// the mean target; on a class, its log odds against the runner-up.
func (e *explainer) experts(t *task, x []float32) []accrete.Reason {
	e.verdict = verdict{probabilities: make([]float64, len(e.schema.Classes()))}
	e.hear(t, x, 1)
	d, p := t.demon(e.query.Horizon), &e.poll
	top := greatest(p.answer)
	p.answer[top] = -1
	second := greatest(p.answer)
	var reasons []accrete.Reason
	for expert, name := range t.expertNames(e.query.Horizon) {
		pull := p.terms.row(expert)[top] - p.terms.row(expert)[second]
		if t.numeric {
			pull = p.votes.cells[expert] - t.linear.target
		}
		reasons = append(reasons, accrete.Reason{Name: name, Effect: d.weightOf(expert, t.numeric) * pull})
	}
	return strongestFirst(reasons)
}
