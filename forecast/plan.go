package forecast

import (
	"fmt"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/phrase"
)

// A plan is the inputs of the steps to come: those given with the question, and those of rows
// that were learned without a value.
type plan struct {
	l     *forecaster
	fit   *fit
	known *accrete.Batch
	rows  map[cellOfPlan]int // of known
	used  map[int]bool

	lacking []int // by input, the forecasts that had to do without it
	asker   asker
	x, row  []float64
}

// A cellOfPlan is a series and a step. The place is -1 for all series.
type cellOfPlan struct {
	place int
	index int64
}

func (l *forecaster) newPlan(f *fit, known *accrete.Batch, shared bool) *plan {
	p := &plan{l: l, fit: f, known: known, rows: map[cellOfPlan]int{}, used: map[int]bool{}}
	p.lacking, p.x = make([]int, len(f.inputs)), make([]float64, len(f.inputs))
	for i := range known.Len() {
		place, ok := l.place(known.Sequence(i))
		if shared {
			place, ok = -1, true
		}
		if index, open := p.index(known.Time(i)); ok && open && !known.Time(i).IsZero() {
			p.rows[cellOfPlan{place, index}] = i
		}
	}
	return p
}

// index numbers the hours of a day by their instants, as a forecast does not know when the clocks change.
func (p *plan) index(t accrete.Time) (int64, bool) {
	if p.fit.grid.SubDaily() {
		s := p.l.series[0]
		t.Offset = s.points[len(s.points)-1].time.Offset
	}
	return p.fit.grid.Index(t)
}

// inputs returns those of a series at a time.
func (p *plan) inputs(state *follower, s *series, t accrete.Time) []float64 {
	for j := range p.x {
		p.x[j] = math.NaN()
	}
	index, _ := p.index(t)
	next, _ := s.find(t)
	for at := max(state.read, next-1); at <= min(next, len(s.points)-1); at++ {
		if other, _ := p.index(s.points[at].time); other == index {
			s.row(p.x, at)
		}
	}
	for _, place := range [...]int{-1, state.place} {
		if i, ok := p.rows[cellOfPlan{place, index}]; ok {
			p.used[i], p.row = true, p.l.read(p.row, p.known.Row(i))
			for j, v := range p.row[:len(p.x)] {
				if !math.IsNaN(v) {
					p.x[j] = v
				}
			}
		}
	}
	return p.x
}

func (p *plan) count(x []float64) {
	for j, v := range x {
		if math.IsNaN(v) {
			p.lacking[j]++
		}
	}
}

// check refuses rows that were plainly meant for other steps.
func (p *plan) check() error {
	if p.known.Len() == 0 || len(p.used) > 0 {
		return nil
	}
	for place, s := range p.l.series {
		if state := p.l.follow(p.fit, place); state.Seen > 0 {
			example := p.fit.grid.After(state.time, 1).String()
			if s.name != "" {
				example = phrase.Shown(s.name) + " at " + example
			}
			return fmt.Errorf("no row of the inputs is for a step that is forecast, such as %s; "+
				"give the inputs of those steps, or learn the rows that come before", example)
		}
	}
	return nil
}

func (p *plan) notes(out *accrete.Forecast) (notes []string) {
	var names []string
	for j, n := range p.lacking {
		if n > 0 {
			names = append(names, p.known.Schema().Inputs()[p.fit.inputs[j].index].Column)
		}
	}
	if names != nil {
		notes = append(notes, fmt.Sprintf("%s of the %s had no value of %s, and so allow for the usual ones; "+
			"to use planned values, give rows with them for the times to come",
			phrase.Whole(slices.Max(p.lacking)), phrase.Counted(len(out.Times), "forecast"), phrase.Listed(names)))
	}
	if unused := p.known.Len() - len(p.used); unused > 0 {
		notes = append(notes, fmt.Sprintf("left out %s of the inputs, for series that have no history or times that are "+
			"not forecast", phrase.Counted(unused, "row")))
	}
	return notes
}
