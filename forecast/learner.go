package forecast

import (
	"iter"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/learner"
)

// A forecaster is the stored series and what has been fitted to them.
type forecaster struct {
	config accrete.Config
	series []*series      // in order of first appearance
	places map[string]int // by the key of their names
	inputs []input        // all are stored, and the first few used
	bytes  int64          // of the series
	strays []stray        // the values after the latest

	fit    *fit // nil until a series has two times
	trials trials

	latest, previous float64 // the greatest time that has a value, strays aside, and the last row's
	fresh, late      int     // values since the last fit, and those of them that were not after it
	stored           int     // values at that fit

	values, replaced, dropped int64 // in all: values learned, values replaced, and series dropped for room

	scores   atomic.Pointer[[]score] // a cache
	row      []float64
	admitted []bool
}

// An input is one of the schema's that is taken to be known in advance.
type input struct {
	index       int
	categorical bool
}

func newForecaster(config accrete.Config) *forecaster {
	return &forecaster{config: config, places: map[string]int{}, latest: -math.MaxFloat64}
}

// place returns that of a series. Names are compared as the schema does, so 1.0 is 1.
func (l *forecaster) place(name string) (int, bool) {
	place, ok := l.places[string(cell.AppendKey(make([]byte, 0, 64), name))]
	return place, ok
}

func (l *forecaster) index() {
	clear(l.places)
	l.bytes, l.strays = 0, nil
	for place, s := range l.series {
		l.places[string(cell.AppendKey(nil, s.name))], l.bytes = place, l.bytes+s.size()
		s.followed.Store(nil)
		l.strays = append(l.strays, s.straysAfter(l.latest)...)
	}
}

// Learn implements [accrete.Learner].
func (l *forecaster) Learn(b *accrete.Batch) error {
	for i := range b.Len() {
		t, y := b.Time(i), b.Label(i)
		if t.IsZero() || b.Weight(i) == 0 {
			continue
		}
		// A fit waits for the end of a time, so that no row is answered from another of its own.
		if !math.IsNaN(y) && t.Value != l.previous && l.isDue() {
			l.refit(b)
		}
		l.admit(b.Schema(), b.Row(i))
		l.row = l.read(l.row, b.Row(i))
		l.store(b.Notes(i), l.row)
	}
	return nil
}

func (l *forecaster) isDue() bool { return l.fresh > 0 && float64(l.fresh) >= growth*float64(l.stored) }

// admit takes on the columns that first have a value in a row. Texts and dates are left out.
func (l *forecaster) admit(s *accrete.Schema, row []float64) {
	l.admitted = append(l.admitted[:0], make([]bool, len(row))...)
	for _, in := range l.inputs {
		l.admitted[in.index] = true
	}
	for j, in := range s.Inputs()[:len(row)] {
		if !l.admitted[j] && !math.IsNaN(row[j]) && isPlain(in) {
			l.inputs = append(l.inputs, input{j, in.Categorical})
		}
	}
}

func isPlain(in accrete.Input) bool { return in.Name == in.Column && !in.Calendar }

// read picks the inputs from a row of a batch.
func (l *forecaster) read(x, row []float64) []float64 {
	x = x[:0]
	for _, in := range l.inputs {
		x = append(x, row[in.index])
	}
	return x
}

func (l *forecaster) store(notes *learner.Notes, x []float64) {
	name, at := notes.Sequence, notes.Time.Value
	place, ok := l.place(name)
	if !ok {
		place, l.places[string(cell.AppendKey(nil, name))] = len(l.series), len(l.series)
		l.series = append(l.series, &series{name: strings.Clone(name), keys: slices.Clone(notes.Origin.Keys)})
		l.bytes += l.series[place].size()
	}
	s := l.series[place]
	l.bytes -= s.size()
	replaced, filled := s.put(notes, x, l.latest)
	if replaced {
		l.replaced++
	}
	if filled { // the fit has yet to see the value with its inputs
		l.fresh, l.late = l.fresh+1, l.late+1
	}
	if len(s.points) > mostValues {
		s.keep(mostValues * 7 / 8)
	}
	if l.bytes += s.size(); !math.IsNaN(notes.Label) {
		l.values, l.fresh, l.previous = l.values+1, l.fresh+1, at
		if l.advance(s, notes.Time); l.fit != nil && at <= l.fit.until {
			l.late++
		}
	}
	if f := s.followed.Load(); f != nil {
		f.catchUp(s, l.latest)
	}
	l.scores.Store(nil)
	l.makeRoom()
}

// follow returns the state of a series after its latest value. Those of the first series are
// kept, as far as the budget allows.
func (l *forecaster) follow(f *fit, place int) *follower {
	s := l.series[place]
	state := s.followed.Load()
	if state == nil || f != l.fit {
		state = f.newFollower(place)
		if state.catchUp(s, l.latest); f == l.fit && place < l.followed() {
			s.followed.Store(state)
		}
	}
	return state
}

// StoredRows implements [learner.RowKeeper].
func (l *forecaster) StoredRows() iter.Seq2[[]float64, learner.Notes] {
	return func(yield func([]float64, learner.Notes) bool) {
		width := 0
		for _, in := range l.inputs {
			width = max(width, in.index+1)
		}
		x := make([]float64, len(l.inputs))
		for s, at := range inOrder(l.series) {
			row := slices.Repeat([]float64{math.NaN()}, width)
			s.row(x, at)
			for j, in := range l.inputs {
				row[in.index] = x[j]
			}
			p := &s.points[at]
			if !yield(row, learner.Notes{Label: p.value, Weight: 1, Time: p.time, Sequence: s.name, Origin: s.origin(p)}) {
				return
			}
		}
	}
}
