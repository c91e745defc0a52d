package forecast

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/phrase"
)

// A plan is the inputs of the steps to come: those given with the question, and those of rows
// that were learned without a value.
type plan struct {
	l     *forecaster
	fit   *fit
	known *accrete.Batch
	steps map[cellOfPlan]*planned // from known
	used  []*planned

	lacking []int // by input, the forecasts that had to do without it
	asker   asker
	x       []float64
}

// planned is what the known rows of one cell say together.
type planned struct {
	x        []float64
	rows     int
	conflict error // between them, which matters only if they are used
	used     bool
}

// A cellOfPlan is a series and a step. The place is -1 for all series.
type cellOfPlan struct {
	place int
	index int64
}

func (l *forecaster) newPlan(f *fit, known *accrete.Batch, shared bool) *plan {
	p := &plan{l: l, fit: f, known: known, steps: map[cellOfPlan]*planned{}}
	p.lacking, p.x = make([]int, len(f.inputs)), make([]float64, len(f.inputs))
	for i := range known.Len() {
		place, ok := l.place(known.Sequence(i))
		if shared {
			place, ok = -1, true
		}
		if index, open := p.index(known.Time(i)); ok && open && !known.Time(i).IsZero() {
			p.join(cellOfPlan{place, index}, i)
		}
	}
	return p
}

// join adds a known row to its cell.
func (p *plan) join(at cellOfPlan, row int) {
	step := p.steps[at]
	if step == nil {
		step = &planned{x: slices.Repeat([]float64{math.NaN()}, len(p.fit.inputs))}
		p.steps[at] = step
	}
	step.rows++
	for j, in := range p.fit.inputs {
		switch v := p.known.Row(row)[in.index]; {
		case math.IsNaN(step.x[j]):
			step.x[j] = v
		case !math.IsNaN(v) && v != step.x[j] && step.conflict == nil:
			step.conflict = p.conflict(at.place, j, p.known.Time(row))
		}
	}
}

func (p *plan) conflict(place, input int, t accrete.Time) error {
	when, remedy := t.String(), "keep one row for each step"
	if sequence := p.l.config.Sequence; place >= 0 {
		when = phrase.Shown(p.l.series[place].name) + " at " + when
	} else if sequence != "" {
		remedy = fmt.Sprintf("no column is named %s, so each holds for every series; "+
			"give that name to the column that tells them apart", fault.Quote(sequence))
	}
	return fmt.Errorf("rows of the inputs differ in %s for %s; %s", fault.Quote(p.column(input)), when, remedy)
}

func (p *plan) column(input int) string {
	return p.known.Schema().Inputs()[p.fit.inputs[input].index].Column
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
		if step := p.steps[cellOfPlan{place, index}]; step != nil {
			if !step.used {
				step.used, p.used = true, append(p.used, step)
			}
			for j, v := range step.x {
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

// check refuses known rows that cannot be what was meant.
func (p *plan) check(out *accrete.Forecast, accept []string) error {
	for _, step := range p.used {
		if step.conflict != nil {
			return step.conflict
		}
	}
	return cmp.Or(p.checkSteps(), p.checkUnits(out, accept))
}

// checkUnits refuses an input that is mostly far from all its stored sizes, or notes it if it is
// accepted. It also notes one that is mostly just beyond them, as Fahrenheit is beyond Celsius.
func (p *plan) checkUnits(out *accrete.Forecast, accept []string) error {
	for j, in := range p.fit.inputs {
		var given []float64
		for _, step := range p.used {
			if size := math.Abs(step.x[j]); size > 0 && !in.categorical {
				given = append(given, size)
			}
		}
		if given == nil {
			continue
		}
		typical, column := median(given), p.column(j)
		least, most, n := p.l.inputSizes(j)
		if n < leastSizes || least <= typical && typical <= most {
			continue
		}
		evidence := fmt.Sprintf("column %s is typically %.6g, against %.6g to %.6g in the rows learned",
			fault.Quote(column), typical, least, most)
		if least/otherUnit <= typical && typical <= most*otherUnit {
			out.Notes = append(out.Notes, evidence+"; check its unit, as the model has seen no such values")
			continue
		}
		evidence += ", as in another unit"
		if !slices.ContainsFunc(accept, func(name string) bool { return name == "*" || cell.SameName(name, column) }) {
			return fault.Of(accrete.ErrUnlike, "%s; correct the input or, if it is right, give `accept` with %s",
				evidence, fault.List([]string{column}))
		}
		out.Notes = append(out.Notes, evidence)
	}
	return nil
}

// inputSizes returns the range and the number of an input's sizes, other than 0, in the rows that have values.
func (l *forecaster) inputSizes(j int) (least, most float64, n int) {
	least = math.Inf(1)
	for _, s := range l.series {
		for at, p := range s.points {
			if size := math.Abs(s.input(j, at)); size > 0 && !math.IsNaN(p.value) {
				least, most, n = min(least, size), max(most, size), n+1
			}
		}
	}
	return least, most, n
}

// checkSteps refuses rows that were plainly meant for other steps.
func (p *plan) checkSteps() error {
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
			names = append(names, p.column(j))
		}
	}
	if names != nil {
		notes = append(notes, fmt.Sprintf("%s of the %s had no value of %s, and so allow for the usual ones; "+
			"to use planned values, give rows with them for the times to come",
			phrase.Whole(slices.Max(p.lacking)), phrase.Counted(len(out.Times), "forecast"), phrase.Listed(names)))
	}
	unused := p.known.Len()
	for _, step := range p.used {
		unused -= step.rows
	}
	if unused > 0 {
		notes = append(notes, fmt.Sprintf("left out %s of the inputs, for series that have no history or times that are "+
			"not forecast", phrase.Counted(unused, "row")))
	}
	return notes
}
