// Package entity keeps a short history of each customer, store or sensor in a stream, and turns it
// into inputs: recent values, their means, counts and the time since the last row. A row gets only
// what was known before its time. Without times, a row's number stands for its time.
package entity

import (
	"math"
	"slices"
	"sort"
)

const (
	keptTimes  = 128 // which is also the most that a count of recent rows can be
	keptValues = 8   // rows of numeric inputs
	keptLabels = 64  // that are known: a day of half hours, or nine weeks of days

	// Past so many, the labels of an entity that are not yet due are left out of its history.
	mostLabels = 4096

	entityBytes = 208 // with its place in the map
	labelBytes  = 32
)

// An entity is the history under one name.
type entity struct {
	key          uint64
	older, newer *entity // by when they were last seen

	times   series
	earlier int64 // rows that have left times
	values  series
	width   int // of values: a time, and then the inputs

	labels []label // by when they are due

	// What is left of the labels that have been dropped: their number, the latest time at which
	// one was due, and their sum or the number of each class.
	folded, foldedDue float64
	sums              []float64
}

type label struct {
	value float64
	wall  float64 // its row's time on the writer's clock
	due   float64
	row   int64
}

// size allows for the room that grown leaves.
func (e *entity) size() int64 {
	return entityBytes + int64(8*(len(e.times)+len(e.values)+len(e.sums))+labelBytes*len(e.labels))*5/4
}

func (e *entity) clone() *entity {
	c := *e
	c.older, c.newer = nil, nil
	c.times, c.values = slices.Clone(e.times), slices.Clone(e.values)
	c.labels, c.sums = slices.Clone(e.labels), slices.Clone(e.sums)
	return &c
}

// grown returns s with room for n more. Most entities have few rows, so it spares less than append.
func grown[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, len(s)+n+len(s)/8), s...)
}

// A series is records of equal width, in order of the time that each starts with.
type series []float64

// before returns the records that are earlier than a time.
func (s series) before(t float64, width int) series {
	if len(s) == 0 {
		return nil
	}
	return s[:width*sort.Search(len(s)/width, func(i int) bool { return s[i*width] >= t })]
}

// add inserts a record, and returns how many it drops. It keeps so many from before the latest
// time, so that all the rows of that time get the same history, and as many of that time.
func (s *series) add(record []float64, keep int) (dropped int) {
	width := len(record)
	at := len(s.before(math.Nextafter(record[0], math.Inf(1)), width))
	if at-len(s.before(record[0], width)) >= keep*width {
		return 0
	}
	*s = slices.Insert(grown(*s, width), at, record...)
	dropped = max(0, len(s.before((*s)[len(*s)-width], width))/width-keep)
	*s = slices.Delete(*s, 0, dropped*width)
	return dropped
}

// widen makes room for inputs that have appeared since the entity was last seen.
func (e *entity) widen(width int) {
	if e.width < width && len(e.values) > 0 {
		wider := slices.Repeat(series{math.NaN()}, len(e.values)/e.width*width)
		for i := range len(e.values) / e.width {
			copy(wider[i*width:], e.values[i*e.width:][:e.width])
		}
		e.values = wider
	}
	e.width = width
}

// known returns the labels that were due before a time, of rows before a number.
func (e *entity) known(t float64, row int64) []label {
	due := e.labels[:sort.Search(len(e.labels), func(i int) bool { return e.labels[i].due >= t })]
	if early := slices.IndexFunc(due, func(l label) bool { return l.row >= row }); early >= 0 {
		return due[:early]
	}
	return due
}

func (e *entity) addLabel(l label) {
	if len(e.labels) < mostLabels {
		at := sort.Search(len(e.labels), func(i int) bool { return e.labels[i].due > l.due })
		e.labels = slices.Insert(grown(e.labels, 1), at, l)
	}
}

// fold drops the first n labels, and keeps their sums.
func (e *entity) fold(n int, classes bool) {
	for _, l := range e.labels[:n] {
		at, amount := 0, l.value
		if classes {
			at, amount = int(l.value), 1
		}
		e.addToSum(at, amount)
		if e.folded++; e.folded == 1 || l.due > e.foldedDue {
			e.foldedDue = l.due
		}
	}
	e.labels = slices.Delete(e.labels, 0, n)
}

func (e *entity) addToSum(at int, amount float64) {
	if at >= 0 && at < mostClasses {
		e.sums = append(e.sums, make([]float64, max(0, at+1-len(e.sums)))...)
		e.sums[at] += amount
	}
}
