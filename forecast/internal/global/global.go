// Package global corrects the forecasts of each series by what all the series have shown. It has
// a linear model and boosted trees, both of which minimise absolute error, and more trees for
// the size of the error that is left. All numbers are in units of a series' own usual error.
package global

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/histtree"
)

// Bands is the number of groups into which the steps ahead fall: 1, 2 to 3, 4 to 7 and so on.
const Bands = 7

// Band returns the group of a step ahead, counted from 1.
func Band(step int) int { return min(bits.Len(uint(step)), Bands) - 1 }

// Examples are forecasts whose outcomes are known.
type Examples struct {
	Linear      int    // how many features, from the first, the linear model reads
	Categorical []bool // by feature

	rows    [][]float32
	targets []float32
	bands   []uint8
}

// Add appends an example.
func (e *Examples) Add(x []float32, step int, target float64) {
	e.rows, e.targets = append(e.rows, slices.Clone(x)), append(e.targets, float32(target))
	e.bands = append(e.bands, uint8(Band(step)))
}

// A Model maps features to a [Correction]. The zero value corrects nothing.
type Model struct {
	slopes         [Bands][]float64
	columns        []column
	centre, spread ensemble
}

type column struct {
	feature int
	histtree.Binning
}

// A Correction is what each part of a model would add to a forecast.
type Correction struct {
	Linear, Trees float64
	Spread        float64 // the size of the error to expect, up to a factor
}

// Fit returns a model of at most so many trees. The examples stand for so many different values.
func Fit(e *Examples, values, mostTrees int, seed uint64) *Model {
	m := new(Model)
	if values < leastValues || len(e.targets) < leastValues {
		return m
	}
	m.fitSlopes(e, values)
	if values < leastTreeValues {
		return m
	}
	b := booster{model: m, random: rand.New(rand.NewPCG(seed, uint64(values)))}
	b.layOut(e)
	left := make([]float32, len(e.targets))
	for i, target := range e.targets {
		left[i] = target - float32(linearStart*m.linear(e.rows[i], int(e.bands[i])))
	}
	trees := min(int(treesPerRoot*math.Sqrt(float64(values))), mostTrees*3/4)
	b.damping = damping * max(1, float64(len(left))/float64(values))
	scores := b.boost(&m.centre, trees, left, absolute)
	// Errors on examples flatter a model, and each by another factor. So only their ratios are kept.
	mean := float32(1 / largest)
	for i, score := range scores {
		left[i] = float32(math.Abs(float64(left[i] - score)))
		mean += left[i] / float32(len(left))
	}
	for i := range left {
		left[i] /= mean
	}
	b.boost(&m.spread, min(trees/3, mostSpreadTrees), left, gamma)
	return m
}

// Scratch is the memory for one goroutine's corrections.
type Scratch struct {
	cells []uint8
	ends  []int32
}

// Correct answers for the features of a forecast so many steps ahead.
func (m *Model) Correct(s *Scratch, x []float32, step int) Correction {
	if n := max(1, len(m.columns)) * histtree.Fineness; len(s.cells) < n {
		s.cells = make([]uint8, n)
	}
	for j := range m.columns {
		m.columns[j].Spread(s.cells[j*histtree.Fineness:], x[m.columns[j].feature])
	}
	linear := m.linear(x, Band(step))
	spread := math.Exp(max(-widestSpread, min(m.spread.score(s), widestSpread)))
	return Correction{linear, linearStart*linear + m.centre.score(s), spread}
}

// Trees returns their number.
func (m *Model) Trees() int { return m.centre.Trees() + m.spread.Trees() }

// Size returns roughly how many bytes m holds.
func (m *Model) Size() int64 {
	size := m.centre.Size() + m.spread.Size() + 4*(m.centre.Nodes()+m.spread.Nodes()) + 8*Bands*len(m.slopes[0])
	for i := range m.columns {
		size += 56 + m.columns[i].Size()
	}
	return int64(size)
}

// Code writes or reads a model of features of which these are categorical.
func (m *Model) Code(c *codec.Coder, categorical []bool) {
	for band := range m.slopes {
		codec.Slice(c, &m.slopes[band], func(v *float64) { c.Between(-largest, largest, v) })
		c.Check(len(m.slopes[band]) <= len(categorical), "slopes")
	}
	codec.Slice(c, &m.columns, func(col *column) {
		c.Index(&col.feature, 0, len(categorical))
		col.Code(c)
		c.Check(!col.Categorical() || categorical[col.feature], "bins")
	})
	for _, e := range []*ensemble{&m.centre, &m.spread} {
		e.Code(c, len(m.columns))
		c.Float32sBetween(&e.values, -largest, largest)
		c.Check(len(e.values) == e.Nodes(), "leaves")
	}
}
