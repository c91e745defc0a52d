package mixture

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/onehot"
)

func (l *learner) Describe(s *accrete.Schema) map[string]*accrete.Table {
	inputs := l.dimensions.byInput(len(s.Inputs()))
	return map[string]*accrete.Table{
		"components": l.describeComponents(s, inputs), "weights": l.describeWeights(),
		"spreads":      l.describeSpreads(s, inputs),
		"correlations": l.describeCorrelations(s), "categories": l.describeCategories(s), "events": l.describeEvents(s),
	}
}

// byInput lists the dimensions of each input.
func (l layout) byInput(inputs int) [][]int {
	dimensions := make([][]int, inputs)
	for j, d := range l {
		dimensions[d.Input] = append(dimensions[d.Input], j)
	}
	return dimensions
}

// column returns a number for each cluster.
func (l *learner) column(name string, value func(*cluster) float64) accrete.Column {
	return accrete.Column{Name: name, Numbers: linalg.Map(l.clusters, func(c *cluster) float64 { return value(c) })}
}

func (l *learner) tableOfClusters() *accrete.Table {
	ids := l.column("component", func(c *cluster) float64 { return float64(c.id) })
	return &accrete.Table{Columns: []accrete.Column{ids}}
}

// ifSeen returns v, or a blank if c has no value in dimension j.
func (c *cluster) ifSeen(j int, v float64) float64 {
	if c.total.seen[j] == 0 {
		return math.NaN()
	}
	return v
}

func (l *learner) describeComponents(s *accrete.Schema, inputs [][]int) *accrete.Table {
	t := l.tableOfClusters()
	for i, dimensions := range inputs {
		switch in := s.Inputs()[i]; {
		case len(dimensions) == 0:
		case in.Categorical:
			commonest := linalg.Map(l.clusters, func(c *cluster) string {
				shares := linalg.Pick(c.total.mean, dimensions)
				if best := floats.MaxIdx(shares); shares[best] > 0 {
					return s.Categories(i)[l.dimensions[dimensions[best]].Category]
				}
				return ""
			})
			t.Columns = append(t.Columns, accrete.Column{Name: in.Name, Categorical: true, Text: commonest})
		default:
			j := dimensions[0]
			t.Columns = append(t.Columns, l.column(in.Name, func(c *cluster) float64 { return c.ifSeen(j, c.mean[j]) }))
		}
	}
	return t
}

func (l *learner) describeWeights() *accrete.Table {
	t, shares := l.tableOfClusters(), l.column("share", func(c *cluster) float64 { return c.total.weight })
	total := floats.Sum(shares.Numbers)
	for k := range shares.Numbers {
		shares.Numbers[k] /= total
	}
	t.Columns = append(t.Columns, shares, l.column("rows", func(c *cluster) float64 { return math.Round(c.total.rows) }))
	return t
}

func (l *learner) describeSpreads(s *accrete.Schema, inputs [][]int) *accrete.Table {
	t := l.tableOfClusters()
	for i, dimensions := range inputs {
		if in := s.Inputs()[i]; len(dimensions) > 0 && !in.Categorical {
			j := dimensions[0]
			sd := func(c *cluster) float64 { return c.ifSeen(j, math.Sqrt(c.total.variance(j))) }
			t.Columns = append(t.Columns, l.column(in.Name, sd))
		}
	}
	return t
}

func (l *learner) describeCategories(s *accrete.Schema) *accrete.Table {
	t := accrete.NewTable("component", "column", "category", "share")
	for _, c := range l.clusters {
		for j, d := range l.dimensions {
			if !d.Numeric() {
				share := c.ifSeen(j, min(max(c.total.mean[j], 0), 1))
				t.AddRow(c.id, s.Inputs()[d.Input].Name, s.Categories(d.Input)[d.Category], share)
			}
		}
	}
	return t
}

// describeCorrelations lists each cluster's strongest correlations between numbers.
func (l *learner) describeCorrelations(s *accrete.Schema) *accrete.Table {
	const most = 50
	t := accrete.NewTable("component", "column", "with", "correlation")
	for _, c := range l.clusters {
		m := &c.total
		varies := func(j int) bool { return l.dimensions[j].Numeric() && m.knows(j) && m.variance(j) > 0 }
		var pairs [][2]int
		var values []float64
		for _, i := range where(len(l.dimensions), varies) {
			for j := i - i%m.cov.Cols; j < i; j++ {
				if varies(j) {
					r := m.cov.At(i, j%m.cov.Cols) / math.Sqrt(m.variance(i)) / math.Sqrt(m.variance(j))
					pairs = append(pairs, [2]int{l.dimensions[j].Input, l.dimensions[i].Input})
					values = append(values, min(max(r, -1), 1))
				}
			}
		}
		strongest := linalg.Ranking(linalg.Map(values, func(v float64) float64 { return -math.Abs(v) }))
		for _, p := range strongest[:min(most, len(values))] {
			t.AddRow(c.id, s.Inputs()[pairs[p][0]].Name, s.Inputs()[pairs[p][1]].Name, values[p])
		}
	}
	return t
}

func (l *learner) describeEvents(s *accrete.Schema) *accrete.Table {
	t := accrete.NewEvents()
	for _, e := range l.events {
		t.AddRow(e.row, e.name, e.detail)
	}
	add := func(name, format string, args ...any) { t.AddRow(l.rows, name, fmt.Sprintf(format, args...)) }
	held := onehot.NewLayout(l.dimensions)
	for i, in := range s.Inputs() {
		switch {
		case !modelled(&in) && (i == 0 || s.Inputs()[i-1].Column != in.Column):
			add("column left out", "%s: clusters are made of numbers and categories, not of text or times", in.Column)
		case len(s.Categories(i)) > max(held.Held(i), onehot.FreeCategories):
			add("categories left out", "%s: the rare ones count as one", in.Column)
		}
	}
	if outliers := l.discarded + int64(l.outliers+l.freshOutliers); outliers > 0 {
		add("strays", "%d of the rows lay far from every cluster, and shape none", outliers)
	}
	return t
}

// An event is something that the user may want to know of.
type event struct {
	row          int64
	name, detail string
}

// mostEvents is how many of the latest are kept.
const mostEvents = 200

func (l *learner) note(name, detail string) {
	l.events = append(l.events[max(0, len(l.events)+1-mostEvents):], event{l.rows, name, detail})
}

func (l *learner) noteOnce(name, detail string) {
	if !slices.ContainsFunc(l.events, func(e event) bool { return e.name == name }) {
		l.note(name, detail)
	}
}
