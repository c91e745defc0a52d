package forest

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/forest/internal/importance"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/explain"
	"example.com/accrete/learner"
)

// featureColumns groups the features by column.
type featureColumns struct {
	*explain.Layout // whose inputs are features
	keys            []uint32
	features        int
}

func (f *forest) groupFeatures(s *accrete.Schema) featureColumns {
	inputs, all := make([]accrete.Input, len(f.features.List)), s.Inputs()
	for j, feature := range f.features.List {
		inputs[j] = all[feature.Input]
	}
	c := featureColumns{Layout: explain.NewLayout(inputs), features: len(inputs)}
	for _, name := range c.Names {
		c.keys = append(c.keys, learner.TermColumn(name))
	}
	return c
}

// candidates returns the columns with their shares of the lifetime trees' gain, and last the
// sparse one if the task has met it.
func (c *featureColumns) candidates(t *task, terms []accrete.Term) []importance.Column {
	record := &t.lifetime.Record
	columns, total := make([]importance.Column, len(c.keys), len(c.keys)+1), cmp.Or(num.Sum(record.Gains), 1)
	for i, key := range c.keys {
		columns[i].Key = key
		for _, j := range c.Inputs[i] {
			columns[i].Gain += record.Gain(j) / total
		}
	}
	sparse := func(t accrete.Term) bool { return t.Column == learner.SparseColumn }
	if t.importance.Has(learner.SparseColumn) || slices.ContainsFunc(terms, sparse) {
		columns = append(columns, importance.Column{Key: learner.SparseColumn})
	}
	return columns
}

// trialInterval returns the mean number of rows from one with trials to the next.
func (f *forest) trialInterval(t *task) float64 {
	interval := num.Clamp(float64(t.rows.Count)/trialGrowth, shortestTrialInterval, longestTrialInterval)
	if f.options.fast {
		interval *= fastTrialInterval
	}
	return interval
}

// tryColumns may measure some columns' importance on an audited row, which was drawn with this
// chance. p has just answered it for the frozen task, from the votes in s.
func (f *forest) tryColumns(t, frozen *task, p *predictor, s *scoring, label *vote.Label, chance float64) {
	copied := t.random // so that the trials change nothing that is learned
	random, interval := copied.Fork(), f.trialInterval(t)
	tried := min(chance, t.thinning.share()*t.oversampling(label)/interval)
	if random.Float64()*chance >= tried {
		return
	}
	if f.columns.features != len(f.features.List) || f.columns.Layout == nil {
		f.columns = f.groupFeatures(f.batch.Schema())
	}
	columns := f.columns.candidates(t, s.Terms[0])
	chosen := t.importance.Choose(columns, trialsPerRow, &random)
	if len(chosen) == 0 { // no column has varied
		return
	}
	answer, truth := slices.Clone(p.answer), make([]float64, len(p.answer))
	truth[label.Output] = label.Value
	loss, weight := squaredDistance(answer, truth), label.Weight/(interval*tried)
	t.importance.Begin(loss, weight, 1/tried, t.rows.Count)

	trial, recent := &p.scoring, t.rows.Recent.All()
	p.rows = num.Widened(p.rows[:cap(p.rows)], len(chosen))
	f.trialTerms = num.Widened(f.trialTerms, len(chosen))
	for i, column := range chosen {
		key, other := columns[column].Key, t.rows.Example(recent[random.IntN(len(recent))])
		if p.rows[i] = append(p.rows[i][:0], s.X[0]...); column < len(f.columns.Inputs) {
			for _, j := range f.columns.Inputs[column] {
				p.rows[i][j] = other.X[j]
			}
		}
		f.trialTerms[i] = rows.ReplaceTerms(f.trialTerms[i][:0], s.Terms[0], other.Terms, key)
	}
	trial.X, trial.Terms, trial.decided = p.rows[:len(chosen)], append(trial.Terms[:0], f.trialTerms[:len(chosen)]...), 0
	t.panel.VoteFrozen(&trial.Block, frozen.far.combiner.Votes())
	for i, column := range chosen {
		p.mixture = mixture{probabilities: make([]float64, len(f.batch.Schema().Classes()))}
		p.add(frozen, trial, i, 1)
		result := importance.Trial{Movement: squaredDistance(p.answer, answer), Rise: squaredDistance(p.answer, truth) - loss}
		t.importance.Add(columns[column].Key, result, weight)
	}
}

func squaredDistance(a, b []float64) (sum float64) {
	for i, v := range a {
		gap := num.Finite(v - b[i])
		sum += gap * gap
	}
	return sum
}

func (f *forest) describeImportance(s *accrete.Schema) *accrete.Table {
	columns := f.groupFeatures(s)
	names := append(columns.Names, explain.SparseName)
	return f.byTask(s, func(t *task, table *accrete.Table) {
		candidates := columns.candidates(t, nil)
		lifelong, recent := t.importance.Rises(candidates)
		order := make([]int, len(lifelong))
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(lifelong[b], lifelong[a]) })
		all, lately, loss := cmp.Or(num.Sum(lifelong), 1), cmp.Or(num.Sum(recent), 1), cmp.Or(t.importance.Loss(), math.NaN())
		for _, i := range order {
			table.AddRow(names[i], lifelong[i]/all, recent[i]/lately, lifelong[i]/loss, t.importance.Noise(candidates[i].Key))
		}
	}, "column", "importance", "recent", "loss_rise", "recent_noise")
}
