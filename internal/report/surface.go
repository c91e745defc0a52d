package report

import (
	"fmt"
	"math"
	"slices"

	"example.com/accrete"
)

const (
	curvePoints  = 160
	surfaceSide  = 40
	mostSurfaces = 5

	// A slice through a larger model says little, and is slow.
	mostSlicedInputs, mostSlicedClasses = 64, 32
)

// A slice is a grid along one or two numeric columns, with the rest held fixed.
type slice struct {
	shortNames
	axes  []interval
	fixed []accrete.Column // of one row
}

func surfaceView(s *source) *View {
	c := s.slice()
	if c == nil {
		return nil
	}
	grid := c.grid()
	p, err := s.model.Predict(grid)
	if err != nil {
		return nil
	}
	v := &View{ID: "surface", Title: "Prediction and uncertainty", Wide: true}
	if len(c.axes) == 1 {
		c.addCurves(v, grid.Columns[0].Numbers, p, s.Spec)
	} else {
		c.addSurfaces(v, p, s.Spec.Target)
	}
	if len(c.fixed) > 0 {
		v.note("The other columns are held at typical values.")
	}
	return v
}

// slice chooses the most relevant numeric columns, and spans the inducing points.
// It gives nil if an input is not simply a column, as a part of a date is not.
func (s *source) slice() *slice {
	points, inputs := s.tables["inducing"], s.records("lengthscales", "column", "relevance")
	large := len(inputs) > mostSlicedInputs || len(s.Classes) > mostSlicedClasses
	if points == nil || points.Len() == 0 || len(inputs) != len(points.Columns) || large {
		return nil
	}
	types := map[string]string{}
	for _, c := range s.Columns {
		types[c.Name] = c.Type
	}
	c := slice{shortNames: s.shortNames}
	for _, input := range largestFirst(inputs, numberOf("relevance")) {
		column := points.Columns[input.row]
		if column.Name == "(task)" && s.Spec.Task != "" {
			column.Name = s.Spec.Task
		}
		switch axis := spanning(column.Name, column.Numbers); {
		case !slices.Contains([]string{"number", "boolean", "category", "task"}, types[column.Name]):
			return nil
		case types[column.Name] == "number" && axis.low < axis.high && len(c.axes) < 2:
			c.axes = append(c.axes, axis)
		default:
			c.fixed = append(c.fixed, typical(column))
		}
	}
	if len(c.axes) == 0 {
		return nil
	}
	slices.SortFunc(c.axes, func(a, b interval) int { return naturalOrder(a.column, b.column) })
	return &c
}

// typical returns a column of one row: the median, or the commonest name.
func typical(c accrete.Column) accrete.Column {
	if len(c.Text) > 0 {
		counts, best := map[string]int{}, c.Text[0]
		for _, text := range c.Text {
			if counts[text]++; counts[text] > counts[best] {
				best = text
			}
		}
		return accrete.Column{Name: c.Name, Text: []string{best}, Categorical: true}
	}
	median := math.NaN()
	if values := slices.DeleteFunc(slices.Sorted(slices.Values(c.Numbers)), math.IsNaN); len(values) > 0 {
		median = values[len(values)/2]
	}
	return accrete.Column{Name: c.Name, Numbers: []float64{median}}
}

// grid lists the points from left to right, and then from top to bottom.
func (c *slice) grid() *accrete.Table {
	x, across, rows := c.axes[0], curvePoints, curvePoints
	if len(c.axes) == 2 {
		across, rows = surfaceSide, surfaceSide*surfaceSide
	}
	xs := tabulate(rows, func(i int) float64 { return x.at(i%across, across) })
	columns := []accrete.Column{{Name: x.column, Numbers: xs}}
	for _, y := range c.axes[1:] {
		ys := tabulate(rows, func(i int) float64 { return y.at(across-1-i/across, across) })
		columns = append(columns, accrete.Column{Name: y.column, Numbers: ys})
	}
	for _, column := range c.fixed {
		if column.Text != nil {
			column.Text = slices.Repeat(column.Text, rows)
		} else {
			column.Numbers = slices.Repeat(column.Numbers, rows)
		}
		columns = append(columns, column)
	}
	return &accrete.Table{Columns: columns}
}

func probabilities(p *accrete.Prediction, class int) []float64 {
	return mapped(p.Probabilities, func(row []float64) float64 { return row[class] })
}

// likeliestClasses returns the classes that reach the highest probabilities.
func likeliestClasses(v *View, p *accrete.Prediction, most int) []int {
	peak := func(class int) float64 { return slices.Max(probabilities(p, class)) }
	classes := cut(v, largestFirst(indices(len(p.Classes)), peak), most, "classes, the likeliest here")
	slices.Sort(classes)
	return classes
}

func (c *slice) addCurves(v *View, at []float64, p *accrete.Prediction, spec accrete.Spec) {
	lines := &lineChart{X: c.axisOf(c.axes[0]), Y: chartAxis{Label: c.name(spec.Target)}, At: numbers(at)}
	if p.Mean != nil {
		v.Guide = fmt.Sprintf("The line is the prediction. A new observation should fall in the band %s%% of the time.",
			rounded(100*spec.Level))
		lines.Series = []lineSeries{{
			Name: "prediction", Values: numbers(p.Mean),
			Band: percent(spec.Level) + " band", Lower: numbers(p.Lower), Upper: numbers(p.Upper),
		}}
	} else {
		v.Guide = "Each class's probability. The model is unsure where no line is near the top."
		lines.Y = chartAxis{Label: "probability", Unit: share, Range: []number{0, 1}}
		lines.Series = mapped(likeliestClasses(v, p, mostLines), func(class int) lineSeries {
			return lineSeries{Name: c.name(p.Classes[class]), Values: numbers(probabilities(p, class))}
		})
	}
	v.Charts = []chart{{Lines: lines}}
}

func (c *slice) addSurfaces(v *View, p *accrete.Prediction, target string) {
	add := func(label string, values []float64, u unit) {
		low, high := extent(values)
		if u == share {
			low, high = 0, math.Ceil(2*high)/2
		}
		image := newImage(surfaceSide, values, low, high)
		image.X, image.Y, image.Scale.Unit = new(c.axisOf(c.axes[0])), new(c.axisOf(c.axes[1])), u
		v.Charts = append(v.Charts, chart{Label: label, Image: image})
	}
	if p.Mean != nil {
		v.Guide = "The prediction, and how far off it is likely to be (one standard deviation), " +
			"which grows away from the data."
		add("Predicted "+c.mention(target), p.Mean, plain)
		add("Uncertainty", p.SD, plain)
		return
	}
	v.Guide = "A class's probability at each place, and the chance that the likeliest class there is wrong."
	classes := likeliestClasses(v, p, mostSurfaces)
	if len(p.Classes) == 2 {
		classes = classes[1:] // the other is its mirror
	}
	for _, class := range classes {
		add("Probability of class "+c.mention(p.Classes[class]), probabilities(p, class), share)
	}
	if len(classes) > 0 {
		add("Uncertainty", mapped(p.Probabilities, func(row []float64) float64 { return 1 - slices.Max(row) }), share)
	}
}
