package train

import (
	"slices"
	"sort"

	"example.com/accrete/internal/entity"
	"example.com/accrete/internal/metrics"
	"example.com/accrete/internal/timeline"
	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// Baselines makes the baselines of a test wait for its labels as long as a trainer's would.
type Baselines struct {
	scores  *metrics.Tracker
	timed   bool
	waiting bool // or else each label is revealed at once
	delay   float64
	rows    int // of delay

	waits waits
	line  timeline.Line
	told  []toldLabel        // by when they are due
	due   int                // of those, how many have had their time
	last  map[uint64]float64 // the label that was revealed last, by entity
}

type toldLabel struct {
	due, label, weight float64
	entity             uint64
}

// NewBaselines returns those that go with a test's scores.
func (t *Trainer) NewBaselines(scores *metrics.Tracker) *Baselines {
	b := &Baselines{scores: scores, timed: t.Clock != nil, rows: t.Pending.Delay, last: map[uint64]float64{}}
	if b.timed {
		b.delay, b.waits, b.line.Budget = t.Clock.Delay, t.Clock.waits, t.Clock.Line.Budget
	}
	// The test's own labels may come too late to guess from. A merged model has no others to offer.
	if b.timed || b.rows > 0 {
		b.waiting = scores.Inherit(t.Scores)
	}
	return b
}

// Reach reveals the labels that are known by the time of the test's row-th labelled row.
func (b *Baselines) Reach(row int64, t learner.Time) {
	b.line.Add(row, t)
	now := Never
	if last := b.line.Last(); b.waiting && !last.IsZero() {
		now = last.Value
	}
	for b.due < len(b.told) && (b.told[b.due].due < now || now == Never) {
		b.due++
	}
	for ; b.due > b.rows || b.due > 0 && !b.waiting; b.told, b.due = b.told[1:], b.due-1 {
		told := b.told[0]
		if b.scores.Reveal(told.label, told.weight); told.entity != 0 && told.weight > 0 {
			b.last[told.entity] = told.label
		}
	}
}

// Score scores the row that was reached last, and takes its label. Until the test has revealed a
// label of the row's entity, the baseline repeats the latest that the model knows.
func (b *Baselines) Score(o metrics.Outcome, labelTime learner.Time, latest entity.Latest) {
	if label, ok := b.last[latest.Key]; ok {
		latest.Label = label
	}
	b.scores.ScoreAfter(b.scores.Scored()+1, o, latest.Label)
	_, _, due := b.waits.place(b.line.Last(), labelTime, o.Label, b.delay)
	later := b.told[b.due:]
	at := sort.Search(len(later), func(i int) bool { return later[i].due > due })
	b.told = slices.Insert(b.told, b.due+at, toldLabel{due, o.Label, o.Weight, latest.Key})
}

// Date gives the test's history its times, if rows have them.
func (b *Baselines) Date(history *table.Table) {
	if b.timed {
		b.line.Date(history)
	}
}
