// Package synth generates seeded data streams whose true concept is known, for
// demonstrations, tests and benchmarks.
//
// The seed chooses the rows and never the concept, so a second seed gives a
// test set for the first. A stream that changes abruptly is cut into phases of
// equal length; [Generator.Changes] says where.
//
// The concepts of sea, agrawal, hyperplane and friedman are the classic ones,
// as River defines them (and MOA, for Agrawal's fifth function). The rows
// differ from those libraries', and so may the names of the classes.
//
// The streams customers, payments, sales, pump and tickets are invented samples
// of everyday files, with ids, dates and text.
//
// Numbers are rounded to six significant digits. That keeps a CSV file short
// and equal to the table, and hides the last-bit differences between
// processors, so a seed gives the same bytes everywhere.
package synth

import (
	"fmt"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/synthetic"
)

// A Generator describes one kind of stream. Get one from [All] or [Lookup]. It
// is safe for concurrent use.
type Generator struct {
	Name   string
	Doc    string // one line
	Target string // the name of the last column; empty if there is no target

	inputs  []field
	classes []string // nil for regression
	phases  int
	start   func() drawFunc // called once per stream, as a concept may have state

	// A sample has these in place of the above.
	columns []string
	sample  sampleFunc
}

type random = synthetic.Random

// A drawFunc fills x with the inputs of the next row, already rounded, and
// returns its target. A category or class is given by its index.
type drawFunc func(r random, phase int, x []float64) float64

// A field is a column of numbers or, if it has levels, of categories.
type field struct {
	name   string
	levels []string
}

// All returns every generator.
func All() []Generator {
	return []Generator{
		sea, agrawal, hyperplane, recurring, classesInTurn, friedman,
		xor, xnor, patterns, sensor, needle, blocks, planted,
		customers, payments, sales, pump, tickets,
	}
}

// Lookup returns the generator with the given name. Its error is an [accrete.ErrSpec].
func Lookup(name string) (Generator, error) {
	var names []string
	for _, g := range All() {
		if g.Name == name {
			return g, nil
		}
		names = append(names, g.Name)
	}
	choices := strings.Join(names, ", ")
	return Generator{}, fault.Of(accrete.ErrSpec, "no generator is called %q; choose from %s", name, choices)
}

// Changes returns the rows, counted from 0, at which a stream of the given
// length changes abruptly. Gradual drift is not listed.
func (g Generator) Changes(rows int) []int {
	var changes []int
	for phase := 1; phase < g.phases; phase++ {
		if row := g.phaseStart(phase, rows); row > 0 {
			changes = append(changes, row)
		}
	}
	return slices.Compact(changes)
}

// phaseStart returns rows·phase/phases, without overflow.
func (g Generator) phaseStart(phase, rows int) int {
	return rows/g.phases*phase + rows%g.phases*phase/g.phases
}

func stateless(draw drawFunc) func() drawFunc {
	return func() drawFunc { return draw }
}

// numbered returns prefix0, prefix1 and so on.
func numbered(prefix string, count int) []string {
	return linalg.Tabulate(count, func(i int) string { return fmt.Sprint(prefix, i) })
}

func numericFields(prefix string, count int) []field {
	fields := make([]field, count)
	for i, name := range numbered(prefix, count) {
		fields[i].name = name
	}
	return fields
}

// noYes names the classes that indicator returns.
var noYes = []string{"no", "yes"}

func indicator(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// noisyLabel returns the indicator of yes, flipped with probability noise.
func noisyLabel(r random, yes bool, noise float64) float64 {
	return indicator(yes != (r.Float64() < noise))
}

var (
	blocks  = withoutTarget("blocks", "noisy 6×6 images, each the sum of some of four shapes", synthetic.Blocks())
	planted = withoutTarget("planted", "64 noisy columns, each row a weighted sum of some of ten random features",
		synthetic.Planted{Columns: 64})
)

func withoutTarget(name, doc string, p synthetic.Planted) Generator {
	start := func() drawFunc {
		draw := p.Start()
		return func(r random, _ int, x []float64) float64 {
			draw(r, x)
			return 0
		}
	}
	return Generator{Name: name, Doc: doc + "; no target", inputs: numericFields("x", p.Columns), phases: 1, start: start}
}
