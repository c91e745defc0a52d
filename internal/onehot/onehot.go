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

// Number returns the slot of a numeric input.
func Number(input int) Slot { return Slot{input, notACategory} }

// Indicator returns the slot of one of an input's categories.
func Indicator(input, category int) Slot { return Slot{input, category} }

// IsWord reports whether an input counts words of a text, rather than being a column.
func IsWord(in *accrete.Input) bool { return in.Sparse && in.Name != in.Column }

// Numeric reports whether the slot is a numeric input.
func (s Slot) Numeric() bool { return s.Category == notACategory }

// Read returns the slot's value in a row of inputs: the number, 1 for the category
// and 0 for any other, or NaN if the cell is missing.
func (s Slot) Read(row []float64) float64 {
	switch v := row[s.Input]; {
	case s.Numeric() || math.IsNaN(v):
		return v
	case int(v) == s.Category:
		return 1
	}
	return 0
}

// Name returns the input's name, followed by =category for an indicator.
func (s Slot) Name(schema *accrete.Schema) string {
	name := schema.Inputs()[s.Input].Name
	if s.Numeric() {
		return name
	}
	return name + "=" + schema.Categories(s.Input)[s.Category]
}

// United returns what one of a site's slots is in the united schema. It reports
// false for a category that found no room there.
func (s Slot) United(site *accrete.Site) (Slot, bool) {
	if s.Numeric() {
		return Number(site.Inputs[s.Input]), true
	}
	category := site.Categories[s.Input][s.Category]
	return Indicator(site.Inputs[s.Input], category), category >= 0
}

// Code saves or reads the slot. It needs the schema only to decode.
func (s *Slot) Code(c *codec.Coder, schema *accrete.Schema) {
	c.Index(&s.Input, 0, math.MaxInt32)
	c.Index(&s.Category, notACategory, math.MaxInt32)
	if c.Decoded() {
		inputs := schema.Inputs()
		c.Check(s.Input < len(inputs) && inputs[s.Input].Categorical != s.Numeric() && s.Category < len(schema.Categories(s.Input)), "dimension")
	}
}
