package spread

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/internal/linalg"
)

// A sample is the rows of a fit.
type sample struct {
	labelled   []rows.Example
	unlabelled [][]float32 // in random order
	axes       []axis      // standardised
	outputs    int
}

func newSample(m *rows.Memory) *sample {
	s := &sample{labelled: linalg.Map(m.Sample.Slots, m.Example), outputs: m.Outputs()}
	pool := slices.Clone(m.Unlabelled.Slots)
	rand.New(m.Random).Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	s.unlabelled = linalg.Map(pool, func(at int32) []float32 { return m.Example(at).X })
	var values []float64
	for j, f := range m.Features() {
		values = values[:0]
		for _, x := range s.unlabelled[:min(len(pool), scaledRows)] {
			if !num.Missing(x[j]) {
				values = append(values, float64(x[j]))
			}
		}
		if f.Categorical {
			s.addCategories(j, values)
		} else {
			s.addNumber(j, values)
		}
	}
	return s
}

// addCategories adds an axis for each of a feature's common categories.
func (s *sample) addCategories(feature int, values []float64) {
	shares := map[float64]float64{}
	for _, v := range values {
		shares[v] += 1 / float64(len(values))
	}
	for _, category := range slices.Sorted(maps.Keys(shares)) {
		if share := shares[category]; share >= leastCategoryShare {
			s.axes = append(s.axes, axis{feature: feature, category: int(category), centre: share, scale: 1, weight: 1})
		}
	}
}

// addNumber adds an axis for a number that varies, on a scale that outliers do not set.
func (s *sample) addNumber(feature int, values []float64) {
	slices.Sort(values)
	if trim := len(values) / trimmedShare; trim > 0 && values[trim] < values[len(values)-1-trim] {
		values = values[trim : len(values)-trim]
	}
	if len(values) > 0 && values[0] < values[len(values)-1] {
		centre, spread := stat.PopMeanStdDev(values, nil)
		s.axes = append(s.axes, axis{feature: feature, category: number, centre: centre, scale: 1 / spread, weight: 1})
	}
}

// relevant returns the metric that stretches each axis by how well it parts the labelled rows.
func (s *sample) relevant() metric {
	axes, n := slices.Clone(s.axes), float64(len(s.labelled))
	counts, sums := make([]float64, s.outputs), make([]float64, s.outputs)
	classes := 0.0
	for _, row := range s.labelled {
		classes += float64(num.Bit(counts[row.Output] == 0))
		counts[row.Output]++
	}
	for i := range axes {
		clear(sums)
		var squares, between float64
		for _, row := range s.labelled {
			v := axes[i].of(row.X)
			sums[row.Output], squares = sums[row.Output]+v, squares+v*v
		}
		for class, sum := range sums {
			between += sum * sum / max(counts[class], 1)
		}
		total := (squares - math.Pow(num.Sum(sums), 2)/n) / (n - 1)
		explained := 0.0 // the adjusted R²
		if total > leastVariance && n > classes {
			explained = num.Clamp(1-(squares-between)/(n-classes)/total, 0, 1)
		}
		axes[i].weight = math.Sqrt((explained + leastExplained) / (1 - explained + leastUnexplained))
	}
	slices.SortStableFunc(axes, heaviestFirst)
	return metric{axes: slices.Clone(axes[:min(len(axes), mostAxes)])}
}

// points returns the unlabelled rows, and then the labelled ones, as a metric places them.
func (s *sample) points(by metric) linalg.Matrix {
	points := linalg.New(len(s.unlabelled)+len(s.labelled), by.width())
	for i, x := range s.unlabelled {
		by.place(points.Row(i), x)
	}
	for i, row := range s.labelled {
		by.place(points.Row(len(s.unlabelled)+i), row.X)
	}
	return points
}

// spread spreads the labels under a metric. It also returns the links of each of [sample.points].
func (s *sample) spread(by metric) (*model, []links) {
	g, linked := newGraph(s.points(by))
	m := &model{metric: by, graph: g, mass: linalg.New(s.outputs, g.anchors.Rows)}
	for i, row := range s.labelled {
		linked[len(s.unlabelled)+i].addTo(m.mass.Row(int(row.Output)), float64(row.Weight))
	}
	for class := range s.outputs {
		g.diffuse(m.mass.Row(class))
	}
	return m, linked
}

// fit spreads the labels twice. The first time gives every row a class, and so enough
// of them to find the directions that part the classes.
func (s *sample) fit() *model {
	by := s.relevant()
	first, linked := s.spread(by)
	answer := make([]float64, s.outputs)
	classes := linalg.Map(linked, func(l links) int { return num.Greatest(first.classify(answer, &l)) })
	by.directions = discriminants(s.points(by), classes, s.outputs)
	second, _ := s.spread(by)
	return second
}
