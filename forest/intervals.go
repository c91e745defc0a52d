package forest

import (
	"math"

	"example.com/accrete"
	"example.com/accrete/forest/internal/combine"
	"example.com/accrete/forest/internal/inherit"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/residual"
)

// errorRecords hold a task's errors on a number, from which its intervals come.
type errorRecords struct {
	next, far residual.Record

	every  uint64           // once the task is practised, one row in so many, a power of two, is recorded
	groups []residual.Group // scratch memory for learning

	standIn bool // the row in hand is one, and its error would flatter
}

func (e *errorRecords) at(horizon accrete.Horizon) *residual.Record {
	if horizon == accrete.Far {
		return &e.far
	}
	return &e.next
}

// recorded reports whether the row that is being learned is one whose answer is kept account of.
func (t *task) recorded() bool {
	return t.rows.Count <= recordedRows || cell.Mix(uint64(t.rows.Count))&(t.errors.every-1) == 0
}

// recordError notes the label of x, whose answer was expected to have this spread.
func (t *task) recordError(errors *residual.Record, x []float32, answer, spread float64, label *vote.Label) {
	if !label.Numeric || t.errors.standIn {
		return
	}
	wildest := min(firstWildest+float64(t.rows.Count)/rowsPerWildest, wildestError)
	t.errors.groups = t.appendGroups(t.errors.groups[:0], x, nil)
	f := residual.Forecast{Mean: answer, Unit: max(spread, math.Abs(label.Value-answer)/wildest), Groups: t.errors.groups}
	errors.Follow(f, label.Value, label.Weight, t.rows.Budget.Rows(residual.MostErrors))
}

// appendGroups appends the first of a row's categories and blanks, apart from the blanks that were tried.
func (t *task) appendGroups(groups []residual.Group, x []float32, tried []int) []residual.Group {
	features, most := t.rows.Features(), len(groups)+groupsPerRow
	for j, v := range x {
		switch f := &features[j]; {
		case !f.Categorical && !num.Missing(v) || !t.role.sees(f):
		case len(groups) == most:
			return groups
		case len(tried) > 0 && tried[0] == j:
			tried = tried[1:]
		case t.blanks.lacks(j, v):
			groups = append(groups, residual.Group{Input: j, Category: residual.Blank})
		default:
			groups = append(groups, residual.Group{Input: j, Category: int(v)})
		}
	}
	return groups
}

// addNumber adds to the mixture c's answer for x, on which the trees disagreed so much.
func (p *predictor) addNumber(t *task, c *combine.Combiner, x []float32, disagreement, weight float64) {
	errors, m := t.errors.at(p.query.Horizon), &p.mixture
	if t.thinned() {
		errors = &t.thinning.errors
	}
	f := residual.Forecast{Mean: p.answer[0], Count: p.forest.options.goal == accrete.Count}
	if len(p.filling.blanks) > 0 {
		f.Doubt, disagreement = p.filling.variance, p.filling.disagreement
	}
	if f.Count {
		f.Mean = max(f.Mean, 0)
	}
	from := len(m.groups)
	m.groups = t.appendGroups(m.groups, x, p.filling.blanks)
	f.Unit, f.Groups = c.Spread(disagreement), m.groups[from:]
	m.addNumber(f, errors, weight)
}

// inheritErrors samples those of the parents, which span more of the stream than the held-out rows do.
func (t *task) inheritErrors(parents []*task) {
	var total float64
	for _, p := range parents {
		total += float64(p.rows.Count)
	}
	for _, horizon := range []accrete.Horizon{accrete.Next, accrete.Far} {
		errors := t.errors.at(horizon)
		errors.Floor = residual.Floor{} // the parents' have seen every label
		for _, p := range parents {
			from, n := p.errors.at(horizon), inherit.HeldOutRows*float64(p.rows.Count)/total
			errors.Inherit(from, int(n), func(int) int { return t.random.IntN(from.Len()) })
		}
		errors.Settle()
	}
}
