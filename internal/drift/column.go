package drift

import (
	"math"
	"slices"

	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema"
)

// warmRows of a column pass before it is tested.
const warmRows = 2 * blockRows

// A column watches one sequence of cells: those of a table's column, the predictions or the errors.
type column struct {
	schema.Feature
	role role
	rows int64 // since its first value
	ring ring
	past extent // of the numbers that have left the ring

	blanks  blanks
	runs    runs
	novelty novelty
	values  distribution

	forked []string // in a fork, the names of the categories that had bins at first
}

// A role says what a column's cells are.
type role int

const (
	input role = iota
	target
	prediction
	loss
)

func newColumn(f schema.Feature, r role) *column {
	c := &column{Feature: f, role: r, past: noExtent}
	c.blanks.tally, c.novelty.tally = newTally(2, false), newTally(2, false)
	c.values.tally = newTally(mostBins, f.Reading == schema.AsNumber)
	c.runs.value = masked
	fill(c.ring.cells[:], masked)
	return c
}

func (c *column) clone() *column {
	if c == nil {
		return nil
	}
	d := *c
	d.blanks.tally, d.novelty.tally, d.values.tally = c.blanks.clone(), c.novelty.clone(), c.values.clone()
	d.novelty.strangers = slices.Clone(c.novelty.strangers)
	for _, e := range d.episodes() {
		if e.held != nil {
			e.held = new(*e.held)
		}
	}
	return &d
}

// episodes returns the column's, by aspect.
func (c *column) episodes() [ofValues + 1]*episode {
	return [...]*episode{&c.blanks.episode, &c.runs.episode, &c.values.episode}
}

// check takes in the block that has just been filled, and runs every test that applies.
func (c *column) check(k *check) {
	if c.rows == 0 && !c.start() {
		return
	}
	c.ring.advance()
	c.rows += blockRows
	if c.role == input {
		c.checkBlanks(k)
	}
	if c.Reading < schema.AsDate {
		if c.role <= target {
			c.checkRuns(k)
		}
		if c.role <= target && c.Reading == schema.AsCategory {
			c.checkNovelty(k)
		}
		c.checkValues(k)
	}
	if c.role <= target && c.Reading == schema.AsNumber {
		c.past.cover(c.ring.next())
	}
	for a, e := range c.episodes() {
		if e.open() {
			e.wait(k, c.Name, c.aspect(aspect(a)))
		}
	}
}

// start reports whether the column has had a value. The blanks before it do not count, as a
// model learns of a column sooner from a long table than from short ones.
func (c *column) start() bool {
	block := c.ring.next()
	for i := range block {
		if block[i].isValue() {
			return true
		}
		block[i] = masked
	}
	return false
}

// aspect tells the values of the predictions and the errors from those of the target, whose name they share.
func (c *column) aspect(a aspect) aspect {
	switch c.role {
	case prediction:
		return ofPredictions
	case loss:
		return ofLoss
	}
	return a
}

// subject names the column in a sentence.
func (c *column) subject() string {
	return [...]string{prediction: "predictions of ", loss: "errors in "}[c.role] + fault.Quote(c.Name)
}

func (c *column) entry(kind Kind, a aspect, since stamp, size float64, what, how string) entry {
	return entry{
		kind: kind, column: c.Name, aspect: c.aspect(a), since: since, size: math.Min(size, 1),
		what: c.subject() + " " + what, how: how,
	}
}

// names returns those of the column's categories, by index.
func (c *column) names(s *schema.Schema) []string {
	switch {
	case c.Reading == schema.AsBoolean:
		return []string{"false", "true"}
	case c.Reading != schema.AsCategory:
		return nil
	case c.role == input:
		return s.Categories(c.Input)
	}
	return s.Classes()
}

// show spells one of the column's values.
func (c *column) show(k *check, value code) string {
	if c.Reading == schema.AsNumber {
		return value.spelled(-1)
	}
	if names := c.names(k.schema); value >= 0 && int(value) < len(names) {
		return fault.Quote(names[value])
	}
	return "another value"
}
