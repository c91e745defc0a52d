package report

import (
	"math"
	"slices"
)

func thresholdView(s *source) *View {
	const mostClasses = 50
	v := &View{
		ID: "thresholds", Title: "Choose a threshold", Wide: true,
		Guide: "Flag a row when the model gives a class at least this chance. A lower threshold catches more, " +
			"and raises more false alarms.",
	}
	rows := map[string]float64{}
	for _, r := range s.records("classes", "class", "rows") {
		rows[r.text("class")] = r.number("rows")
	}
	classes := groupBy(s.records("thresholds", "class", "threshold", "flagged", "precision", "recall"), textOf("class"))
	classes = largestFirst(classes, func(g group) float64 { return rows[g.key] })
	c := &thresholdChart{Rows: number(s.Scored)}
	for _, class := range cut(v, classes, mostClasses, "classes, the commonest") {
		curve := s.thresholdCurve(class)
		if !(curve.Members > 0 && curve.Members < c.Rows) {
			continue
		}
		if float64(curve.Members) != rows[class.key] {
			v.note("Rows count by their weights.")
		}
		c.Curves = append(c.Curves, curve)
	}
	if len(c.Curves) == 0 {
		return nil
	}
	slices.SortFunc(c.Curves, func(a, b thresholdCurve) int { return naturalOrder(a.Class, b.Class) })
	v.note("Covers all " + whole(s.Scored) + " rows that were scored, each before it was learned.")
	v.Charts = []chart{{Thresholds: c}}
	return v
}

// thresholdCurve turns shares back into rows.
func (s *source) thresholdCurve(class group) thresholdCurve {
	curve := thresholdCurve{Class: s.name(class.key)}
	for _, r := range class.records {
		flagged, caught := r.number("flagged")*float64(s.Scored), 0.0
		if recall := r.number("recall"); recall > 0 {
			caught = flagged * r.number("precision")
			curve.Members = number(math.Round(caught / recall))
		}
		curve.Points = append(curve.Points, thresholdPoint{
			number(r.number("threshold")), number(math.Round(caught)), number(math.Round(flagged - caught)),
		})
	}
	return curve
}
