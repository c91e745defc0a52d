package forest

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/internal/explain"
	"example.com/accrete/learner"
)

// Explain divides the answer among the columns, starting from rows of the lifetime sample.
func (f *forest) Explain(b *accrete.Batch, i int, q accrete.Query) accrete.Explanation {
	p := f.predictor(q)
	defer f.predictors.Put(p)
	x := f.features.Encode(nil, b.Row(i))
	e := explainer{predictor: p, schema: b.Schema(), terms: b.Terms(i)}
	t := f.task(b.Task(i))
	if b.Task(i) < 0 && f.gate.ready() {
		e.newMixture()
		e.ask(b.Task(i), x, e.terms)
		t = f.task(num.Greatest(p.shares))
	}
	if !t.ready() {
		return accrete.Explanation{Baseline: math.NaN()}
	}
	layout := explain.NewLayout(e.schema.Inputs())
	question := explain.Question{Learner: f, Goal: f.options.goal, Horizon: q.Horizon, Batch: b, Row: i}
	var references []explain.Row
	for _, at := range t.typicalRows(layout.References()) {
		references = append(references, e.reference(t, at, b.Row(i), x))
	}
	baseline, columns := question.Columns(layout, references)
	return accrete.Explanation{Baseline: baseline, Columns: columns, Experts: e.experts(e.leader(t, x))}
}

type explainer struct {
	*predictor
	schema *accrete.Schema
	terms  []accrete.Term
}

// typicalRows returns n rows of the lifetime sample, at even quantiles of their labels. So few
// drawn at random would have a mean label far from the stream's.
func (t *task) typicalRows(n int) (typical []int32) {
	m := &t.rows
	var slots []int32
	for i := range min(len(m.Sample.Slots), sortedRows) {
		slots = append(slots, m.Sample.Slots[i*max(len(m.Sample.Slots), sortedRows)/sortedRows])
	}
	slices.SortStableFunc(slots, func(a, b int32) int {
		first, second := m.Store.At(a), m.Store.At(b)
		return cmp.Or(cmp.Compare(first.Output, second.Output), cmp.Compare(first.Value, second.Value))
	})
	weights := make([]float64, len(slots))
	for i, at := range slots {
		weights[i] = float64(m.Store.At(at).Weight * m.Sample.Weight(int(m.Store.At(at).Output)))
	}
	for _, i := range num.Systematic(weights, n, 0.5) {
		typical = append(typical, slots[i])
	}
	return typical
}

// reference returns a stored row as inputs. Where it agrees with the row to be explained, whose
// features are x, it has that row's very inputs. It also lacks any group that the row does.
func (e *explainer) reference(t *task, at int32, row []float64, x []float32) explain.Row {
	features, stored := &e.forest.features, t.rows.Store.At(at)
	own := features.Complete(slices.Clone(stored.X))
	t.monitor.Unalign(own)
	reference, present := explain.Row{X: slices.Clone(row), Terms: stored.Terms}, features.Present(nil, x)
	absent := ""
	for j, f := range features.List {
		if column := e.schema.Inputs()[f.Input].Column; !features.Multimodal || present[f.Group] {
			if own[j] != x[j] {
				reference.X[f.Input] = f.Decode(own[j])
			}
		} else if column != absent {
			absent, reference.Terms = column, rows.ReplaceTerms(nil, reference.Terms, e.terms, learner.TermColumn(column))
		}
	}
	return reference
}

// leader returns the task or specialist with most weight on x, and x as it sees it.
func (e *explainer) leader(t *task, x []float32) (*task, []float32) {
	most, specialists := e.practice(t, x)
	aligned := slices.Clone(x)
	t.monitor.Align(aligned)
	leader, seen := t, aligned
	for group, s := range t.specialists {
		if specialists > 0 && s.ready() && e.present[group] && float64(s.rows.Count) > most {
			leader, seen, most = s, e.forest.features.Isolate(nil, aligned, group), float64(s.rows.Count)
		}
	}
	return leader, seen
}

func (e *explainer) newMixture() {
	e.mixture = mixture{probabilities: make([]float64, len(e.schema.Classes()))}
}

// experts returns each vote's pull on the task's answer: on a number, away from the
// mean recent target; on a class, its log odds against the runner-up.
func (e *explainer) experts(t *task, x []float32) (reasons []accrete.Reason) {
	e.newMixture()
	e.askAlone(t, x, e.terms, 1)
	top := num.Greatest(e.answer)
	e.answer[top] = -1
	second, mean := num.Greatest(e.answer), 0.0
	for _, at := range t.rows.Recent.All() {
		mean += t.rows.Label(at).Value / float64(t.rows.Recent.Len())
	}
	c, terms, votes := t.combiner(e.query.Horizon), e.scoring.terms, e.scoring.Votes.At(0)
	if t.thinned() {
		c, terms, votes = t.thinning.alone, e.scoring.aloneTerms, e.scoring.alone
	}
	for v, spec := range c.Specs {
		pull := terms.Quick.Vote(v)[top] - terms.Quick.Vote(v)[second]
		if t.rows.Numeric {
			pull = votes.Cells[v] - mean
		}
		reasons = append(reasons, accrete.Reason{Name: spec.Name, Effect: c.Weight(v) * pull})
	}
	if share := t.spread.Share(); share > 0 {
		own := num.Widened(t.spread.Answer(&e.scoring.Block, 0), len(e.answer))
		odds := (own[top] + spreadFloor) / (own[second] + spreadFloor)
		reasons = append(reasons, accrete.Reason{Name: t.spread.Name(), Effect: share * math.Log(odds)})
	}
	return explain.StrongestFirst(reasons)
}
