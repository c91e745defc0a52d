package boost

import (
	"cmp"
	"slices"

	"example.com/accrete/forest/internal/feature"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/internal/histtree"
)

// A source is where a column's values come from.
type source int

// Model files store these numbers.
const (
	fromFeature source = iota
	fromStatistic
	fromConcept // 1 for a row of the present concept, as all that are predicted are
	sources
)

// A column is one input of the boosted trees.
type column struct {
	source
	index int // of the feature, or among the statistics' values
	histtree.Binning
}

func (c *column) value(x, derived []float32) float32 {
	switch c.source {
	case fromFeature:
		return x[c.index]
	case fromStatistic:
		return derived[c.index]
	}
	return 1
}

// A table is the rows of a fit, oldest first, which it bins and lays out by column.
type table struct {
	model    *model
	rows     []rows.Example
	outdated int // how many came before the present concept, if that is known
	targets  []float32
	weights  []float32 // with a mean of 1

	cells  [][]uint8 // by column
	clocks []bool    // by column: it is a date that keeps moving on

	order   []int // of the rows, at random
	outputs []int // that have statistics
	derived int   // values that those give
	values  []float32
}

// layOut gives the model its columns.
func (t *table) layOut(features []feature.Feature, useful []int, rng *num.Random) {
	m := t.model
	t.values, t.order = make([]float32, len(t.rows)), make([]int, len(t.rows))
	for i := range t.order {
		j := rng.IntN(i + 1)
		t.order[i] = t.order[j]
		t.order[j] = i
	}
	t.outputs = largestFirst(m.width, statisticOutputs, func(k int) float64 { return m.base[k] })
	byFeature := make([]float32, len(t.rows)*min(len(useful), gatheredFeatures))
	for k, j := range useful {
		if k%gatheredFeatures == 0 {
			t.gather(byFeature, useful[k:min(k+gatheredFeatures, len(useful))])
		}
		t.values = byFeature[k%gatheredFeatures*len(t.rows):][:len(t.rows)]
		if features[j].Categorical {
			t.addCategories(j)
		} else {
			t.add(column{index: j, Binning: histtree.BinNumbers(t.values)}, t.values, features[j].Calendar)
		}
	}
	for _, s := range termStatistics(t.rows) {
		t.addStatistic(s, len(s.keys))
	}
	for i := range t.values {
		t.values[i] = float32(num.Bit(i >= t.outdated))
	}
	t.add(column{source: fromConcept, Binning: histtree.BinNumbers([]float32{0, 1})}, t.values, false)
}

// gather writes the rows' values of some features to dst, by feature.
func (t *table) gather(dst []float32, features []int) {
	for i := range t.rows {
		for k, j := range features {
			dst[k*len(t.rows)+i] = t.rows[i].X[j]
		}
	}
}

// largestFirst returns the indices below n of the most that have the largest values.
func largestFirst(n, most int, value func(int) float64) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(value(b), value(a)) })
	return indices[:min(n, most)]
}

// addCategories adds the columns for a feature, which is in t.values.
func (t *table) addCategories(feature int) {
	var counts []float64
	distinct := 0
	for _, v := range t.values {
		if !num.Missing(v) {
			counts = num.Widened(counts, int(v)+1)
			distinct += int(num.Bit(counts[int(v)] == 0))
			counts[int(v)]++
		}
	}
	if distinct > 0 && distinct <= mostSetCategories {
		t.add(column{index: feature, Binning: histtree.BinCategories(counts)}, t.values, false)
	}
	if distinct > leastStatisticCategories {
		t.addStatistic(statistic{feature: feature}, len(counts))
	}
}

// addStatistic gives each row the statistic of the rows before it. Were its own label
// counted, the trees would learn to read that back (Prokhorenkova et al. 2018). The order
// is random, since in that of the stream a statistic would tell the time.
func (t *table) addStatistic(s statistic, places int) {
	s.outputs, s.means = len(t.outputs), make([]float32, places*len(t.outputs))
	overall := make([]float64, s.outputs)
	for i, target := range t.targets {
		for k, output := range t.outputs {
			y, _ := t.model.derivatives(0, output, target)
			overall[k] += float64(t.weights[i]) * y / float64(len(t.rows))
		}
	}
	values, weights := make([]float32, s.outputs*len(t.rows)), make([]float32, places)
	all, starts := make([]int32, 0, len(t.rows)), make([]int32, len(t.rows)+1)
	for i := range t.rows { // in their own order, as at random each would be a wait for memory
		all = s.find(all, t.rows[i].X, t.rows[i].Terms)
		starts[i+1] = int32(len(all))
	}
	var before []float32
	for _, i := range t.order {
		found := all[starts[i]:starts[i+1]]
		before = s.appendValues(before[:0], found)
		for _, place := range found {
			weights[place] += t.weights[i]
		}
		for k, output := range t.outputs {
			values[k*len(t.rows)+i] = before[k]
			y, _ := t.model.derivatives(overall[k], output, t.targets[i])
			for _, place := range found {
				mean := &s.means[int(place)*s.outputs+k]
				*mean += (float32(y) - *mean) * t.weights[i] / (weights[place] + statisticPrior)
			}
		}
	}
	for values := range slices.Chunk(values, len(t.rows)) {
		t.add(column{fromStatistic, t.derived, histtree.BinNumbers(values)}, values, false)
		t.derived++
	}
	t.model.statistics = append(t.model.statistics, s)
}

// add bins a column, unless its values all fall in one bin.
func (t *table) add(c column, values []float32, calendar bool) {
	cells := make([]uint8, len(values))
	if c.OfAll(cells, values); slices.ContainsFunc(cells, func(cell uint8) bool { return cell != cells[0] }) {
		t.model.columns, t.cells = append(t.model.columns, c), append(t.cells, cells)
		t.clocks = append(t.clocks, calendar && novelty(cells) > leastNovelty)
	}
}

// novelty returns the share of some rows, oldest first, whose bin was rare well before them.
func novelty(cells []uint8) float64 {
	var seen, all [histtree.Bins]float64
	for _, cell := range cells {
		all[histtree.Coarse(cell, 0)]++
	}
	novel, size := 0, len(cells)/noveltyBlocks
	for block := range noveltyBlocks {
		rows, due := cells[block*size:][:size], float64(block)/noveltyBlocks
		for _, cell := range rows {
			novel += int(num.Bit(seen[histtree.Coarse(cell, 0)] < novelShare*due*all[histtree.Coarse(cell, 0)]))
		}
		for _, cell := range rows {
			seen[histtree.Coarse(cell, 0)]++
		}
	}
	return float64(novel) / float64(max(1, len(cells)-size))
}
