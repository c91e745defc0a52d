package inherit

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/tree"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/grouping"
	"example.com/accrete/internal/running"
)

const (
	leastGroup  = 5 // rows that a stand-in is drawn from
	leastValues = 3 // in a group's column, for their own mean and spread to be used

	// A stand-in lies from its group's mean by a random blend of the rows' own departures,
	// which keeps how columns vary together, and by independent noise, so that the
	// stand-ins do not span the rows. The squares of the two shares sum to about 1.
	blendShare, noiseShare = 0.89, 0.45

	mostDraws = 4 // for each stand-in, on average, after which any will do

	// In telling rows apart: the importance of a useless feature, the bits of its hash that
	// stand for a category, and the standard deviations at which a number is cut off.
	leastImportance, categoryBits, furthestZ = 0.02, 4, 5

	nonZero = 1e-100 // added to a divisor
)

// A condenser draws stand-ins: it divides rows into small groups of like ones, and gives
// each row values drawn from its group's. This is the condensation of Aggarwal and Yu
// (2004), with noise added.
type condenser struct {
	rows     *rows.Memory
	features []feature.Feature
	secret   *rand.Rand
	overall  []running.Moments // by feature
	weights  []float64         // by feature, in telling rows apart

	teacher Teacher
	copies  int                      // stand-ins for each row
	drawn   map[int32][]rows.Example // by that row's slot
}

func sd(m running.Moments) float64 { return math.Sqrt(m.Variance()) }

func newCondenser(m *rows.Memory, slots []int32, record *tree.Record) *condenser {
	c := &condenser{rows: m, features: m.Features(), secret: secretRandom(m, slots), drawn: map[int32][]rows.Example{}}
	mean := num.Sum(record.Gains) / float64(max(len(record.Gains), 1))
	for j := range c.features {
		c.weights = append(c.weights, math.Sqrt(leastImportance+record.Gain(j)/(mean+nonZero)))
	}
	c.overall = c.summarise(slots)
	return c
}

// secretRandom is seeded by the rows themselves. Were it by the model's seed, anyone
// could repeat the draws and solve for the rows.
func secretRandom(m *rows.Memory, slots []int32) *rand.Rand {
	hash := sha256.New()
	var bytes []byte
	for _, at := range slots {
		e := m.Example(at)
		bytes = binary.LittleEndian.AppendUint64(bytes[:0], math.Float64bits(e.Value))
		for _, v := range e.X {
			bytes = binary.LittleEndian.AppendUint32(bytes, math.Float32bits(v))
		}
		hash.Write(bytes)
	}
	return rand.New(rand.NewChaCha8([sha256.Size]byte(hash.Sum(nil))))
}

func (c *condenser) summarise(slots []int32) []running.Moments {
	into := make([]running.Moments, len(c.features))
	for _, at := range slots {
		for j, v := range c.rows.Example(at).X {
			if c.features[j].Given(v) {
				into[j].Add(float64(v), 1)
			}
		}
	}
	return into
}

// condense draws stand-ins for rows, a group of like ones at a time.
func (c *condenser) condense(slots []int32) {
	points := make([][]float32, len(slots))
	for i, at := range slots {
		points[i] = c.embed(c.rows.Example(at).X)
	}
	for _, members := range grouping.Divide(points, leastGroup) {
		group := make([]int32, len(members))
		for i, member := range members {
			group[i] = slots[member]
		}
		c.replace(group)
	}
}

// embed places a row so that distance measures difference in what matters.
func (c *condenser) embed(x []float32) []float32 {
	point := make([]float32, 0, len(x))
	for j, v := range x {
		switch f := &c.features[j]; {
		case f.Categorical:
			hash := cell.Mix(uint64(num.Clamp(v, -1, feature.MaxCategories) + 2))
			for b := range categoryBits {
				point = append(point, float32(c.weights[j])*float32(hash>>b&1))
			}
		case f.Sparse:
			point = append(point, float32(c.weights[j])*float32(num.Bit(f.Given(v))))
		case num.Missing(v) || c.overall[j].Squares == 0:
			point = append(point, 0)
		default:
			z := (float64(v) - c.overall[j].Mean) / sd(c.overall[j])
			point = append(point, float32(c.weights[j]*num.Clamp(z, -furthestZ, furthestZ)))
		}
	}
	return point
}

// replace draws the stand-ins for a group's rows.
func (c *condenser) replace(group []int32) {
	columns := c.summarise(group)
	var weight running.Moments
	var members []rows.Example
	for _, at := range group {
		members = append(members, c.rows.Example(at))
		weight.Add(float64(c.rows.Example(at).Weight), 1)
	}
	lesson, wanted := c.study(members), len(group)*c.copies
	for round := 0; wanted > 0; round++ {
		for i, drawn := range c.shuffled(members) {
			if len(c.drawn[group[i]]) == c.copies {
				continue
			}
			blend := c.blend(len(members))
			for j := range drawn.X {
				drawn.X[j] = c.redraw(drawn.X[j], j, columns[j], members, blend)
			}
			drawn.Value, drawn.Output = lesson.value(&drawn, blend), members[i].Output
			if round >= mostDraws*c.copies || lesson.accepts(&drawn) {
				drawn.Weight = float32(weight.Mean) / float32(c.copies)
				c.drawn[group[i]], wanted = append(c.drawn[group[i]], drawn), wanted-1
			}
		}
	}
}

// shuffled returns the inputs of a group's rows in another order, which parts their blanks from
// their labels, and with each column of categories or words in an order of its own.
func (c *condenser) shuffled(members []rows.Example) []rows.Example {
	drawn := make([]rows.Example, len(members))
	for i, from := range c.secret.Perm(len(members)) {
		drawn[i] = rows.Example{X: slices.Clone(members[from].X), Terms: slices.Clone(members[from].Terms)}
	}
	for j, f := range c.features {
		if !f.Categorical && !f.Sparse {
			continue
		}
		for i, from := range c.secret.Perm(len(members)) {
			if drawn[i].X[j] = members[from].X[j]; f.Categorical {
				drawn[i].Terms = rows.ReplaceTerms(drawn[i].Terms[:0], drawn[i].Terms, members[from].Terms, f.Column)
			}
		}
	}
	return drawn
}

// blend returns a random weight for each of n rows' departures from their mean.
func (c *condenser) blend(n int) []float64 {
	weights := make([]float64, n)
	for k := range weights {
		weights[k] = c.secret.NormFloat64()
	}
	floats.AddConst(-num.Sum(weights)/float64(n), weights)
	num.Scale(weights, blendShare*math.Sqrt(float64(n-1)/float64(n)/(num.Dot(weights, weights)+nonZero)))
	return weights
}

// redraw returns what takes the place of v, which is feature j of a stand-in. Rows too
// few to make a group keep no inputs at all.
func (c *condenser) redraw(v float32, j int, column running.Moments, members []rows.Example, blend []float64) float32 {
	f, shift := &c.features[j], 0.0
	switch {
	case len(members) < leastGroup || f.Given(v) && c.overall[j].Weight < leastValues:
		return float32(math.NaN())
	case !f.Given(v) || f.Categorical:
		return v
	case column.Weight < leastValues:
		column = c.overall[j]
	default:
		for k, e := range members {
			if f.Given(e.X[j]) {
				shift += blend[k] * (float64(e.X[j]) - column.Mean)
			}
		}
	}
	return float32(num.Finite(column.Mean + shift + noiseShare*sd(column)*c.secret.NormFloat64()))
}
