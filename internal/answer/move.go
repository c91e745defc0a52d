package answer

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/accrete/learner"
	"example.com/accrete/table"
)

// Spread returns a prediction for n rows, in which row i of p is row at[i]. The rest have no answer.
func Spread(p *learner.Prediction, at []int, n int) *learner.Prediction {
	out, nan := *p, math.NaN()
	out.Labels, out.Components = spread(p.Labels, at, n, ""), spread(p.Components, at, n, -1)
	out.Mean, out.SD = spread(p.Mean, at, n, nan), spread(p.SD, at, n, nan)
	out.Lower, out.Upper = spread(p.Lower, at, n, nan), spread(p.Upper, at, n, nan)
	out.Anomaly = spread(p.Anomaly, at, n, nan)
	out.Probabilities = spreadRows(p.Probabilities, at, n, len(p.Classes))
	out.Features = spreadRows(p.Features, at, n, len(p.FeatureIDs))
	out.Quantiles, out.Explanations = spread(p.Quantiles, at, n, nil), spread(p.Explanations, at, n, learner.Explanation{})
	out.Baselines = spread(p.Baselines, at, n, learner.Baseline{Usual: nan, Previous: nan})
	out.Memberships = spreadRows(p.Memberships, at, n, len(p.ComponentIDs))
	return &out
}

// SpreadTable is like [Spread] for a table, which gets the given lines. The other rows are blank and weigh nothing.
func SpreadTable(t *table.Table, at, lines []int) *table.Table {
	out, n := *t, len(lines)
	out.Lines, out.Columns = lines, slices.Clone(t.Columns)
	if len(out.Weights) == 0 {
		out.Weights = filled([]float64{}, len(at), 1)
	}
	out.Weights, out.Entries = spread(out.Weights, at, n, 0), spread(t.Entries, at, n, nil)
	for i := range out.Columns {
		c := &out.Columns[i]
		c.Numbers, c.Text = spread(c.Numbers, at, n, math.NaN()), spread(c.Text, at, n, "")
		c.Times = spread(c.Times, at, n, time.Time{})
	}
	return &out
}

func spread[T any](values []T, at []int, n int, none T) []T {
	if values == nil {
		return nil
	}
	out := filled(nil, n, none)
	for i, v := range values {
		out[at[i]] = v
	}
	return out
}

func spreadRows(rows [][]float64, at []int, n, width int) [][]float64 {
	out := spread(rows, at, n, nil)
	for i := range out {
		out[i] = pad(out[i], width)
	}
	return out
}

// The names of a flattened prediction's columns, or their beginnings.
const (
	classColumn     = "class "
	featureColumn   = "feature "
	componentColumn = "component"
)

func series(p *learner.Prediction) []*[]float64 {
	return []*[]float64{&p.Mean, &p.SD, &p.Lower, &p.Upper, &p.Anomaly}
}

// Flatten returns p as a table, whose rows can be moved among those of other predictions.
func Flatten(p *learner.Prediction) *table.Table {
	t := new(table.Table)
	add := func(name string, value func(row int) float64) {
		c := table.Column{Name: name, Numbers: make([]float64, p.Len())}
		for i := range c.Numbers {
			c.Numbers[i] = value(i)
		}
		t.Columns = append(t.Columns, c)
	}
	for j, s := range series(p) {
		if *s != nil {
			add(strconv.Itoa(j), func(i int) float64 { return (*s)[i] })
		}
	}
	for j, name := range p.Classes {
		add(classColumn+name, func(i int) float64 { return p.Probabilities[i][j] })
	}
	for j, id := range p.FeatureIDs {
		add(featureColumn+strconv.Itoa(id), func(i int) float64 { return p.Features[i][j] })
	}
	if p.Components != nil {
		add(componentColumn, func(i int) float64 { return float64(p.Components[i]) })
	}
	return t
}

// Unflatten returns the prediction in a table of n such rows. It has the goal and classes of like.
func Unflatten(t *table.Table, n int, like *learner.Prediction) *learner.Prediction {
	none := Slice(like, 0, 0)
	none.FeatureIDs = slices.Clone(like.FeatureIDs)
	p := Spread(&none, nil, n)
	for _, c := range t.Columns {
		var rows [][]float64
		place := -1
		if name, ok := strings.CutPrefix(c.Name, classColumn); ok {
			rows, place = p.Probabilities, slices.Index(p.Classes, name)
		} else if name, ok := strings.CutPrefix(c.Name, featureColumn); ok {
			id, _ := strconv.Atoi(name) // as Flatten wrote it
			if rows, place = p.Features, slices.Index(p.FeatureIDs, id); place < 0 {
				place, p.FeatureIDs = len(p.FeatureIDs), append(p.FeatureIDs, id)
			}
		} else if j, err := strconv.Atoi(c.Name); err == nil {
			copy(*series(p)[j], c.Numbers)
		}
		for i, v := range c.Numbers {
			switch {
			case math.IsNaN(v):
			case place >= 0:
				rows[i] = pad(rows[i], max(len(rows[i]), place+1))
				rows[i][place] = v
			case c.Name == componentColumn:
				p.Components[i] = int(v)
			}
		}
	}
	Finish(p)
	return p
}
