package hmm

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

// A segment is a stay in one state, between two rows of a sequence.
type segment struct {
	sequence string
	from, to int64
	state    int
}

// extended returns the latest segments of a timeline to which rows are added.
func extended(timeline []segment, rows []row) []segment {
	var segments []segment
	last := map[string]int{}
	add := func(s segment) {
		if i, ok := last[s.sequence]; ok && segments[i].state == s.state {
			segments[i].to = s.to
		} else {
			last[s.sequence], segments = len(segments), append(segments, s)
		}
	}
	for _, s := range timeline {
		add(s)
	}
	for _, r := range rows {
		add(segment{r.sequence, r.number, r.number, r.state})
	}
	slices.SortStableFunc(segments, func(a, b segment) int { return cmp.Compare(a.to, b.to) })
	segments = slices.Clone(segments[max(len(segments)-timelineLimit, 0):])
	slices.SortStableFunc(segments, func(a, b segment) int { return cmp.Compare(a.from, b.from) })
	return segments
}

func (l *learner) Describe(s *accrete.Schema) map[string]*accrete.Table {
	v := cmp.Or(l.view(), new(view))
	moves := newTransitions(v.counts, l.stickinessFor(v.counts))
	return map[string]*accrete.Table{
		"components":  l.describeStates(s, &v.chain, func(m marginal) float64 { return m.mean }),
		"spreads":     l.describeStates(s, &v.chain, func(m marginal) float64 { return math.Sqrt(m.variance) }),
		"usage":       describeUsage(&v.chain, moves),
		"transitions": describeTransitions(&v.chain, moves),
		"timeline":    l.describeTimeline(v),
		"events":      l.describeEvents(s),
	}
}

func (l *learner) describeStates(s *accrete.Schema, c *chain, value func(marginal) float64) *accrete.Table {
	ids := linalg.Map(c.states, func(s state) float64 { return float64(s.id) })
	columns := []accrete.Column{{Name: "component", Numbers: ids}}
	for _, dim := range l.InSchemaOrder() {
		values := linalg.Map(c.states, func(s state) float64 {
			if dim >= l.fittedDims() {
				return math.NaN()
			}
			return value(s.marginal(dim))
		})
		columns = append(columns, accrete.Column{Name: l.Dimensions[dim].Name(s), Numbers: values})
	}
	return &accrete.Table{Columns: columns}
}

func describeUsage(c *chain, moves *transitions) *accrete.Table {
	t := accrete.NewTable("component", "rows", "mean_stay")
	for k, s := range c.states {
		t.AddRow(s.id, s.n, (moves.totals[k]+1)/max(moves.totals[k]-moves.counts.At(k, k), 1))
	}
	return t
}

func describeTransitions(c *chain, moves *transitions) *accrete.Table {
	t := accrete.NewTable("from", "to", "probability")
	for i, from := range c.states {
		for j, to := range c.states {
			t.AddRow(from.id, to.id, moves.probability(i, j))
		}
	}
	return t
}

func (l *learner) describeTimeline(v *view) *accrete.Table {
	rows := slices.Clone(l.window)
	for t, k := range v.labels {
		rows[l.fitted+t].state = v.states[k].id
	}
	t := accrete.NewTable("sequence", "from_row", "to_row", "component")
	for _, s := range extended(l.timeline, rows) {
		t.AddRow(s.sequence, s.from, s.to, s.state)
	}
	return t
}

func (l *learner) describeEvents(s *accrete.Schema) *accrete.Table {
	t := accrete.NewEvents()
	add := func(row int64, event, format string, args ...any) {
		t.AddRow(row, event, fmt.Sprintf(format, args...))
	}
	if l.crowdedAt > 0 {
		const detail = "there is room for %d numbers a row; choose with `ignore`, or raise `max_memory` for up to %d"
		add(l.crowdedAt, "columns left out", detail, l.dimensionCap(), dimensionLimit)
	}
	switch states := len(l.current.states); {
	case states >= l.maxStates:
		add(l.rows, "cap reached", "%d states; raise `max_states` for more", states)
	case states >= l.stateCap(len(l.Dimensions)):
		add(l.rows, "cap reached", "the memory budget has room for %d states; raise `max_memory` for more", states)
	}
	told := map[string]bool{}
	for i, in := range s.Inputs() {
		if onehot.IsWord(&in) && !told[in.Column] {
			told[in.Column] = true
			add(l.rows, "text left out", "%s: states are made of numbers and categories", in.Column)
		} else if len(s.Categories(i)) > mostCategories {
			add(l.rows, "categories joined", "%s: those after the first %d count as one", in.Column, mostCategories)
		}
	}
	return t
}
