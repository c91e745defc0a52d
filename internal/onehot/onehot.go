// Package onehot turns a model's inputs into plain numbers, for the learners that
// cannot read a category's index: each category gets a number of its own.
package onehot

import (
	"math"

	"example.com/accrete"
	"example.com/accrete/internal/codec"
)

// A Slot is a numeric input, or the indicator of one category of an input.
type Slot struct{ Input, Category int }

const notACategory = -1

// Task stands for the row's task, as one more categorical input.
const Task = -1

// Categories returns the names of the categories of an input, which may be [Task].
func Categories(schema *accrete.Schema, input int) []string {
	if input == Task {
		return schema.Tasks()
	}
	return schema.Categories(input)
}

// All lists the slots of a schema's inputs, with the first so many categories of each.
func All(schema *accrete.Schema, categories int) (all []Slot) {
	for i, in := range schema.Inputs() {
		if !in.Categorical {
			all = append(all, Number(i))
		}
		for category := range min(len(schema.Categories(i)), categories) {
			all = append(all, Indicator(i, category))
		}
	}
	return all
}

// Number returns the slot of a numeric input.
func Number(input int) Slot { return Slot{input, notACategory} }

// Indicator returns the slot of one of an input's categories.
func Indicator(input, category int) Slot { return Slot{input, category} }

// IsWord reports whether an input counts words of a text, rather than being a column.
func IsWord(in *accrete.Input) bool { return in.Sparse && in.Name != in.Column }

// Numeric reports whether the slot is a numeric input.
func (s Slot) Numeric() bool { return s.Category == notACategory }

// Value returns the slot's value, given its input's: the number, 1 for the category
// and 0 for any other, or NaN if the cell is missing.
func (s Slot) Value(v float64) float64 {
	switch {
	case s.Numeric() || math.IsNaN(v):
		return v
	case int(v) == s.Category:
		return 1
	}
	return 0
}

// Name returns the input's name, followed by =category for an indicator.
func (s Slot) Name(schema *accrete.Schema) string {
	name := "task"
	if s.Input != Task {
		name = schema.Inputs()[s.Input].Name
	}
	if s.Numeric() {
		return name
	}
	return name + "=" + Categories(schema, s.Input)[s.Category]
}

// United returns what one of a site's slots is in the united schema. It reports
// false for a category that found no room there.
func (s Slot) United(site *accrete.Site) (Slot, bool) {
	switch {
	case s.Input == Task:
		return Indicator(Task, site.Tasks[s.Category]), true
	case s.Numeric():
		return Number(site.Inputs[s.Input]), true
	}
	category := site.Categories[s.Input][s.Category]
	return Indicator(site.Inputs[s.Input], category), category >= 0
}

// Code saves or reads a slot other than a task's. It needs the schema only to decode.
func (s *Slot) Code(c *codec.Coder, schema *accrete.Schema) {
	c.Int(&s.Input)
	if c.Int(&s.Category); c.Decoded() {
		c.Check(s.Input != Task && s.Within(schema), "dimension")
	}
}

// Within reports whether the schema has the slot.
func (s Slot) Within(schema *accrete.Schema) bool {
	switch {
	case s.Input < Task || s.Input >= len(schema.Inputs()):
		return false
	case s.Input != Task && !schema.Inputs()[s.Input].Categorical:
		return s.Numeric()
	}
	return s.Category >= 0 && s.Category < len(Categories(schema, s.Input))
}

// Novelty returns −2 times the log probability that row i of b has the unknown categories that
// it does, after so many rows. A column brings one at the rate that it has so far (Witten and
// Bell 1991).
func Novelty(b *accrete.Batch, i int, rows int64) (cost float64) {
	for _, input := range b.Unseen(i) {
		known := b.Row(i)[input] // a new index counts those before it; the schema may have later ones
		if math.IsNaN(known) {
			known = float64(len(b.Schema().Categories(input)))
		}
		cost += 2 * math.Log1p(float64(rows)/max(known, 1))
	}
	return cost
}
